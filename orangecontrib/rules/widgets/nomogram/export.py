"""The whole nomogram as one picture, with or without a screen."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from numbers import Real
from pathlib import Path

from AnyQt import sip
from AnyQt.QtGui import QColor, QPalette
from AnyQt.QtWidgets import QApplication, QGraphicsScene
from Orange.data import Domain

from ...model import RuleModel
from ...model.contributions import fixed_target
from ...model.export.saving import save
from ...model.matching import Data
from ...model.print_names import label_of, labelled
from ...model.restating.readable import in_raw_units
from ...model.what_if.case import Case
from ..kit import files
from . import readout
from .layout import Chart, CutOff, choose_lines, target_of_row
from .parts.blank import BlankAxis, Page
from .parts.captions import Heading, Readout
from .parts.column_line import make_lines
from .parts.frame import NARROWEST, Frame, Part, stack
from .parts.risks import make_totals
from .scale import Scale
from .style import Style
from .times import times_for

#: In centimetres. The default fits between the margins of A4 and Letter, and the least
#: width has room for the smallest text.
DEFAULT_WIDTH, LEAST_WIDTH, MOST_SIZE = 17.0, 7.5, 200.0
_WIDTH_IN_EMS = 70
_CM_PER_POINT = 2.54 / 72
#: Text sizes in points, from the preferred to the smallest that can still be read.
_TEXT_SIZES = (9, 8.5, 8, 7.5, 7, 6.5, 6, 5.5, 5)

#: A width, or a width and a height, in centimetres.
Size = float | tuple[float, float]
#: Makes a picture's parts for a width in pixels.
Drawing = Callable[[float], Sequence[Part]]


def save_nomogram(
    model: RuleModel,
    path: str | os.PathLike,
    row: Data | None = None,
    target_class: str | int | None = None,
    points: bool = False,
    dark: bool = False,
    *,
    by_column: bool = False,
    blank: bool = False,
    title: str | None = None,
    size: Size | None = None,
    greyscale: bool = False,
    times: float | Iterable[float] | None = None,
) -> None:
    """Save the nomogram with all its rules. Opens no window and needs no screen.

    Parameters
    ----------
    path
        Ends in .png, .svg or .pdf.
    row
        The row whose rules fire, such as `data[0]`. None is the typical case. Its columns'
        labels and units count as the model's do.
    target_class
        The class whose probability is shown, by its name or index. By default the second of
        two classes, or the predicted one of more. A number has none.
    points
        Points, as on the blank nomogram, in place of log odds or the target's unit. For a model
        from `with_credit_score`, they are those of its score, where that is a sum.
    dark
        Light on dark.
    by_column
        The one-condition rules on a column join into one axis.
    blank
        No case, but rulers for points and what they mean, to be read on paper.
    title
        In place of the usual one.
    size
        The width, or the width and the height, in centimetres. A blank one is 17 wide by default.
    times
        For the time to an event: up to three times, each of which gets a ruler for the risk.
    """
    path = Path(path)
    write = files.writer_for(path, "Rule nomogram")
    target = fixed_target(model, target_class)
    model = labelled(model, row)
    if (chosen := times_for(model, times)) is not None:
        model, target = chosen.drawn, 1
    if blank and row is not None:
        raise ValueError("A blank nomogram shows no case. Leave out either row or blank.")
    case = Case.typical(model) if row is None else Case.of_row(model, row)
    scale = Scale(
        model, case.predicted if target is None else target, points or blank, by_column, chosen
    )
    with files.application():
        style = paper_style(scale, dark, greyscale)
        if blank:
            scene, width = blank_scene(scale, style, title, DEFAULT_WIDTH if size is None else size)
        elif size is None:
            chart = _chart(scale, case, title)
            scene, width = whole_scene(chart, style, _WIDTH_IN_EMS * style.em), None
        else:
            scene, width = _sized(partial(_parts, _chart(scale, case, title), style), style, size)
        content = write(scene, width)
        sip.delete(scene)
    save(path, content)


def whole_scene(chart: Chart, style: Style, width: float) -> QGraphicsScene:
    """Every part at its full height, also those that the widget has scrolled away."""
    return _scene(_parts(chart, style, width), style)


def blank_scene(
    scale: Scale, style: Style, title: str | None, size: Size, order: str = "strength"
) -> tuple[QGraphicsScene, float]:
    """The picture, and its width in centimetres."""
    # A reader has raw values at hand, and cannot do the preprocessing. Projections stay.
    model = scale.model
    with suppress(ValueError):
        raw = in_raw_units(model)
        columns = *raw.original_domain.attributes, *(model.ends or model.domain.class_vars)
        model = labelled(raw, Domain(columns))
    # Of many classes, a card's table is for one.
    target = scale.table.target if scale.table and not scale.has_one_total else scale.target
    scale = Scale(model, target, True, scale.by_column, scale.times, blank=True)
    lines = choose_lines(scale, Case.of_values(scale.model, {}), order)
    text = blank_title(scale) if title is None else title
    return _sized(lambda width: Page(scale, lines, style, width).parts(text), style, size)


def blank_title(scale: Scale) -> str:
    if scale.times is not None:
        return f"Nomogram for the risk that {scale.times.event}"
    one = scale.has_one_total
    return f"Nomogram for {scale.event if one else label_of(scale.model.outcome.variable)}"


def paper_style(scale: Scale, dark: bool = False, greyscale: bool = False) -> Style:
    outcome, grey = scale.model.outcome, scale.ends[1] if greyscale else None
    return Style(paper_palette(dark), QApplication.font(), outcome, greyscale_for=grey)


def paper_palette(dark: bool = False) -> QPalette:
    palette = QPalette()
    palette.setColor(QPalette.Base, QColor("#222222" if dark else "#ffffff"))
    palette.setColor(QPalette.Text, QColor("#f3f3f3" if dark else "#222222"))
    return palette


def _chart(scale: Scale, case: Case, title: str | None) -> Chart:
    model, row = scale.model, case.data
    if title is None:
        title = readout.title(model) if row is None else "A row of data"
    truth = None if row is None else target_of_row(model, row)
    cut_off = None if model.threshold is None else CutOff(model.threshold)
    return Chart(scale, case, choose_lines(scale, case), title, truth, cut_off)


def _parts(chart: Chart, style: Style, width: float) -> list[Part]:
    frame = Frame(chart, style, width)
    return [
        Heading(chart, frame),
        *make_lines(chart, frame, {}),
        make_totals(chart, frame),
        Readout(chart, frame, with_values=True),
    ]


def _scene(parts: Sequence[Part], style: Style, height: float = 0) -> QGraphicsScene:
    scene = QGraphicsScene()
    scene.setSceneRect(0, 0, parts[0].width, max(stack(scene, parts), height))
    scene.setBackgroundBrush(style.paper)
    return scene


def _sized(draw: Drawing, style: Style, size: Size) -> tuple[QGraphicsScene, float]:
    """With the largest text at which the drawing fits the size; and the width in centimetres."""
    lengths = tuple(size) if isinstance(size, tuple | list) else (size,)
    in_range = all(isinstance(length, Real) and 0 < length <= MOST_SIZE for length in lengths)
    if len(lengths) not in (1, 2) or not in_range or lengths[0] < LEAST_WIDTH:
        raise ValueError(
            f"size must be a width, or a width and a height, in centimetres, not {size!r}. "
            f"The width can be from {LEAST_WIDTH:g}, and both up to {MOST_SIZE:g}."
        )
    width = float(lengths[0])
    for text_size in _TEXT_SIZES:
        # A poster's text grows with it.
        ems = width / (text_size * _CM_PER_POINT * max(width / 25, 1))
        parts = draw(max(ems, NARROWEST) * style.em)
        per_cm, needed = parts[0].width / width, sum(part.height for part in parts)
        if len(lengths) == 1:
            return _scene(parts, style), width
        if (spare := lengths[1] * per_cm - needed) >= 0:
            axes = [part for part in parts if isinstance(part, BlankAxis)]
            for axis in axes:
                axis.height += min(spare / len(axes), 3 * style.em)
            return _scene(parts, style, lengths[1] * per_cm), width
    raise ValueError(
        f"The nomogram does not fit {width:g} × {lengths[1]:g} cm in text that can be read. "
        f"At this width it needs a height of {needed / per_cm + 0.05:.1f} cm or more."
    )
