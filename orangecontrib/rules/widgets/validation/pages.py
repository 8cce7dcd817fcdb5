"""Rule Validation's tabs."""

from AnyQt.QtCore import QRectF, QSize, Qt
from AnyQt.QtGui import QFont, QPainter, QPaintEvent, QPalette
from AnyQt.QtWidgets import (
    QGridLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QTextBrowser,
    QWidget,
)

from ...analysis.changes import Comparison, display
from ...analysis.validation import Validation, wording
from ...model.markup import paragraphs
from .drawing import PlotDrawing
from .plots import Plot, calibration_plot, decision_plot

_NO_SUBGROUPS = "Choose a column under Subgroups, such as the centre or sex."
_NO_CHANGES = "Connect two rule models, the older one first, to see what changed."


class PlotView(QWidget):
    plot: Plot | None = None

    def __init__(self, tooltip: str) -> None:
        super().__init__(toolTip=paragraphs(tooltip))
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, 20) * self.fontMetrics().height()

    def show_plot(self, plot: Plot | None) -> None:
        self.plot = plot
        self.setVisible(plot is not None)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        if self.plot is None:
            return
        area = QRectF(0, 0, min(self.width(), 1.2 * self.height()), self.height())
        area.moveCenter(QRectF(self.rect()).center())
        colors = (self.palette().color(role) for role in (QPalette.Text, QPalette.Base))
        with QPainter(self) as painter:
            PlotDrawing(self.plot, area, self.font(), *colors).draw(painter)


class Pages(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.overview = QWidget(autoFillBackground=True)
        self.overview.setBackgroundRole(QPalette.Base)
        self.measures = QLabel(textFormat=Qt.RichText, alignment=Qt.AlignTop)
        self.measures.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.calibration = PlotView(
            "Each point is a bin of rows with similar predictions, and its bar a 95% interval. "
            "A point above the diagonal means that the model predicts too little."
        )
        self.decisions = PlotView(
            "The hits per row, less the false alarms weighted by the odds of the cut-off. "
            "A model helps where it lies above both treating all and treating none."
        )
        layout = QGridLayout(self.overview)
        layout.addWidget(self.measures, 0, 0, 1, 2)
        layout.addWidget(self.calibration, 1, 0)
        layout.addWidget(self.decisions, 1, 1)
        layout.setRowStretch(1, 1)
        self.subgroups, self.changes, self.text = (QTextBrowser() for _ in range(3))
        self.subgroups.setLineWrapMode(QTextBrowser.NoWrap)
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setWidget(self.overview)
        self.addTab(scrolled, "Measures")
        self.addTab(self.subgroups, "Subgroups")
        self.addTab(self.changes, "What Changed")
        self.addTab(self.text, "Text for a Paper")

    def show_in(self, font: QFont) -> None:
        for page in self.overview, self.subgroups, self.changes, self.text:
            page.setFont(font)

    def show_results(
        self, found: Validation | None, comparison: Comparison | None, why_not: str
    ) -> None:
        """`why_not` stands in the place of the measures if there are none."""
        self.measures.setWordWrap(found is None)
        self.measures.setText(
            wording.measure_grid(found).as_html() if found else paragraphs(why_not)
        )
        self.calibration.show_plot(calibration_plot(found) if found else None)
        self.decisions.show_plot(decision_plot(found) if found and found.has_risks else None)
        grid = wording.subgroup_grid(found) if found else None
        self.subgroups.setHtml(grid.as_html() if grid else paragraphs(_NO_SUBGROUPS))
        self.changes.setHtml(display.as_html(comparison) if comparison else paragraphs(_NO_CHANGES))
        self.text.setHtml(paragraphs(*wording.texts(found)) if found else "")
        if comparison and not found:
            self.setCurrentWidget(self.changes)
