"""A line with its marks. It has one track, unless a graded column's sum turns back."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from AnyQt.QtGui import QColor, QPainter

from ....model.text import spell_cut
from ...kit.drawing import draw_line, text_width
from ..slopes import Mark, round_values
from ..style import Style
from .marks import MarkLabels

#: In ems: the least room for a value on a slope, and the gap between two labels.
_SPACING, _GAP = 2.2, 0.9


class Tracks:
    """`x_of` places a reach, and the labels stay within `left` and `right`."""

    def __init__(
        self,
        marks: Sequence[Mark],
        x_of: Callable[[float], float],
        style: Style,
        left: float,
        right: float,
    ) -> None:
        self._marks, self._x_of, self._style = marks, x_of, style
        #: For each track, from left to right: the x and the text of its marks and its values.
        self.places = [
            self._places([mark for mark in marks if mark.track == track])
            for track in range(max(mark.track for mark in marks) + 1)
        ]
        self._labels = [MarkLabels(places, style, left, right) for places in self.places]
        gaps = (upper.below + lower.above for upper, lower in pairwise(self._labels))
        #: How far each track lies below the first.
        self.offsets = list(accumulate(gaps, initial=0.0))
        self.above, self.below = self._labels[0].above, self.offsets[-1] + self._labels[-1].below

    def draw(self, painter: QPainter, y: float, color: QColor, width: float) -> None:
        """Between slopes, a step is a hairline, since no value stands on it."""
        slopes = [mark for mark in self._marks if mark.ramp]
        for places, offset in zip(self.places, self.offsets):
            ends = places[0][0], y + offset, places[-1][0], y + offset
            draw_line(painter, ends, color, width / 3 if slopes else width)
        for mark in slopes:
            start, end = self._x_of(mark.reach), self._x_of(mark.reach + mark.rise)
            level = y + self.offsets[mark.track]
            draw_line(painter, (start, level, end, level), color, 1.6 * width)
        self.draw_labels(painter, y, color)

    def draw_labels(
        self, painter: QPainter, y: float, color: QColor, ground: QColor | None = None
    ) -> None:
        for labels, offset in zip(self._labels, self.offsets):
            labels.draw(painter, y + offset, color, ground)

    def _places(self, marks: list[Mark]) -> list[tuple[float, str]]:
        style = self._style
        places = [(self._x_of(mark.reach), mark.text) for mark in marks]
        for mark in marks:
            if (ramp := mark.ramp) is None:
                continue
            start, end = self._x_of(mark.reach), self._x_of(mark.reach + mark.rise)
            widest = max(
                text_width(spell_cut(ramp.variable, value), style.small)
                for value in (ramp.start, ramp.end)
            )
            most = abs(end - start) / max(widest + 1.5 * _GAP * style.em, _SPACING * style.em)
            for value, degree in round_values(ramp, most):
                x, text = start + degree * (end - start), spell_cut(ramp.variable, value)
                if all(
                    abs(x - other) > text_width(text + label, style.small) / 2 + _GAP * style.em
                    for other, label in places
                ):
                    places.append((x, text))
        return sorted(places)
