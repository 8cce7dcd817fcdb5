"""The tests that recalculate need LibreOffice's soffice on the path."""

import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from orangecontrib.rules import to_workbook
from tests.model.export.models import (
    AMOUNT,
    DAY,
    DOMAIN,
    JOB,
    ORANGE_WARNINGS,
    assert_same,
    every_kind,
    new_rows,
    random_model,
    respelled,
)

pytestmark = ORANGE_WARNINGS
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is absent.")


def recalculated(folder, jobs, rows=60):
    """For each model and frame, the rows of Scores once the frame is pasted into Data."""
    paths = [folder / f"{index}.xlsx" for index in range(len(jobs))]
    for path, (model, frame) in zip(paths, jobs):
        to_workbook(model, path, rows)
        book = openpyxl.load_workbook(path)
        for i, row in enumerate([list(frame), *frame.astype(object).values], 1):
            for j, value in enumerate(row, 1):
                cell = book["Data"].cell(i, j, None if pd.isna(value) else value)
                if isinstance(value, str):
                    cell.data_type = "s"
        book.save(path)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    subprocess.run(["soffice", profile, *convert, *paths], check=True, capture_output=True)
    books = (openpyxl.load_workbook(folder / "done" / path.name, data_only=True) for path in paths)
    return [list(book["Scores"].values) for book in books]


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
    )
    jobs = {name: (model, frame) for name, model in every_kind() if name.endswith(behind)}
    typed = respelled(frame).iloc[:, ::-1].rename(columns=lambda name: f" {name.upper()}")
    jobs["as people type"] = random_model(1, n_rules=20), typed
    results = recalculated(tmp_path, list(jobs.values()))
    for (name, (model, frame)), (_, *rows) in zip(jobs.items(), results):
        assert_same(model, frame, [row[0] for row in rows], [row[1:4] for row in rows], name)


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
