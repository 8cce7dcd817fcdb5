"""The Rule Table's lines as text for a spreadsheet, and as HTML for a report."""

from collections.abc import Sequence
from html import escape

from ...model.display import row_count
from ...model.text import spell_name
from .sheet import Column, Look, RuleSheet


def sheet_text(sheet: RuleSheet, lines: Sequence[int]) -> str:
    """Tab-separated. Each text begins with a word of ours, so none is taken for a formula."""
    class_column = spell_name(sheet.model.domain.class_var.name)
    table: list[list[str]] = []
    for column in sheet.columns:
        texts = [cell.text for cell in column.cells]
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
            table.append([column.detail_title, *(cell.detail for cell in column.cells)])
    rows = [0, *(line + 1 for line in lines)]
    return "".join("\t".join(column[row] for column in table) + "\n" for row in rows)


def sheet_html(sheet: RuleSheet, lines: Sequence[int], selected: Sequence[int]) -> str:
    def cell_html(column: Column, line: int) -> str:
        cell = column.cells[line]
        if column.look is Look.DISTRIBUTION:
            return f"<td>{_bar_html(sheet, line)}{cell.text}</td>"
        side = "left" if column.look in (Look.CONDITIONS, Look.CLASS) else "right"
        detail = f" ({cell.detail})" if cell.detail else ""
        return f'<td style="text-align:{side}">{escape(cell.text)}{detail}</td>'

    rows = ["<tr>" + "".join(f"<th>{column.title}</th>" for column in sheet.columns) + "</tr>"]
    for line in lines:
        style = ' style="background:#dcecfa"' if line in selected else ""
        rows.append(f"<tr{style}>{''.join(cell_html(c, line) for c in sheet.columns)}</tr>")
    return f"<table>{''.join(rows)}</table>"


def _bar_html(sheet: RuleSheet, line: int) -> str:
    rule = sheet.lines[line]
    parts = (
        f'<span style="display:inline-block;background:rgb({red},{green},{blue});'
        f'height:8px;width:{80 * count / rule.coverage:.1f}px"></span>'
        for count, (red, green, blue) in zip(rule.distribution, sheet.colors)
        if count
    )
    return f'<div style="white-space:nowrap">{"".join(parts)}</div>'
