"""One move of sequential covering as a picture: the rows, the rule, and how it came about."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QPainterPath, QPalette, QPen, QTextOption
from AnyQt.QtWidgets import QGraphicsScene

from ...learners.sequential.steps import Move, Step
from ...model.display import fixed, row_count
from ..kit.colors import class_colors, faded

#: Each measure's title, and the decimals that tell its values apart.
MEASURE_TEXTS = {
    "accuracy": ("Accuracy", 3),
    "laplace": ("Laplace", 3),
    "m-estimate": ("m-estimate", 3),
    "information-gain": ("Information gain", 1),
    "likelihood-ratio": ("Likelihood ratio", 1),
}

# The picture has a fixed width, and its view scales it to the window.
_WIDTH, _MARGIN = 860, 16
_RIGHT = _WIDTH - _MARGIN
_DOTS_LEFT, _DOTS_WIDTH, _DOTS_HEIGHT = 166, 400, 195
_COUNT_WIDTH = 90
_PITCHES = range(36, 8, -1)
_MOST_BANDS, _MOST_RUNGS, _RUNG_HEIGHT = 7, 6, 30
_SMALLEST_TEXT = 11
_STATES = REMOVED, COVERED, REMAINING = "Removed", "Covered", "Remaining"
_ACCENT = QColor(240, 160, 20)
_GREY = QColor(140, 140, 140)
#: For the values of the Step column, which by default would take the classes' colours.
STEP_COLORS = {"covered": _ACCENT.name(), "removed": "#d0d0d0", "remaining": "#40385c"}
_NO_PEN = QPen(Qt.NoPen)


class CoveringPicture(QGraphicsScene):
    """`rungs` tells where each move of the step was drawn."""

    def __init__(self, parent: object = None) -> None:
        super().__init__(parent)
        self.rungs: dict[int, QRectF] = {}

    def wipe(self, palette: QPalette) -> None:
        self.clear()
        self.rungs = {}
        self._ink = palette.color(QPalette.Active, QPalette.Text)
        self._faint = faded(self._ink, 0.62)
        self.setBackgroundBrush(palette.base())

    def draw_message(self, message: str) -> None:
        self._text(message, QRectF(0, 0, _WIDTH, 400), 18, Qt.AlignHCenter, self._faint)
        self.setSceneRect(0, 0, _WIDTH, 400)

    def draw_move(self, steps: Sequence[Step], index: int, move: int, measure: str) -> None:
        step = steps[index]
        self._colors = class_colors(step.rule.domain.class_var)
        goal = f"{step.rule.domain.class_var.name} = {step.rule.class_name}"
        title = "The default rule" if step.is_default else f"Rule {index + 1}, for {goal}"
        self._text(title, QRectF(_MARGIN, 10, 540, 48), 22, bold=True)
        top = self._rule(step.moves[move], self._rows(step, move, 62) + 14) + 10
        n_rungs = min(max(len(one.moves) for one in steps), _MOST_RUNGS)
        # As high for every move, so that the picture keeps its scale.
        bottom = max(self._ladder(step, move, measure, top), top + 24 + n_rungs * _RUNG_HEIGHT)
        finished = move == len(step.moves) - 1
        box = QRectF(_MARGIN, bottom + 4, _RIGHT - _MARGIN, 30)
        bottom = self._text(step.outcome if finished else "", box, 16)
        self.setSceneRect(0, 0, _WIDTH, bottom + 6)

    def _rows(self, step: Step, move: int, top: float) -> float:
        """A band of dots per class, with its counts beside it."""
        covered, removed, remaining = step.counts(move)
        counts = np.column_stack([removed, covered, remaining])
        bands = self._bands(step, counts)
        height = _DOTS_HEIGHT / len(bands)
        unit, pitch, lines = dot_grid(max(of.sum() for _, _, of in bands), height - 8)
        lefts = _RIGHT - _COUNT_WIDTH * np.arange(len(_STATES), 0, -1)
        column = QRectF(lefts[1], top - 50, _COUNT_WIDTH, _DOTS_HEIGHT + 50)
        self._plate(column, faded(_ACCENT, 0.18))
        for state, left in zip(_STATES, lefts):
            self._dots([QPointF(left + _COUNT_WIDTH / 2, top - 35)], 17, state, self._faint)
            self._text(state, QRectF(left, top - 26, _COUNT_WIDTH, 24), 14, Qt.AlignHCenter)

        for place, (name, color, of_class) in enumerate(bands):
            y, wanted = top + place * height, name == step.rule.class_name
            self.addLine(_MARGIN, y, _RIGHT, y, QPen(faded(self._ink, 0.12)))
            self._text(name, QRectF(_MARGIN, y, _DOTS_LEFT - 26, height), 16, bold=wanted)
            origin = QPointF(_DOTS_LEFT, y + (height - lines * pitch) / 2)
            self._band(dot_counts(of_class, unit), origin, pitch, lines, color)
            for state, left, value in zip(_STATES, lefts, of_class):
                box, ink = QRectF(left, y, _COUNT_WIDTH, height), None if value else self._faint
                self._text(row_count(value), box, 19, Qt.AlignHCenter, ink, state == COVERED)
        scale = "A dot is a row" if unit == 1 else f"A dot is {unit:,} rows"
        self._text(scale, QRectF(_DOTS_LEFT, top + _DOTS_HEIGHT, 300, 18), 12, ink=self._faint)
        return top + _DOTS_HEIGHT + 10

    def _bands(self, step: Step, counts: np.ndarray) -> list[tuple[str, QColor, np.ndarray]]:
        """The classes that have rows. Of too many, the rule's and the largest get a band."""
        names, sizes = step.rule.domain.class_var.values, counts.sum(axis=1)
        shown = np.flatnonzero(sizes).tolist()
        rest: list[int] = []
        if len(shown) > _MOST_BANDS:
            shown.sort(key=lambda k: (k != step.rule.target, -sizes[k]))
            shown, rest = shown[: _MOST_BANDS - 1], shown[_MOST_BANDS - 1 :]
        bands = [(names[k], self._colors[k], counts[k]) for k in shown]
        return bands + [(f"{len(rest)} others", _GREY, counts[rest].sum(axis=0))] * bool(rest)

    def _band(self, dots: np.ndarray, at: QPointF, pitch: int, lines: int, color: QColor) -> None:
        for state, end, size in zip(_STATES, dots.cumsum(), dots):
            cells = [
                QRectF(at.x() + i // lines * pitch, at.y() + i % lines * pitch, pitch, pitch)
                for i in range(end - size, end)
            ]
            if state == COVERED:
                blanket = QPainterPath()
                blanket.setFillRule(Qt.WindingFill)
                for cell in cells:
                    blanket.addRect(cell.adjusted(-0.5, -0.5, 0.5, 0.5))
                pen = QPen(_ACCENT, 2, join=Qt.RoundJoin)
                self.addPath(blanket.simplified(), pen, faded(_ACCENT, 0.22))
            self._dots([cell.center() for cell in cells], pitch, state, color)

    def _dots(self, centres: list[QPointF], pitch: int, state: str, color: QColor) -> None:
        """Filled and hollow, as Scatter Plot draws a subset and the rest."""
        radius = pitch * {REMOVED: 0.15, COVERED: 0.38, REMAINING: 0.3}[state]
        path = QPainterPath()
        for centre in centres:
            path.addEllipse(centre, radius, radius)
        if state == REMAINING:
            self.addPath(path, QPen(color.darker(115), pitch * 0.11))
        else:
            self.addPath(path, _NO_PEN, color if state == COVERED else faded(_GREY, 0.7))

    def _rule(self, move: Move, top: float) -> float:
        box = QRectF(_MARGIN + 20, top + 4, _RIGHT - _MARGIN - 30, 56)
        premise = f"IF {move.rule.premise}"
        text = f"{premise}\n{str(move.rule).removeprefix(premise).lstrip()}"
        bottom = self._text(text, box, 21, bold=True) + 4
        color = self._colors[move.rule.target]
        self._plate(QRectF(_MARGIN, top, _RIGHT - _MARGIN, bottom - top), faded(color, 0.16))
        self.addRect(QRectF(_MARGIN, top, 7, bottom - top), _NO_PEN, color)
        return bottom

    def _ladder(self, step: Step, current: int, measure: str, top: float) -> float:
        """A rung per move: what changed, the rows then covered, and the measure."""
        title, decimals = MEASURE_TEXTS[measure]
        total = len(step.moves)
        first = min(max(current - _MOST_RUNGS // 2, 0), max(total - _MOST_RUNGS, 0))
        shown = range(first, min(first + _MOST_RUNGS, total))
        moves = "Move" if len(shown) == total else f"Moves {first + 1} to {shown.stop} of {total}"
        correct = "Correct among the covered"
        if not step.is_default:  # which covers all the rows left, so it is its own base rate
            base_rate = step.searched[step.rule.target] / step.searched.sum()
            correct = f"Correct (dotted: base rate {100 * base_rate:.3g}%)"
        headings = {moves: _MARGIN + 8, correct: 400}
        for heading, left in (headings if step.is_default else {**headings, title: 670}).items():
            self._text(heading, QRectF(left, top, min(250, _RIGHT - left), 22), 13, ink=self._faint)
        highest = max(move.measure for move in step.moves)
        y = top + 24
        for index in shown:
            move, now = step.moves[index], index == current
            ink, strength = (self._faint, 0.3) if index > current else (self._ink, 1.0)
            box = QRectF(_MARGIN + 8, y, 366, _RUNG_HEIGHT)
            bottom = self._text(move_text(move), box, 16, ink=ink, bold=now)
            middle = (y + bottom) / 2
            purity = QRectF(400, middle - 7, 110, 14)
            self._purity(move, purity, strength)
            right = row_count(move.rule.distribution[move.rule.target])
            counts = f"{right} of {row_count(move.rule.coverage)}"
            self._text(counts, QRectF(518, y, 146, bottom - y), 16, ink=ink, bold=now)
            if not step.is_default:
                x = purity.left() + purity.width() * base_rate
                self.addLine(x, y + 1, x, bottom - 1, QPen(self._ink, 1.5, Qt.DotLine))
                length = 96 * max(move.measure, 0) / highest if highest > 0 else 0
                bar = QRectF(670, middle - 7, max(length, 1.5), 14)
                self.addRect(bar, _NO_PEN, faded(self._ink, 0.6 * strength))
                box = QRectF(770, y, _RIGHT - 778, bottom - y)
                self._text(fixed(move.measure, decimals), box, 16, Qt.AlignRight, ink, now)
            self.rungs[index] = QRectF(_MARGIN, y, _RIGHT - _MARGIN, bottom - y)
            y = bottom
        self._plate(self.rungs[current], faded(_ACCENT, 0.18))
        return y

    def _purity(self, move: Move, bar: QRectF, strength: float) -> None:
        """The classes of the covered rows, the rule's own first."""
        rule, left = move.rule, bar.left()
        for value in sorted(np.flatnonzero(rule.distribution), key=lambda k: k != rule.target):
            width = bar.width() * rule.distribution[value] / rule.coverage
            part = QRectF(left, bar.top(), width, bar.height())
            self.addRect(part, _NO_PEN, faded(self._colors[value], strength))
            left += width

    def _plate(self, box: QRectF, color: QColor) -> None:
        path = QPainterPath()
        path.addRoundedRect(box, 5, 5)
        self.addPath(path, _NO_PEN, color).setZValue(-1)

    def _text(
        self,
        text: str,
        box: QRectF,
        size: int,
        align: Qt.AlignmentFlag = Qt.AlignLeft,
        ink: QColor | None = None,
        bold: bool = False,
    ) -> float:
        """Plain text, wrapped and shrunk to the box; the box grows if it must. Gives its bottom."""
        item = self.addText(text)
        item.setDefaultTextColor(self._ink if ink is None else ink)
        item.document().setDocumentMargin(0)
        item.document().setDefaultTextOption(QTextOption(align))
        item.setTextWidth(box.width())
        font = QFont(self.font())
        font.setBold(bold)
        for pixels in range(size, _SMALLEST_TEXT - 1, -1):
            font.setPixelSize(pixels)
            item.setFont(font)
            height = item.boundingRect().height()
            if height <= box.height() and item.document().idealWidth() <= box.width():
                break
        item.setPos(box.left(), box.top() + max(box.height() - height, 0) / 2)
        return box.top() + max(box.height(), height)


def move_text(move: Move) -> str:
    if move.action == "default":
        return "Take the rows that no rule covers"
    if move.action == "start":
        return "Start from one row" if move.rule.conditions else "Start with no condition"
    verb = {"narrow": "Narrow to", "widen": "Widen to"}.get(move.action, move.action.capitalize())
    return f"{verb}  {move.condition}"


def dot_grid(most_rows: float, height: float) -> tuple[int, int, int]:
    """Rows per dot, the dots' pitch and their lines, so that the largest band fits."""
    units = (step * 10**power for power in count() for step in (1, 2, 5))
    grids = (
        (unit, pitch, math.ceil((most_rows / unit + 2) / (_DOTS_WIDTH // pitch)))
        for unit in units
        for pitch in _PITCHES
    )
    return next((unit, pitch, lines) for unit, pitch, lines in grids if lines * pitch <= height)


def dot_counts(counts: np.ndarray, unit: int) -> np.ndarray:
    """Dots for each count. One that would round to nothing still gets a dot."""
    dots = np.diff(np.round(counts.cumsum() / unit), prepend=0).astype(int)
    return np.maximum(dots, counts > 0)
