"""HTML that browsers and Qt's rich text both draw. Plain strings are always escaped."""

from collections.abc import Container, Iterable, Sequence
from html import escape
from itertools import zip_longest
from typing import NamedTuple

LEFT, RIGHT, BOLD = "text-align:left", "text-align:right", "font-weight:bold"
_SELECTED = "background:#dcecfa"


class Html(str):
    """Markup that is not escaped again. Combine it with `joined`, since + gives a plain string."""


class Styled(NamedTuple):
    """A table's cell with CSS of its own, in the place of its column's."""

    content: str
    style: str


def joined(*parts: str) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *content: str, **attributes: str) -> Html:
    """An attribute that is empty is left out."""
    given = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value)
    return Html(f"<{name}{given}>{joined(*content)}</{name}>")


def paragraphs(*texts: str, style: str = "") -> Html:
    """One for each text that is not empty."""
    return joined(*(tag("p", text, style=style) for text in texts if text))


def table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str | Styled]],
    styles: Sequence[str] = (),
    selected: Container[int] = (),
    caption: str = "",
    style: str = "",
) -> Html:
    """`styles` is each column's CSS, and `selected` holds the indices of rows to tint."""

    def line(name: str, cells: Sequence[str | Styled], tint: str = "") -> Html:
        pairs = zip_longest(cells, styles, fillvalue="")
        styled = (cell if isinstance(cell, Styled) else (cell, css) for cell, css in pairs)
        return tag("tr", *(tag(name, content, style=css) for content, css in styled), style=tint)

    body = (line("td", row, _SELECTED * (index in selected)) for index, row in enumerate(rows))
    return tag(
        "table",
        tag("caption", caption) if caption else "",
        tag("thead", line("th", headings)),
        tag("tbody", *body),
        style=style,
    )
