"""Running the exports for real.

PostgreSQL needs psql, and a server's connection string in RULES_POSTGRES. The workbook needs
LibreOffice's soffice on the path.
"""

import csv
import io
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import openpyxl
import pandas as pd
import pytest

from orangecontrib.rules import to_python, to_sql, to_workbook
from tests.model.export.models import assert_same

POSTGRES = os.environ.get("RULES_POSTGRES")
TABLE = 'new "rows".x'
ERRORS = sqlite3.Error, duckdb.Error, RuntimeError
CASE_BLIND = {
    "sqlite": "TEXT COLLATE NOCASE",
    "duckdb": "TEXT COLLATE NOCASE",
    "postgresql": "TEXT COLLATE pg_temp.blind",
}
_BLIND = "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is absent.")


def quoted(text, mark='"'):
    return mark + str(text).replace(mark, 2 * mark) + mark


def run(dialect, frame, queries, table=TABLE, types=None, first=()):
    """Each query's header and rows, on a temporary table with the frame's rows, after `first`."""
    kinds = {"f": "FLOAT8", "i": "INTEGER", "M": "TIMESTAMP", "b": "BOOLEAN", "O": "TEXT"}
    types = {name: kinds[column.dtype.kind] for name, column in frame.items()} | (types or {})
    columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
    cells = (
        ["NULL" if pd.isna(v) else quoted(v, "'") for v in row]
        for row in frame.astype(object).values
    )
    rows = ", ".join(f"({', '.join(row)})" for row in cells)
    setup = [
        f"CREATE TEMPORARY TABLE {quoted(table)} ({columns})",
        f"INSERT INTO {quoted(table)} VALUES {rows}",
        *first,
    ]
    if dialect == "postgresql":
        session = "SET TIME ZONE 'Asia/Tokyo'", f"CREATE COLLATION pg_temp.blind {_BLIND}"
        script = ";\n".join([*session, *setup, *queries]).encode()
        command = ["psql", POSTGRES, "-Xq", "--csv", "-v", "ON_ERROR_STOP=1"]
        done = subprocess.run(command, input=script, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        lines = list(csv.reader(io.StringIO(done.stdout.decode(), newline="")))
        return [lines[i : i + len(frame) + 1] for i in range(0, len(lines), len(frame) + 1)]
    with closing((sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")) as connection:
        results = []
        for statement in [*setup, *queries]:
            cursor = connection.execute(statement)
            results.append([[c[0] for c in cursor.description or ()], *cursor.fetchall()])
        return results[len(setup) :]


def assert_scores(dialect, models, frame, table=TABLE, types=None, first=()):
    queries = [to_sql(model, table, dialect) for model in models.values()]
    results = run(dialect, frame, queries, table, types, first)
    for (name, model), (_, *rows) in zip(models.items(), results, strict=True):
        probabilities = [row[frame.shape[1] : -1] for row in rows]
        assert_same(model, frame, [row[-1] for row in rows], probabilities, name)


def module(model):
    exec(to_python(model), found := {"__name__": __name__})
    return found


def assert_python_scores(model, frame):
    exported, rows = module(model), frame.to_dict("records")
    probabilities = None
    if model.domain.has_discrete_class:
        probabilities = [list(exported["predict_proba"](row).values()) for row in rows]
    assert_same(model, frame, map(exported["predict"], rows), probabilities)


def assert_workbook_scores(folder, jobs):
    for (model, frame), (_, *rows) in zip(jobs, recalculated(folder, jobs, len(jobs[0][1]))):
        shares = slice(1, 1 + len(model.class_counts))
        assert_same(model, frame, [row[0] for row in rows], [row[shares] for row in rows])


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
