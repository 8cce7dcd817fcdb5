"""The findings as one page of HTML, which browsers and Qt's rich text both draw."""

import math

from ...model.markup import LEFT, Html, joined, tag
from .clauses import premise
from .findings import Findings
from .segments import HIGHER, LOWER, Segment

_INK, _GREY, _RULE, _TRACK = "#1a1a1a", "#595959", "#d0d0d0", "#eeeeee"
#: Neither is green or red, since higher may be good or bad.
_COLORS = {HIGHER: "#c55a11", LOWER: "#1f6fb0", None: _GREY}
_SHEET = (
    "font:11pt/1.25 system-ui,sans-serif;max-width:50em;margin:auto;padding:1em;"
    f"color:{_INK};background:white;print-color-adjust:exact;-webkit-print-color-adjust:exact"
)
_IN_PRINT = (
    "@page{margin:12mm}@media print{#rule-summary{"
    "font-size:9pt!important;padding:0!important;max-width:none!important}}"
)
_CAUSES = "These are associations, not causes: changing a value need not change the outcome."
_UNCONFIRMED = "The model uses these too. They may matter only with others, or need more rows."
#: The lines of text that the segments may take on paper, and the letters in a line.
_ROOM, _LETTERS = 42, 72
#: So many of each section, and the best of each of a few classes, come before larger segments.
_ASSURED, _FEW_CLASSES = {HIGHER: 3, LOWER: 3, None: 2}, 5


class Page(Html):
    """A whole HTML file. A notebook shows it as a page."""

    def _repr_html_(self) -> str:
        return str(self)


def as_file(findings: Findings, title: str = "") -> Page:
    name = tag("title", title or findings.title)
    head = tag("head", Html('<meta charset="utf-8">'), name, tag("style", Html(_IN_PRINT)))
    body = tag("body", tag("div", as_html(findings, title), id="rule-summary", style=_SHEET))
    return Page(joined(Html("<!DOCTYPE html>\n"), tag("html", head, body, lang="en")))


def as_html(findings: Findings, title: str = "") -> Html:
    """Without the file's head, and in the font of the place where it is shown."""
    shown = _fitting(findings)
    longest = max((abs(segment.excess) for segment in shown if segment.holds), default=0)
    # The figures get a line of their own only if they all fit in one.
    gap = Html("<br>" * all(len(findings.statement(s)) <= _LETTERS for s in shown if s.holds))
    rows = []
    for kind in _COLORS:
        if section := [segment for segment in shown if _kind(segment) == kind]:
            rows.append(_heading(findings, kind))
            rows += [_line(findings, segment, gap, longest) for segment in section]
    layout = {"width": "100%", "cellspacing": "0", "style": "border-collapse:collapse;width:100%"}
    notes = " ".join(findings.notes(shown))
    return joined(
        tag("h2", title or findings.title, style="margin:0"),
        tag("p", tag("big", findings.headline()), style="margin:12px 0 6px 0"),
        tag("p", findings.source, style=f"margin:0;color:{_GREY}") if shown else "",
        tag("table", *rows, **layout) if rows else "",
        tag("p", tag("b", _CAUSES), style="margin:16px 0 4px 0") if shown else "",
        tag("p", tag("small", notes), style=f"margin:4px 0 0 0;color:{_GREY}") if notes else "",
    )


def _kind(segment: Segment) -> str | None:
    return segment.verdict if segment.holds else None


def _fitting(findings: Findings) -> list[Segment]:
    """The largest of each section, as many as a sheet holds at a size that is easy to read."""
    queue = []
    for kind, assured in _ASSURED.items():
        section = [segment for segment in findings.segments if _kind(segment) == kind]
        firsts = {segment.target: segment for segment in reversed(section)}
        of_classes = firsts.values() if kind and len(firsts) <= _FEW_CLASSES else ()
        for place, segment in enumerate(section):
            turn = place if place < assured or segment in of_classes else math.inf
            queue.append(((turn, -abs(segment.excess) if kind else 0), segment))
    kept: set[Segment] = set()
    room = float(_ROOM)
    for _, segment in sorted(queue, key=lambda item: item[0]):
        # Bold letters are wider, and the bands' are smaller.
        sentence = 1.15 * len(premise(segment.clauses)) + len(findings.statement(segment)) + 10
        room -= 0.75 + max(math.ceil(sentence / _LETTERS), 2)
        room -= 0.8 * math.ceil(0.8 * len(findings.detail(segment)) / _LETTERS)
        if room < 0 and kept:
            break
        kept.add(segment)
    return [segment for segment in findings.segments if segment in kept]


def _heading(findings: Findings, kind: str | None) -> Html:
    style = f"padding:20px 0 4px 0;color:{_COLORS[kind]};border-bottom:2px solid {_COLORS[kind]}"
    if kind is None:
        text = tag("b", "Not confirmed by these rows"), Html("<br>"), tag("small", _UNCONFIRMED)
        return tag("tr", tag("td", *text, style=f"{style};{LEFT}", colspan="2"))
    case = findings.measure.case
    amount = f"{'More' if kind == HIGHER else 'Fewer'} {case}s"
    amount = amount if case else "Excess" if kind == HIGHER else "Shortfall"
    return tag(
        "tr",
        tag("th", f"{kind.capitalize()} than overall", style=f"{style};{LEFT}", align="left"),
        tag("th", amount, style=f"{style};{LEFT}", align="left", width="18%"),
    )


def _line(findings: Findings, segment: Segment, gap: Html, longest: float) -> Html:
    style = f"padding:6px 12px 6px 0;border-bottom:1px solid {_RULE};{LEFT};background:white"
    parts = ["Where ", tag("b", premise(segment.clauses)), ", ", gap, findings.statement(segment)]
    if detail := findings.detail(segment):
        parts += [Html("<br>"), tag("small", detail, style=f"color:{_GREY}")]
    if not segment.holds:
        return tag("tr", tag("td", *parts, style=style, colspan="2"))
    color, size = _COLORS[segment.verdict], abs(segment.excess)
    number = f"{'+' if segment.sign > 0 else '−'}{findings.measure.spell_total(size)}"
    figure: list[str] = [tag("b", number, style=f"color:{color}")]
    if findings.target is None:
        figure += [" ", tag("small", findings.class_name(segment))]
    figure.append(_bar(size / longest, color))
    return tag("tr", tag("td", *parts, style=style), tag("td", *figure, style=style, valign="top"))


def _bar(share: float, color: str) -> Html:
    """The cells of a table, since Qt gives a width to nothing else."""
    filled = max(round(100 * share), 2)
    cells = (
        tag("td", Html("&nbsp;"), style=f"background:{fill};font-size:9px;padding:0", width=f"{w}%")
        for fill, w in ((color, filled), (_TRACK, 100 - filled))
        if w
    )
    return tag("table", tag("tr", *cells), style="margin:3px 0 0 0", width="100%", cellspacing="0")
