"""A loss and a discrimination against the number of rules, with a line to drag to the limit."""

import math

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QPointF, Qt, Signal
from AnyQt.QtGui import QColor, QMouseEvent, QPalette
from Orange.widgets.visualize.utils.plotutils import AxisItem, GraphicsView, PlotItem

from ...analysis.size_curve import SizeCurve
from ...model.display import fixed
from ...model.outcomes import Classes, Survival

LOSS_COLOR, AUC_COLOR, LIMIT_COLOR = "#2f95d0", "#3aa368", "#f08018"


def rule_count(size: int) -> str:
    return "1 rule" if size == 1 else f"{size} rules"


def _is_log_loss(curve: SizeCurve) -> bool:
    return curve.measures in (Classes.measures, Survival.measures)


def _spell_loss(curve: SizeCurve, loss: float) -> str:
    """An error in the target's unit gets three digits of the error without rules."""
    if _is_log_loss(curve):
        return fixed(loss, 3)
    return f"{loss:,.{max(2 - math.floor(math.log10(curve.loss[0] or 1)), 0)}f}"


def _beside(size: int, curve: SizeCurve) -> float:
    """The anchor that puts a label clear of the line at `size`, on the side with more room."""
    return 1.04 if size > curve.sizes[-1] / 2 else -0.04


class _PlainAxis(AxisItem):
    """It writes 60,000 for 6e+04."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        decimals = max(math.ceil(-math.log10(spacing)), 0)
        return [f"{value:z,.{decimals}f}" for value in values]


class SizePlot(GraphicsView):
    """Two plots over one axis, since the scores share neither a unit nor a direction."""

    #: The user has let go of the line at this number of rules.
    limit_picked = Signal(int)

    curve: SizeCurve | None = None

    def __init__(self) -> None:
        super().__init__()
        self.limit = 1
        self.setAntialiasing(True)
        self.setMinimumSize(34 * self.fontMetrics().height(), 26 * self.fontMetrics().height())
        self.setCursor(Qt.PointingHandCursor)
        self.loss_plot = PlotItem(axisItems={"left": _PlainAxis("left")})
        self.auc_plot = PlotItem()
        self._plots = self.loss_plot, self.auc_plot
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(8, 8, 16, 8)
        self.setCentralItem(grid)
        for row, plot in enumerate(self._plots):
            grid.addItem(plot, row, 0)
            plot.setMenuEnabled(False)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.getAxis("left").enableAutoSIPrefix(False)
            plot.getAxis("left").setStyle(maxTickLevel=0)
        self.auc_plot.setLabel("bottom", "Most rules")
        self._marks: list[tuple[pg.InfiniteLine, pg.ScatterPlotItem, pg.TextItem]] = []
        self.show_curve(None)

    def show_curve(self, curve: SizeCurve | None) -> None:
        self.curve, self._marks, self._dragging = curve, [], False
        for plot in self._plots:
            plot.clear()
        self.centralWidget.setOpacity(curve is not None)
        if curve is None:
            return
        metrics, (loss, discrimination) = self.fontMetrics(), curve.measures
        self.loss_plot.setLabel("left", f"{loss[0].upper()}{loss[1:]} (lower is better)")
        self.auc_plot.setLabel(
            "left", f"{discrimination[0].upper()}{discrimination[1:]} (higher is better)"
        )
        ticks = metrics.horizontalAdvance(_spell_loss(curve, curve.loss.max()))
        for plot in self._plots:
            plot.getAxis("left").setWidth(2 * metrics.height() + ticks)
        self._draw_band(curve)
        least = 0.05 * (1 if _is_log_loss(curve) else curve.loss.max())
        self._draw_scores(self.loss_plot, curve.loss, LOSS_COLOR, curve.tolerated_loss, least)
        self._draw_scores(self.auc_plot, curve.discrimination, AUC_COLOR, -math.inf, 0.05)
        self.show_limit(self.limit)

    def show_limit(self, limit: int) -> None:
        self.limit = limit
        if self.curve is None:
            return
        size = min(limit, self.curve.sizes[-1])
        loss, discrimination = self.curve.loss[size], self.curve.discrimination[size]
        scores = (loss, _spell_loss(self.curve, loss)), (discrimination, fixed(discrimination, 3))
        for (line, dot, label), (value, text), name, plot in zip(
            self._marks, scores, self.curve.measures, self._plots
        ):
            line.setValue(size)
            dot.setData([size], [value])
            label.setText(f"{rule_count(size)}: {name} {text}")
            # In the corner that the curve leaves empty.
            at_top = plot is self.loss_plot
            label.setAnchor((_beside(size, self.curve), 0 if at_top else 1.2))
            label.setPos(size, plot.viewRange()[1][at_top])

    def _draw_band(self, curve: SizeCurve) -> None:
        ink, plot = self.palette().color(QPalette.Text), self.loss_plot
        fill = QColor(LOSS_COLOR)
        fill.setAlpha(65)
        ends = curve.loss.min(), curve.tolerated_loss
        band = pg.LinearRegionItem(ends, "horizontal", fill, pg.mkPen(None), movable=False)
        plot.addItem(band)
        plot.addItem(pg.InfiniteLine(ends[0], 0, pg.mkPen(ink, style=Qt.DotLine)))
        named = {curve.best_size: "lowest"}
        named[curve.suggested_size] = "suggested"
        for size, text in named.items():
            # One above its point and one below, since they may be neighbours.
            anchor = _beside(size, curve), 1.3 if text == "suggested" else -0.3
            label = pg.TextItem(text, ink, anchor=anchor)
            label.setPos(size, curve.loss[size])
            label.setZValue(3)
            plot.addItem(label)
            ring = pg.ScatterPlotItem(
                [size], [curve.loss[size]], size=17, pen=pg.mkPen(ink, width=1.5), brush=None
            )
            plot.addItem(ring)

    def _draw_scores(
        self, plot: PlotItem, values: np.ndarray, color: str, top: float, least: float
    ) -> None:
        """The axis reaches at least up to `top`, and has the margins of a span of `least`."""
        last = len(values) - 1
        plot.plot(
            values,
            pen=pg.mkPen(color, width=3),
            symbol="o" if last <= 60 else None,
            symbolSize=8,
            symbolPen=None,
            symbolBrush=color,
        )
        low, high = values.min(), max(values.max(), top)
        margin = 0.13 * max(high - low, least)
        plot.setYRange(low - 1.6 * margin, high + margin, padding=0)
        plot.setXRange(-0.03 * max(last, 1), 1.06 * max(last, 1), padding=0)
        step = next((s for s in (1, 2, 5, 10) if last <= 16 * s), 50 * math.ceil(last / 500))
        plot.getAxis("bottom").setTicks([[(n, str(n)) for n in range(0, last + 1, step)]])

        line = pg.InfiniteLine(pen=pg.mkPen(LIMIT_COLOR, width=2))
        dot = pg.ScatterPlotItem(size=12, pen=None, brush=LIMIT_COLOR)
        label = pg.TextItem(color=self.palette().color(QPalette.Text))
        font = self.font()
        font.setBold(True)
        label.setFont(font)
        for item in line, dot, label:
            plot.addItem(item, ignoreBounds=True)
        self._marks.append((line, dot, label))

    def _drag_to(self, event: QMouseEvent) -> None:
        assert self.curve is not None
        x = self.loss_plot.vb.mapSceneToView(QPointF(self.mapToScene(event.pos()))).x()
        self.show_limit(max(min(round(x), int(self.curve.sizes[-1])), 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.LeftButton and self.curve is not None:
            self._dragging = True
            self._drag_to(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._drag_to(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._drag_to(event)
            self._dragging = False
            self.limit_picked.emit(self.limit)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self.curve is not None:
            self.show_curve(self.curve)
