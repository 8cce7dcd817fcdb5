"""Text in Qt: wrapped in a narrow window, and larger for a projector."""

from collections.abc import Callable
from functools import partial

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QFont, QFontInfo, QPalette
from AnyQt.QtWidgets import QLabel, QSizePolicy, QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ...model import Rule, RuleModel
from ...model.display import fixed, row_count
from ...model.outcomes import Survival


def count_spelling(rule: Rule) -> Callable[[float], str]:
    """Rows count by degree, so a graded rule's counts would all be fractions."""
    return partial(fixed, decimals=0) if rule.is_graded else row_count


def lines_under_summary(model: RuleModel | None) -> list[str]:
    """A line to go under the summary: the error to expect of a number, or what the event is."""
    if model is not None and isinstance(outcome := model.outcome, Survival):
        rows, events = map(
            row_count, (outcome.size(outcome.counts), outcome.events(outcome.counts))
        )
        return [f"The event is {outcome.event(0)}, in {events} of {rows} rows."]
    if model is None or model.error is None:
        return []
    return [f"Error to expect on new rows: {model.outcome.spell(model.error)} (RMSE)"]


def wrapping_label(box: QWidget | None = None, **properties: object) -> QLabel:
    """It takes the width that is left, and as many lines as it then needs. `box` gets it."""
    label = QLabel(**{"textFormat": Qt.PlainText, "wordWrap": True, **properties})
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Ignored)
    label.setSizePolicy(policy)
    if box is not None:
        box.layout().addWidget(label)
    return label


def grey_placeholders(widget: QWidget) -> None:
    """For it and its children. Orange's dark themes leave placeholder text black."""
    palette = QPalette()
    palette.setColor(QPalette.PlaceholderText, QColor("#848484"))
    widget.setPalette(palette)


def add_text_size(bar: QWidget, widget: OWWidget, show_in: Callable[[QFont], None]) -> None:
    """A control for the widget's setting `text_size`, in percent. Calls `show_in` at once too."""

    def resized() -> None:
        font = QFont(widget.font())
        font.setPixelSize(round(QFontInfo(font).pixelSize() * widget.text_size / 100))
        show_in(font)

    gui.widgetLabel(bar, "Text size:")
    spin = gui.spin(bar, widget, "text_size", 70, 250, 10, callback=resized, suffix="%")
    spin.setToolTip("Larger text for a projector, or smaller for more rules at once.")
    resized()
