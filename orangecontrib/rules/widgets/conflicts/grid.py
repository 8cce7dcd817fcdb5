"""A read-only table of `Entry` cells, on the screen and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QPainter, QPalette, QResizeEvent
from AnyQt.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from ...learners.weighing import RESOLUTIONS
from ..nomogram.style import contrast
from ..rule_table.delegate import ALERT_COLOR, PAD, draw_ground, faded
from ..rule_table.view import tooltip_html

#: In heights of the font.
_DETAIL_WIDTH, _DOT_WIDTH = 2.8, 0.9
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Entry:
    text: str = ""
    #: A second, fainter text at the right.
    detail: str = ""
    #: Plain text. Without one, the tooltip is the cell's own text, in case that was cut short.
    tooltip: str = ""
    #: A class's colour, drawn before the text.
    dot: QColor | None = None
    #: Rule numbers on their classes' colours, drawn in the place of the text.
    chips: tuple[tuple[str, QColor], ...] = ()
    is_number: bool = False
    #: Makes the detail bold.
    best: bool = False
    wrong: bool = False


class GridModel(QAbstractTableModel):
    """A subclass gives the columns' `titles` and `tooltips`, `n_lines` and `entry`."""

    titles: Sequence[str] = ()
    tooltips: Sequence[str] = ()

    def n_lines(self) -> int:
        raise NotImplementedError

    def entry(self, line: int, column: int) -> Entry:
        raise NotImplementedError

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self.n_lines()

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Qt.DisplayRole) -> Any:
        if side != Qt.Horizontal:
            return None
        texts = self.titles[section], tooltip_html(self.tooltips[section])
        return dict(zip((Qt.DisplayRole, Qt.ToolTipRole), texts)).get(role)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role not in (Qt.DisplayRole, Qt.ToolTipRole) or not index.isValid():
            return None
        entry = self.entry(index.row(), index.column())
        if role == Qt.DisplayRole:
            return f"{entry.text} {entry.detail}".strip()
        return tooltip_html(entry.tooltip or entry.text) if entry.text else None

    def as_html(self, n_lines: int, selected: int | None = None) -> str:
        def cell(entry: Entry) -> str:
            text, detail = escape(entry.text), escape(entry.detail)
            detail = f"<b>{detail}</b>" if entry.best else detail
            text = f"{text} ({detail})" if text and detail else text or detail
            style = f"text-align:{'right' if entry.is_number else 'left'}"
            return f'<td style="{style}">{text}{" ✗" * entry.wrong}</td>'

        rows = ["<tr>" + "".join(f"<th>{title}</th>" for title in self.titles) + "</tr>"]
        for line in range(min(n_lines, self.n_lines())):
            style = ' style="background:#dcecfa"' if line == selected else ""
            cells = (cell(self.entry(line, column)) for column in range(len(self.titles)))
            rows.append(f"<tr{style}>{''.join(cells)}</tr>")
        return f"<table>{''.join(rows)}</table>"


class GridView(QTableView):
    """Its columns have set widths, and those of the resolutions share what is left."""

    def __init__(self, model: GridModel) -> None:
        super().__init__()
        self._least: Sequence[int] = ()
        model.setParent(self)
        self.setModel(model)
        self.setItemDelegate(_Delegate(self))
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        # On in both tables, so that their columns line up.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)
        self.setMinimumWidth(560)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.Fixed)
        self.horizontalHeader().setHighlightSections(False)

    def show_in(self, font: QFont) -> None:
        self.setFont(font)
        self.horizontalHeader().setFont(font)
        self.verticalHeader().setDefaultSectionSize(round(1.6 * self.fontMetrics().height()))

    def width_for(self, text: str, has_detail: bool = False) -> int:
        metrics = self.fontMetrics()
        detail = has_detail * round(_DETAIL_WIDTH * metrics.height())
        return metrics.horizontalAdvance(text) + detail + 2 * PAD + 2

    def class_width(self, names: Sequence[str], detail: str = "") -> int:
        """Room for any of these classes, with its dot and this detail."""
        widest = max((self.width_for(name) for name in names), default=0)
        metrics = self.fontMetrics()
        return widest + round(_DOT_WIDTH * metrics.height()) + metrics.horizontalAdvance(detail) + 4

    def set_least_widths(self, widths: Sequence[int]) -> None:
        self._least = widths
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        spare = max(self.viewport().width() - sum(self._least), 0) // len(RESOLUTIONS)
        for column, width in enumerate(self._least):
            is_resolution = column >= len(self._least) - len(RESOLUTIONS)
            self.setColumnWidth(column, width + spare * is_resolution)


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        entry = index.model().entry(index.row(), index.column())
        ink = option.palette.color(QPalette.Text)
        painter.save()
        tint = faded(ALERT_COLOR, 0.25 * entry.wrong)
        draw_ground(painter, option, option.rect.adjusted(1, 0, -1, 0), tint)
        painter.setFont(option.font)
        draw = _draw_chips if entry.chips else _draw_texts
        draw(painter, QRectF(option.rect).adjusted(PAD, 0, -PAD, -1), entry, ink)
        painter.restore()


def _draw_texts(painter: QPainter, box: QRectF, entry: Entry, ink: QColor) -> None:
    metrics = painter.fontMetrics()
    em = metrics.height()
    if entry.dot is not None:
        centre, radius = QPointF(box.x() + 0.33 * em, box.center().y()), 0.33 * em
        painter.setPen(Qt.NoPen)
        painter.setBrush(entry.dot)
        painter.drawEllipse(centre, radius, radius)
        box.setLeft(box.x() + _DOT_WIDTH * em)
    if entry.detail:
        painter.save()
        font = QFont(painter.font())
        font.setBold(entry.best)
        painter.setFont(font)
        painter.setPen(ink if entry.best else faded(ink, 0.72))
        painter.drawText(box, Qt.AlignRight | Qt.AlignVCenter, entry.detail)
        painter.restore()
        # Numbers line up in a column, whatever the width of their details.
        least = _DETAIL_WIDTH * em if entry.is_number else 0
        box.setRight(box.right() - max(metrics.horizontalAdvance(entry.detail) + 3, least))
    painter.setPen(ink)
    if entry.is_number:
        painter.drawText(box, Qt.AlignRight | Qt.AlignVCenter | Qt.TextDontClip, entry.text)
    else:
        text = metrics.elidedText(entry.text, Qt.ElideMiddle, round(box.width()))
        painter.drawText(box, Qt.AlignLeft | Qt.AlignVCenter | Qt.TextSingleLine, text)


def _draw_chips(painter: QPainter, box: QRectF, entry: Entry, ink: QColor) -> None:
    """As many as fit, and the count of the rest."""
    metrics = painter.fontMetrics()
    em = metrics.height()
    for index, (text, color) in enumerate(entry.chips):
        left, width = len(entry.chips) - index, max(metrics.horizontalAdvance(text) + 4, 1.1 * em)
        reserve = metrics.horizontalAdvance(f"+{left - 1}") if left > 1 else 0
        if width + reserve > box.width():
            painter.setPen(ink)
            painter.drawText(box, Qt.AlignLeft | Qt.AlignVCenter | Qt.TextDontClip, f"+{left}")
            return
        chip = QRectF(box.x(), box.center().y() - 0.58 * em, width, 1.16 * em)
        painter.setPen(Qt.NoPen)
        painter.setBrush(color)
        painter.drawRoundedRect(chip, 3, 3)
        painter.setPen(ink_on(color))
        painter.drawText(chip, Qt.AlignCenter, text)
        box.setLeft(chip.right() + 2)


def ink_on(color: QColor) -> QColor:
    """Black or white, whichever reads better on this colour."""
    return max(QColor(Qt.black), QColor(Qt.white), key=lambda ink: contrast(ink, color))
