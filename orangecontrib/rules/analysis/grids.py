"""Lines of results as text, as HTML and as an Orange table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..model import markup
from .words import wrapped

_TABLE = "border-collapse:collapse;margin:4px 0"
_CELL = "padding:3px 8px;border-bottom:1px solid #b0b0b0;vertical-align:top"


class Grid(NamedTuple):
    """A table of plain texts. The first `n_names` columns hold names, and the others figures."""

    headings: Sequence[str]
    lines: Sequence[Sequence[str]]
    n_names: int = 1
    footnote: str = ""
    #: Whether an interval goes below its figure.
    is_wide: bool = False

    def as_html(self) -> str:
        sides = [markup.LEFT] * self.n_names + [markup.RIGHT] * (len(self.headings) - self.n_names)
        styles = [f"{side};{_CELL}" for side in sides]

        def figure(text: str) -> markup.Styled:
            value, bracket, rest = text.partition(" (")
            if bracket and self.is_wide:
                text = markup.joined(value, markup.Html("<br>"), "(", rest)
            return markup.Styled(text, f"{styles[-1]};white-space:nowrap")

        lines: list[list[Any]] = [
            [*c[: self.n_names], *map(figure, c[self.n_names :])] for c in self.lines
        ]
        table = markup.table(self.headings, lines, styles, style=_TABLE)
        return markup.joined(table, markup.paragraphs(self.footnote))

    def as_text(self) -> str:
        lines = [self.headings, *self.lines]
        widths = [max(map(len, column)) for column in zip(*lines)]
        aligned = (
            "  ".join(
                cell.ljust(width) if place < self.n_names else cell.rjust(width)
                for place, (cell, width) in enumerate(zip(line, widths))
            ).rstrip()
            for line in lines
        )
        return "\n".join([*aligned, *filter(None, [wrapped(self.footnote)])])


def as_table(
    name: str,
    lines: Sequence[Sequence[Any]],
    categories: Sequence[str],
    numbers: Sequence[str],
    texts: Sequence[str] = (),
) -> Table:
    """Each line has a cell for each of the named columns, in that order."""
    features = [
        DiscreteVariable(title, list(dict.fromkeys(line[place] for line in lines)))
        for place, title in enumerate(categories)
    ]
    features += map(ContinuousVariable, numbers)
    domain = Domain(features, metas=[*map(StringVariable, texts)])
    # By index, since Orange would read a category such as "?" as unknown.
    rows = [
        [*(v.values.index(cell) for v, cell in zip(features, line[: len(categories)]))]
        + list(line[len(categories) :])
        for line in lines
    ]
    table = Table.from_list(domain, rows)
    table.name = name
    return table
