from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from orangecontrib.rules import GivenRulesLearner, to_workbook
from tests.model.export.engines import assert_workbook_scores, needs_office, recalculated
from tests.model.export.models import (
    AMOUNT,
    DAY,
    DOMAIN,
    JOB,
    ORANGE_WARNINGS,
    assert_same,
    every_kind,
    named_model,
    new_rows,
    random_model,
    respelled,
)
from tests.tables import category, table

pytestmark = ORANGE_WARNINGS


@pytest.mark.slow
@needs_office
def test_it_equals_the_model(tmp_path):
    frame = new_rows()
    behind = (
        "raw",
        "no rules",
        "cut-off",
        "linear, normalize",
        "bayes, discretize",
        "match, as value",
        "linear, as value",
    )
    jobs = {name: (model, frame) for name, model in every_kind() if name.endswith(behind)}
    typed = respelled(frame).iloc[:, ::-1].rename(columns=lambda name: f" {name.upper()}")
    jobs["as people type"] = random_model(1, n_rules=20), typed
    results = recalculated(tmp_path, list(jobs.values()))
    for (name, (model, frame)), (_, *rows) in zip(jobs.items(), results):
        assert_same(model, frame, [row[0] for row in rows], [row[1:4] for row in rows], name)


@pytest.mark.slow
@needs_office
def test_it_says_what_it_cannot_read(tmp_path):
    model, frame = random_model(1, n_rules=20), new_rows().iloc[[1, 2, 3, 4, 7]].astype(object)
    frame.loc[1, AMOUNT], frame.loc[2, DAY], frame.loc[3] = "12,5", "01/02/2024", None
    jobs = [(model, frame), (model, frame.drop(columns=DAY)), (model, new_rows(7))]
    spoiled, lacking, long = recalculated(tmp_path, jobs, rows=6)
    states = ["state", f"cannot read {AMOUNT}", f"cannot read {DAY}", None, "ok"]
    assert [row[4] for row in spoiled] == [*states, f"ok, unseen {JOB}", None]
    assert [row[1] is not None for row in spoiled[1:]] == [False] * 3 + [True, True, False]
    assert lacking[4][:5] == (None, None, None, None, f"cannot read {DAY}")
    assert "fill down" in long[0][4]


def test_names_and_values_are_text_and_in_no_formula(tmp_path):
    model = random_model(1, n_rules=20)
    to_workbook(model, tmp_path / "rules.xlsx", rows=2)
    book = openpyxl.load_workbook(tmp_path / "rules.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    texts, formulas = ({c.value for c in cells if c.data_type == kind} for kind in "sf")
    names = {v.name for v in DOMAIN.attributes} | {*DOMAIN[JOB].values, *DOMAIN.class_var.values}
    assert names <= texts and f"1. {model.rules[0]}" in texts
    assert formulas and not any(n in formula for n in names - {"0", "1"} for formula in formulas)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "rules.xlsx"
    path.write_text("old")
    with pytest.raises(ValueError, match="limit is 1,000,000"):
        to_workbook(random_model(0), path, rows=10**6)

    def fill_the_disk(file, content):
        file.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        to_workbook(random_model(0), path, rows=1)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.slow
@needs_office
def test_categories_with_accents_apart_in_another_case_or_as_dates(tmp_path):
    named, _ = named_model("town", ["Zürich", "a", "A"])
    dated, _ = named_model("wave", ["2024-01-31", "2024-03", "later"])
    jobs = [
        (named, pd.DataFrame({"town": ["Zu\u0308rich", "ZU\u0308RICH", " a", "A "]})),
        (dated, pd.DataFrame({"wave": pd.to_datetime(["2024-01-31", "2024-03-01"] * 2)})),
    ]
    assert all(model.coverage(frame).any(axis=1).all() for model, frame in jobs)
    assert_workbook_scores(tmp_path, jobs)


@pytest.mark.parametrize("n_columns", [190, 199])
def test_no_formula_is_longer_than_excel_allows(n_columns, tmp_path):
    data = table({category(f"c{j}", 2): [0, 1] for j in range(n_columns)}, [0, 1])
    text = "\n".join(f"c{j} = v1 -> c1" for j in range(n_columns))
    model, path = GivenRulesLearner(text, "vote")(data), tmp_path / "rules.xlsx"
    if n_columns == 199:
        with pytest.raises(ValueError, match="too long for a spreadsheet"):
            to_workbook(model, path)
    else:
        to_workbook(model, path, rows=10)
        last = list(openpyxl.load_workbook(path)["Scores"].values)[-1]
        assert 7000 < max(map(len, last)) <= 8192
