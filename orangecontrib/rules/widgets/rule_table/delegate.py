"""Drawing and measuring the Rule Table's cells."""

import math

from AnyQt.QtCore import QModelIndex, QPointF, QRect, QRectF, Qt
from AnyQt.QtGui import (
    QColor,
    QFontMetrics,
    QPainter,
    QPalette,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from AnyQt.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem
from Orange.data import DiscreteVariable

from ..common.text import qt_length
from .cells import Column, Look
from .sheet import RuleSheet

#: Unlike the colours of the first three classes, and clear on light and on dark.
ALERT_COLOR = QColor("#f0a000")
PAD = 6
#: In heights of the font.
_BAR = 2.2
_UNBREAKABLE = str.maketrans({" ": "\N{NO-BREAK SPACE}", "-": "-\N{WORD JOINER}"})
_RIGHT = Qt.AlignRight | Qt.AlignVCenter


def faded(color: QColor, opacity: float) -> QColor:
    color = QColor(color)
    color.setAlphaF(opacity)
    return color


def draw_ground(painter: QPainter, option: QStyleOptionViewItem, area: QRect, tint: QColor) -> None:
    """A cell's background and lower edge. `area` gets `tint`, unless the cell is selected."""
    painter.fillRect(option.rect, option.palette.base())
    if option.state & QStyle.State_Selected:
        # A tint, because the class colours would be lost on a solid highlight.
        area, tint = (
            option.rect,
            faded(option.palette.color(QPalette.Active, QPalette.Highlight), 0.3),
        )
    painter.fillRect(area, tint)
    painter.setPen(faded(option.palette.color(QPalette.Text), 0.12))
    painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
    painter.setRenderHint(QPainter.Antialiasing)


class RuleDelegate(QStyledItemDelegate):
    """Sizes are in `em`, the height of the view's font, so that they grow with it."""

    @property
    def metrics(self) -> QFontMetrics:
        return self.parent().fontMetrics()

    @property
    def em(self) -> int:
        return self.metrics.height()

    def column_width(self, column: Column, header: QFontMetrics) -> int:
        """For the conditions, the least width."""
        text = self.widest([cell.marked for cell in column.cells])
        if column.look is Look.CONDITIONS:
            content = min(text + self.em, 10 * self.em)
        elif column.look is Look.CLASS:
            content = min(text + 2, 9 * self.em) + self.em
        elif column.look is Look.DISTRIBUTION:
            content = 5 * self.em if text > 9 * self.em else max(text, 5 * self.em)
        elif column.look in (Look.WEIGHT, Look.SHARE):
            content = text + round((_BAR + 0.3) * self.em)
        else:
            content = max(text, self.widest([*map(column.detail_of, column.cells)]))
        # Beside its title, a header needs room for the arrow that shows the sorting.
        title = header.size(0, column.title).width() + self.em // 3
        return max(content, title) + 2 * PAD

    def row_heights(self, sheet: RuleSheet, lines: list[int], widths: list[int]) -> list[int]:
        stacked = any(c.detail_title or c.look is Look.DISTRIBUTION for c in sheet.columns)
        heights = [
            max(
                self.cell_height(column, line, w - 2 * PAD)
                for column, w in zip(sheet.columns, widths)
            )
            for line in lines
        ]
        return [math.ceil(max(height, 2 * self.em * stacked) + self.em / 3) for height in heights]

    def cell_height(self, column: Column, line: int, width: int) -> float:
        if column.look in (Look.CONDITIONS, Look.CLASS):
            return self._wrapped(column, line, width).boundingRect().height()
        return self.em

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        sheet, line = index.model().sheet, index.model().lines[index.row()]
        column, ink = sheet.columns[index.column()], option.palette.color(QPalette.Text)
        painter.save()
        draw_ground(painter, option, option.rect, faded(ink, 0.06 * (line == sheet.last)))
        painter.setPen(ink)
        box = QRectF(option.rect).adjusted(PAD, 0, -PAD, -1)
        if column[line].moved:
            painter.fillRect(option.rect.adjusted(1, 1, -1, -2), faded(ALERT_COLOR, 0.35))
        if column[line].text:
            painter.setFont(self.parent().font())
            self.draw_cell(painter, box, sheet, column, line)
        painter.restore()

    def draw_cell(
        self, painter: QPainter, box: QRectF, sheet: RuleSheet, column: Column, line: int
    ) -> None:
        draw = {
            Look.NUMBER: self._draw_number,
            Look.CONDITIONS: self._draw_wrapped,
            Look.CLASS: self._draw_class,
            Look.WEIGHT: self._draw_bar,
            Look.SHARE: self._draw_bar,
            Look.DISTRIBUTION: self._draw_distribution,
        }[column.look]
        draw(painter, box, sheet, column, line)

    def _draw_number(
        self, painter: QPainter, box: QRectF, sheet: RuleSheet, column: Column, line: int
    ) -> None:
        cell = column[line]
        shift = self.em / 2 if cell.detail else 0
        painter.drawText(box.translated(0, -shift), _RIGHT, cell.marked)
        painter.setPen(faded(painter.pen().color(), 0.72))
        painter.drawText(box.translated(0, shift), _RIGHT, column.detail_of(cell))

    def _draw_wrapped(
        self, painter: QPainter, box: QRectF, sheet: RuleSheet, column: Column, line: int
    ) -> None:
        layout = self._wrapped(column, line, box.width())
        layout.draw(
            painter, QPointF(box.x(), box.center().y() - layout.boundingRect().height() / 2)
        )

    def _draw_class(
        self, painter: QPainter, box: QRectF, sheet: RuleSheet, column: Column, line: int
    ) -> None:
        self._draw_wrapped(painter, box, sheet, column, line)
        radius = 0.33 * self.em
        painter.setPen(Qt.NoPen)
        painter.setBrush(line_color(sheet, line))
        painter.drawEllipse(QPointF(box.x() + radius, box.center().y()), radius, radius)

    def _draw_bar(
        self, painter: QPainter, box: QRectF, sheet: RuleSheet, column: Column, line: int
    ) -> None:
        room, value, full = _BAR * self.em, float(column[line].key), 1.0
        painter.drawText(box.adjusted(0, 0, -room - 0.3 * self.em, 0), _RIGHT, column[line].text)
        bar = QRectF(box.right() - room, box.center().y() - 0.3 * self.em, room, 0.6 * self.em)
        if column.look is Look.SHARE:
            painter.fillRect(bar, faded(painter.pen().color(), 0.12))
        else:
            full = max(float(cell.key) for cell in column.cells)
        # A negative weight, which naive Bayes can give, speaks against the class: it gets no bar.
        if value > 0:
            bar.setWidth(room * value / full)
            painter.fillRect(bar, line_color(sheet, line))

    def _draw_distribution(
        self, painter: QPainter, box: QRectF, sheet: RuleSheet, column: Column, line: int
    ) -> None:
        rule, text = sheet.lines[line], column[line].text
        bar = QRectF(box.x(), box.center().y() - 0.3 * self.em, 0, 0.6 * self.em)
        # The counts of many classes do not fit; the tooltip has them.
        if self.widest([max((cell.text for cell in column.cells), key=len)]) <= box.width():
            bar.translate(0, 0.55 * self.em)
            painter.setPen(faded(painter.pen().color(), 0.72))
            painter.drawText(
                QRectF(box.x(), bar.y() - self.em, box.width(), self.em), Qt.AlignCenter, text
            )
        for target, count in enumerate(rule.distribution):
            if count:
                bar.setWidth(box.width() * count / rule.coverage)
                painter.fillRect(bar, class_color(sheet.class_var, target))
                bar.moveLeft(bar.right())

    def _wrapped(self, column: Column, line: int, width: float) -> QTextLayout:
        """Lines break between conditions, and inside one only if it is too long for a line."""
        indent = self.em if column.look is Look.CLASS else 0
        cell, text, joints = column[line], "", []
        for part in cell.parts:
            if part.startswith("AND "):
                joints.append(self._joint(text))
            fits = self.metrics.horizontalAdvance(part) < width
            text += f"{part.translate(_UNBREAKABLE) if fits else part} "
        layout = QTextLayout(text or cell.text, self.parent().font())
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setFormats(joints)
        layout.beginLayout()
        top = 0.0
        while (text_line := layout.createLine()).isValid():
            text_line.setLineWidth(width - indent)
            text_line.setPosition(QPointF(indent, top))
            top += text_line.height()
        layout.endLayout()
        return layout

    def _joint(self, before: str) -> QTextLayout.FormatRange:
        """Fades the AND that follows this text, so that the conditions stand out."""
        joint = QTextLayout.FormatRange()
        joint.start, joint.length = qt_length(before), len("AND")
        style = QTextCharFormat()
        style.setForeground(faded(self.parent().palette().color(QPalette.Text), 0.6))
        joint.format = style
        return joint

    def widest(self, texts: list[str]) -> int:
        return max(map(self.metrics.horizontalAdvance, texts), default=0)


def line_color(sheet: RuleSheet, line: int) -> QColor:
    return class_color(sheet.class_var, sheet.lines[line].target)


def class_color(class_var: DiscreteVariable, index: int) -> QColor:
    return QColor(*map(int, class_var.colors[index]))
