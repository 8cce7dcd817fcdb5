"""The nomogram on the screen. The rules scroll, while the axis and the totals stay in sight."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeyEvent, QMouseEvent, QPalette, QResizeEvent
from AnyQt.QtWidgets import QGraphicsView, QLabel, QSizePolicy, QWidget

from .layout import Chart
from .parts.captions import Heading, Readout
from .parts.column_line import make_lines
from .parts.frame import NARROWEST, Frame, Part, stack
from .parts.lines import Line, LiveLine
from .parts.risks import make_totals
from .parts.totals import Totals
from .style import Style

#: Room for the verdict and two lines of reasons, and for a cut-off's or a credit score's line.
_READOUT_EMS, _EXTRA_EMS = 5.2, 1.6


class Pane(pg.GraphicsView):
    """Parts from top to bottom, at their own size."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, useOpenGL=False, background=None)
        self.parts: list[Part] = []
        self.content_height = 0
        self.setAlignment(Qt.AlignLeft | Qt.AlignTop)
        self.setResizeAnchor(QGraphicsView.NoAnchor)
        self.setCacheMode(QGraphicsView.CacheNone)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAsNeeded)
        self.setFocusPolicy(Qt.NoFocus)

    def set_parts(self, parts: Sequence[Part]) -> None:
        """Parts that are already there stay, so a drag goes on."""
        for part in set(self.parts).difference(parts):
            self.removeItem(part)
            part.deleteLater()  # It may be in the middle of its own mouse event.
        self.parts = list(parts)
        self.content_height = stack(self.scene(), parts)
        self.setSceneRect(QRectF(0, 0, 1, self.content_height))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        # pyqtgraph would fit the scene to the view, and leave nothing to scroll.
        if event is not None:
            QGraphicsView.resizeEvent(self, event)


class TotalsPane(Pane):
    """Follows the mouse itself, since its part is made anew at each move of the cut-off."""

    #: The cut-off's probability, and whether the drag is over.
    dragged = Signal(float, bool)
    _held = False
    _last: float | None = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held, self._last = event.button() == Qt.LeftButton and self._is_on_grip(event), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            exact = self._totals.cut_off_at(self.mapToScene(event.pos()).x())
            self._last = round(exact, 2 if 0.1 < exact < 0.9 else 3)
            self.dragged.emit(self._last, False)
        else:
            self.viewport().setCursor(
                Qt.SizeHorCursor if self._is_on_grip(event) else Qt.ArrowCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held and self._last is not None:
            self.dragged.emit(self._last, True)
        self._held = False

    @property
    def _totals(self) -> Totals:
        return self.parts[0]

    def _is_on_grip(self, event: QMouseEvent) -> bool:
        return bool(self.parts) and self._totals.holds_cut_off(self.mapToScene(event.pos()))


class NomogramView(QWidget):
    #: Those of its lines.
    marker_moved = Signal(int, bool)
    value_picked = Signal(str, float)
    #: The user asks for the next row (1) or the previous one (-1).
    stepped = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.chart: Chart | None = None
        self.zoom = 1.0
        self._frame: Frame | None = None
        self._focused: int | None = None
        self.heading, self.rules, self.readout = (Pane(self) for _ in range(3))
        self.totals = TotalsPane(self)
        self.message = QLabel(self, wordWrap=True, alignment=Qt.AlignCenter, margin=60)
        self.message.setTextFormat(Qt.PlainText)
        self.message.setForegroundRole(QPalette.Text)
        self.setBackgroundRole(QPalette.Base)
        self.setAutoFillBackground(True)
        self.setFocusPolicy(Qt.StrongFocus)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setMinimumSize(480, 360)

    @property
    def rule_lines(self) -> list[LiveLine]:
        return [part for part in self.rules.parts if isinstance(part, LiveLine)]

    def show_message(self, text: str) -> None:
        """Words in place of a drawing."""
        self.chart = self._frame = self._focused = None
        for pane in self._panes:
            pane.set_parts([])
            pane.hide()
        self.message.setText(text)
        self.message.show()
        self.setAccessibleDescription(text)

    def show_chart(self, chart: Chart) -> None:
        old, self.chart = self.chart, chart
        self.message.hide()
        if old is None or old.scale.model is not chart.scale.model:
            self._focused = None
            self.rules.verticalScrollBar().setValue(0)
        alike = old and old.scale == chart.scale and old.rule_span() == chart.rule_span()
        self._draw(same_frame=bool(alike))

    def set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self._draw()

    def drawing_width(self) -> int:
        return self.width() - self.rules.verticalScrollBar().sizeHint().width()

    def drawing_style(self, palette: QPalette) -> Style:
        """At the chosen zoom, or as large as the width allows."""
        assert self.chart is not None
        outcome = self.chart.scale.model.outcome
        style = Style(palette, self.font(), outcome, self.zoom)
        room = self.drawing_width() / (NARROWEST * style.em)
        return style if room >= 1 else Style(palette, self.font(), outcome, self.zoom * room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.message.setGeometry(self.rect())
        self._draw(same_frame=event.size().width() == event.oldSize().width())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.PaletteChange, QEvent.FontChange):
            self._draw()
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, lines = event.key(), self.rule_lines
        focused = next((line for line in lines if line.has_key_focus), None)
        if key in (Qt.Key_Left, Qt.Key_PageUp, Qt.Key_Right, Qt.Key_PageDown):
            self.stepped.emit(1 if key in (Qt.Key_Right, Qt.Key_PageDown) else -1)
        elif key in (Qt.Key_Up, Qt.Key_Down) and lines:
            place = lines.index(focused) + (1 if key == Qt.Key_Down else -1) if focused else 0
            line = lines[place % len(lines)]
            self._focused = line.index
            self._draw(same_frame=True)
            self.rules.ensureVisible(QRectF(0, line.y(), 1, line.height), 0, 0)
        elif key == Qt.Key_Space and focused:
            focused.step_marker()
        else:
            super().keyPressEvent(event)

    @property
    def _panes(self) -> tuple[Pane, ...]:
        return self.heading, self.rules, self.totals, self.readout

    def _draw(self, same_frame: bool = False) -> None:
        chart = self.chart
        if chart is None:
            return
        kept = {line.index: line for line in self.rule_lines} if same_frame else {}
        if not same_frame or self._frame is None:
            self._frame = Frame(chart, self.drawing_style(self.palette()), self.drawing_width())
        frame = self._frame
        heading, totals, words = (make(chart, frame) for make in (Heading, make_totals, Readout))
        lines = make_lines(chart, frame, kept)
        for line in (line for line in lines if isinstance(line, LiveLine)):
            line.has_key_focus = line.index == self._focused
            if line.index not in kept:
                line.marker_moved.connect(self.marker_moved)
                line.value_picked.connect(self.value_picked)
        # A fixed allowance for the readout keeps the lines still while its length changes.
        extras = bool(chart.cut_off) + bool(chart.scale.model.credit_scale)
        allowance = round((_READOUT_EMS + _EXTRA_EMS * extras) * frame.style.em)
        self._spread(lines, self.height() - heading.height - totals.height - allowance)
        for pane, parts in zip(self._panes, ([heading], lines, [totals], [words])):
            pane.set_parts(parts)
            is_footer = pane in (self.totals, self.readout)
            pane.setBackground(frame.style.panel if is_footer else frame.style.paper)
        self._place_panes(allowance)
        self.setAccessibleDescription(" ".join(part.text for part in words.paragraphs))

    @staticmethod
    def _spread(lines: Sequence[Line], room: float) -> None:
        spare = max(room - sum(line.least_height for line in lines), 0) / max(len(lines), 1)
        for line in lines:
            line.set_height(line.least_height + math.floor(min(spare, 2 * line.style.em)))

    def _place_panes(self, readout_allowance: int) -> None:
        """The rules get what the others leave; a footer of very many classes scrolls too."""
        heading = self.heading.content_height
        totals = min(self.totals.content_height, self.height() * 2 // 5)
        words = min(max(self.readout.content_height, readout_allowance), self.height() // 3)
        rules = max(self.height() - heading - totals - words, 0)
        top = 0
        for pane, height in zip(self._panes, (heading, rules, totals, words)):
            pane.setGeometry(0, top, self.width(), height)
            pane.show()
            top += height
