"""The Rule Table's lines as text for a spreadsheet, and as HTML for a report."""

from collections.abc import Sequence
from html import escape

from ...analysis.drift import MOVES
from ...model.display import row_count
from ...model.text import spell_name
from .cells import Column, Look
from .sheet import RuleSheet


def sheet_text(sheet: RuleSheet, lines: Sequence[int]) -> str:
    """Tab-separated. Each text begins with a word of ours, so none is taken for a formula."""
    class_column = spell_name(sheet.model.domain.class_var.name)
    table: list[list[str]] = []
    for column in sheet.columns:
        cells = [column[line] for line in range(len(sheet.lines))]
        texts = [cell.text for cell in cells]
        if column.look is Look.DISTRIBUTION:
            table += [
                [f"Count ({spell_name(name)})"]
                + [row_count(rule.distribution[index]) for rule in sheet.lines]
                for index, name in enumerate(sheet.classes)
            ]
            continue
        if column.look is Look.CONDITIONS:
            texts[: sheet.last] = [f"IF {text}" for text in texts[: sheet.last]]
        elif column.look is Look.CLASS:
            texts = [text and f"THEN {class_column} = {spell_name(text)}" for text in texts]
        table.append([column.title.replace("\n", " "), *texts])
        if column.detail_title:
            table.append([column.detail_title, *(cell.detail for cell in cells)])
        if column.moved_title:
            table.append([column.moved_title, *(MOVES[c.moved] if c.moved else "" for c in cells)])
    rows = [0, *(line + 1 for line in lines)]
    return "".join("\t".join(column[row] for column in table) + "\n" for row in rows)


def sheet_html(sheet: RuleSheet, lines: Sequence[int], selected: Sequence[int]) -> str:
    def cell_html(column: Column, line: int) -> str:
        cell = column[line]
        if column.look is Look.DISTRIBUTION:
            return f"<td>{_bar_html(sheet, line)}{cell.text}</td>"
        side = "left" if column.look in (Look.CONDITIONS, Look.CLASS, Look.STRIPS) else "right"
        detail = f" ({cell.detail})" if cell.detail else ""
        return f'<td style="text-align:{side}">{escape(cell.marked)}{detail}</td>'

    rows = ["<tr>" + "".join(f"<th>{_title(c)}</th>" for c in sheet.columns) + "</tr>"]
    for line in lines:
        style = ' style="background:#dcecfa"' if line in selected else ""
        rows.append(f"<tr{style}>{''.join(cell_html(c, line) for c in sheet.columns)}</tr>")
    return f"<table>{''.join(rows)}</table>"


def _title(column: Column) -> str:
    detail = column.detail_title.removeprefix(column.title.replace("\n", " ")).strip()
    return f"{column.title} ({detail})" if detail else column.title


def _bar_html(sheet: RuleSheet, line: int) -> str:
    rule = sheet.lines[line]
    parts = (
        f'<span style="display:inline-block;background:rgb({red},{green},{blue});'
        f'height:8px;width:{80 * count / rule.coverage:.1f}px"></span>'
        for count, (red, green, blue) in zip(rule.distribution, sheet.class_var.colors)
        if count
    )
    return f'<div style="white-space:nowrap">{"".join(parts)}</div>'
