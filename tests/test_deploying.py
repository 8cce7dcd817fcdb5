"""The pages on exporting a model run, and say what is so."""

import runpy

import numpy as np
import pandas as pd
import pytest

from orangecontrib.rules import from_json
from tests.test_docs import blocks


def test_the_job_from_a_frame_to_sql(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("doc/deploying.md", "python")), page := {})
    printed = capsys.readouterr().out
    assert "['rate is 26" in printed and blocks("doc/deploying.md", "text")[0] in printed
    scored = page["scored"]
    assert ((scored.prediction == "bad") == (scored.p_bad >= 1 / 6)).all()
    assert 0.1 < np.mean(scored.prediction == "bad") < 0.6
    assert runpy.run_path("loan_rules.py")["predict"](page["applicant"].iloc[0]) == "bad"


def test_the_formats_example_loads():
    model = from_json(blocks("doc/json-format.md", "json")[0])
    row = pd.DataFrame({"rate": [None], "job": ["driver"]})
    assert model(row, model.Probs)[0, 1] == pytest.approx(1 / (1 + np.exp(2 - 2 * 0.4)))
