"""A model as an xlsx file: paste rows into Data, and the formulas in Scores score them."""

import os
from collections.abc import Iterable, Sequence
from io import BytesIO
from numbers import Integral
from typing import Any

from xlsxwriter import Workbook

from ..rule_model import RuleModel
from .saving import save
from .scoring import headline, plain
from .sheets import ROW, Cell, Formula, Sheets

ROWS = 1000
MAX_FORMULAS = 1_000_000
_MOST_COLUMNS, _LONGEST_FORMULA, _LONGEST_TEXT = 16_384, 8_192, 32_767
HELP = (
    "Paste a table into Data at A1, with its header. Its columns may come in any order.",
    "Scores has the result of each row, in the row of the same number. Fill it down for more rows.",
    "If it cannot read a column, that is absent from Data, or has text for a number or a date.",
)


def to_workbook(model: RuleModel, path: str | os.PathLike[str], rows: int = ROWS) -> None:
    """Write the rules, and formulas for so many `rows`. If that fails, an old file stays whole."""
    model = plain(model)
    sheets, content = checked_sheets(model, rows), BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        data, scores, rules, values = map(book.add_worksheet, ("Data", "Scores", "Rules", "Values"))
        titles: list[Cell] = list(sheets.titles)
        titles[sheets.state] = sheets.state_title()
        _write(book, data, [[column.name for column in sheets.scorer.columns]])
        _write(book, scores, [titles])
        for row in range(1, rows + 1):
            for j, formula in enumerate(sheets.formulas):
                scores.write_formula(row, j, formula.replace(ROW, str(row + 1)), None, "")
        remarks = [*headline(model), *model.notes, *HELP]
        _write(book, rules, [*sheets.rules, [], *([remark] for remark in remarks)])
        _write(book, values, sheets.values)
        _style(book, sheets)
    save(path, content.getvalue())


def checked_sheets(model: RuleModel, rows: int) -> Sheets:
    """The sheets of a `plain` model, if spreadsheets can hold them."""
    if isinstance(rows, bool) or not isinstance(rows, Integral) or rows < 1:
        raise ValueError(f"rows must be a whole number of 1 or more, not {rows!r}.")
    sheets = Sheets(model)
    width = len(sheets.formulas)
    texts = (cell for row in sheets.rules + sheets.values for cell in row if isinstance(cell, str))
    if (
        width > _MOST_COLUMNS
        or max(len(f.replace(ROW, str(rows + 1))) for f in sheets.formulas) + len("=")
        > _LONGEST_FORMULA
        or max(map(len, texts)) > _LONGEST_TEXT
    ):
        raise ValueError("The rules are too many or too long for a spreadsheet. Export as Python.")
    if rows * width > MAX_FORMULAS:
        raise ValueError(
            f"The workbook would have {rows * width:,} formulas; the limit is {MAX_FORMULAS:,}. "
            f"Ask for at most {MAX_FORMULAS // width:,} rows, or export as SQL."
        )
    return sheets


def _write(book: Workbook, sheet: Any, rows: Iterable[Sequence[Cell]]) -> None:
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            if isinstance(cell, Formula):
                sheet.write_formula(i, j, cell.text, None, cell.result)
            elif isinstance(cell, str) and cell.startswith("<r>"):  # else it is written as XML
                sheet.write_rich_string(i, j, cell[0], book.add_format(), cell[1:])
            elif isinstance(cell, str):
                sheet.write_string(i, j, cell)
            elif cell is not None:
                sheet.write_number(i, j, cell)


def _style(book: Workbook, sheets: Sheets) -> None:
    def width(text: object) -> int:
        return min(max(len(str(text)) + 3, 12), 100)

    def look(**properties: Any) -> Any:
        return book.add_format({"align": "center", **properties})

    data, scores, rules, values = book.worksheets()
    head = look(bold=True, bg_color="#DCECFA", bottom=1)
    for sheet in book.worksheets():
        sheet.set_row(0, None, head)
        sheet.freeze_panes(1, 0)
    general, decimal, step = look(), look(num_format="0.000"), look(font_color="#777777")
    columns, first_step = sheets.scorer.columns, sheets.state + 1 + len(sheets.scorer.columns)
    for j, title in enumerate(sheets.titles):
        style = decimal if 0 < j <= len(sheets.classes) else step if j >= first_step else general
        scores.set_column(j, j, 32 if j == sheets.state else width(title), style)
    for j, column in enumerate(columns):
        wide = max(width(column.name), 18)
        data.set_column(j, j, wide)
        style = look(num_format="yyyy-mm-dd hh:mm") if column.kind == "date" else general
        scores.set_column(sheets.state + 1 + j, sheets.state + 1 + j, wide, style)
    scores.set_column(0, 0, max(map(width, sheets.scorer.classes)), general)
    for j, cells in enumerate(zip(*sheets.rules)):
        texts = [cell for cell in cells if isinstance(cell, str)]
        style = general if cells[0] in ("coverage", "points") or not sheets.classes else decimal
        rules.set_column(j, j, max(map(width, texts)), style if j else None)
    values.set_column(0, 1, 24)
    rules.activate()  # it says what to do
