"""The text area of the Rule Editor."""

from collections import defaultdict, deque
from collections.abc import Iterator

from AnyQt.QtCore import QEvent, QMimeData, QRectF, Qt, Signal
from AnyQt.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QTextCharFormat, QTextCursor
from AnyQt.QtWidgets import QPlainTextEdit, QTextEdit, QToolTip, QWidget

from ...model import FirstMatch, RuleModel
from ...model.display import fixed, row_count
from ...model.line_counts import Counts, TextCounts
from ...model.markup import paragraphs
from ...model.outcomes import Amounts, Outcome, Survival
from ...model.reading.lines import Line, check_text, split_lines
from ...model.reading.parser import SKIPPED_ELSE
from ..kit.drawing import qt_length
from .completer import RuleCompleter
from .highlighter import Colors, RuleHighlighter
from .margins import Margins, Row, margin_columns, paint_guide

_MOST_UNDERLINES = 200


class RuleTextArea(QPlainTextEdit):
    """Rule text with line numbers on its left, and counts or errors on its right."""

    #: The text has changed. Qt's textChanged also comes for a change of colours.
    edited = Signal(str)
    #: Why a text was not pasted.
    refused = Signal(str)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._text = text
        #: Shown while there is no text.
        self.hint = ""
        self._lines: list[tuple[Line, Counts | None]] = []
        self._by_text: dict[str, tuple[Line, Counts | None]] = {}
        self._last_lines: set[int] = set()
        self._model: RuleModel | None = None
        self._outcome: Outcome | None = None
        self._weights: dict[int, str] = {}
        self.completer = RuleCompleter(self)
        self._highlighter = RuleHighlighter(self)
        self._restyle()
        self.setTabChangesFocus(True)
        self.textChanged.connect(self._text_changed)
        self.blockCountChanged.connect(self._fit_margins)
        self.updateRequest.connect(lambda *_: QWidget.update(self))
        self._fit_margins()

    @property
    def remarks(self) -> list[str]:
        """What is skipped in the rules, each kind once."""
        return list(dict.fromkeys(r for x, _ in self._lines if x.rule for r in self._skipped(x)))

    def set_font_size(self, points: int) -> None:
        font = self.font()
        font.setPointSize(points)
        self.setFont(font)
        self._fit_margins()

    def set_outcome(self, outcome: Outcome | None) -> None:
        """That of the data on which the lines are counted."""
        self._outcome = outcome
        self._fit_margins()

    def put(self, text: str, replace: bool) -> None:
        """In the place of the text or below it, as one step that can be undone."""
        cursor, text = self.textCursor(), "\n".join(split_lines(text))
        if replace:
            cursor.select(QTextCursor.Document)
        else:
            cursor.movePosition(QTextCursor.End)
        cursor.insertText(text if replace else f"\n{text}")
        if replace:  # the first rules matter most, so they are the ones in view
            cursor.movePosition(QTextCursor.Start)
        self.setTextCursor(cursor)

    def show_counts(self, counts: TextCounts | None) -> None:
        self._lines = counts.lines if counts else []
        self._by_text = {_first_line(entry[0]): entry for entry in self._lines}
        self._last_lines = {x.number + x.text.count("\n") for x, _ in self._lines if x.rule}
        self._underline_errors()
        self.viewport().update()
        self.show_model(self._model)

    def show_model(self, model: RuleModel | None) -> None:
        """Each line gets its rule's weight; a rule typed twice has two."""
        self._model = model
        # By text, since behind a preprocessor the model's rules are in other units than the lines.
        weights: dict[str, deque[str]] = defaultdict(deque)
        if model is not None:
            for place, (rule, text) in enumerate(zip(model.rules, model.typed_lines)):
                weight = model.outcome.spell_weight(rule.weight)
                weights[text].append(str(place + 1) if self._is_ordered() else weight)
        self._weights = {}
        for line, _ in self._lines:
            if weights[line.text]:
                self._weights[line.number] = weights[line.text].popleft()
            elif model and model.default_rule and line.rule and not line.rule.conditions:
                self._weights[line.number] = "default"
        QWidget.update(self)

    def rows(self) -> Iterator[Row]:
        """The lines in view. Until new counts come, a line that has moved keeps its old ones."""
        block, view = self.firstVisibleBlock(), self.viewport().geometry()
        while block.isValid():
            box = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if box.top() > view.height():
                return
            index, text = block.blockNumber(), block.text().replace("\u00a0", " ")
            in_place = index < len(self._lines) and _first_line(self._lines[index][0]) == text
            line, counts = self._lines[index] if in_place else self._by_text.get(text, (None, None))
            weight = self._weights.get(line.number, "") if line else ""
            height = block.layout().boundingRect().height()
            ends_rule = line is not None and line.number in self._last_lines
            top, skipped = view.top() + box.top(), self._skipped(line)
            yield Row(index + 1, top, height, line, counts, weight, ends_rule, skipped)
            block = block.next()

    def event(self, event: QEvent) -> bool:
        # The margins are part of the frame, whose events do not reach paintEvent.
        handled = super().event(event)
        if event.type() == QEvent.Paint:
            self._paint_margins()
        elif event.type() == QEvent.PaletteChange:
            self._restyle()
        elif event.type() == QEvent.ToolTip:
            QToolTip.showText(event.globalPos(), self.tooltip_at(event.pos().y()), self)
            event.accept()
            return True
        return handled

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        view, colors = self.viewport(), Colors(self.palette())
        with QPainter(view) as painter:
            if not self._text:  # Qt's own placeholder is black on some dark palettes
                painter.setPen(colors.muted)
                painter.drawText(view.rect().adjusted(6, 4, 0, 0), Qt.TextWordWrap, self.hint)
            painter.translate(0, -view.y())
            for row in self.rows():
                paint_guide(painter, row, view.width(), colors)

    def tooltip_at(self, y: float) -> str:
        for row in self.rows():
            if row.line and row.top <= y < row.top + row.height:
                if row.line.error:
                    return paragraphs(row.line.error.reason)
                if row.line.rule and row.counts:
                    words = _in_words(row.counts, self._outcome)
                    return paragraphs(str(row.line.rule), words, *row.skipped)
        return ""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.completer.takes(event):
            event.ignore()
        elif event.key() == Qt.Key_Space and event.modifiers() & (
            Qt.ControlModifier | Qt.MetaModifier
        ):
            self.completer.offer(asked=True)
        elif event.matches(QKeySequence.InsertLineSeparator):  # would hide two lines in one block
            self.insertPlainText("\n")
        else:
            super().keyPressEvent(event)
            typed = event.text() and event.text().isprintable()
            if typed or self.completer.popup().isVisible():
                self.completer.offer()

    def focusNextPrevChild(self, forward: bool) -> bool:
        # Tab gets here before keyPressEvent, and belongs to the list while that is open.
        return not self.completer.popup().isVisible() and super().focusNextPrevChild(forward)

    def insertFromMimeData(self, source: QMimeData) -> None:
        try:
            check_text(source.text())
        except ValueError as error:
            self.refused.emit(str(error))
        else:
            self.insertPlainText("\n".join(split_lines(source.text())))
            self.ensureCursorVisible()

    def _text_changed(self) -> None:
        text = self.toPlainText()
        if text != self._text:
            self._text = text
            self.edited.emit(text)

    def _is_ordered(self) -> bool:
        return self._model is not None and isinstance(self._model.resolution, FirstMatch)

    def _skipped(self, line: Line | None) -> tuple[str, ...]:
        reasons = line.skipped if line else ()
        return tuple(r for r in reasons if not (r == SKIPPED_ELSE and self._is_ordered()))

    def _restyle(self) -> None:
        self._highlighter.set_colors(Colors(self.palette()))
        self._underline_errors()

    def _fit_margins(self) -> None:
        metrics = self.fontMetrics()
        digit = metrics.horizontalAdvance("0")
        left = digit * (max(len(str(self.blockCount())), 2) + 1.2)
        right = digit * (sum(margin_columns(self._outcome).values()) + 1)
        self.setViewportMargins(round(left), round(1.5 * metrics.height()), round(right), 0)
        self.setMinimumWidth(round(left + right + 8 * digit))

    def _paint_margins(self) -> None:
        frame = QRectF(self.contentsRect())
        with QPainter(self) as painter:
            painter.fillRect(frame, self.palette().base())
            margins = Margins(
                painter,
                frame,
                QRectF(self.viewport().geometry()),
                Colors(self.palette()),
                self._outcome,
            )
            margins.paint(self.rows(), self.remarks, self._is_ordered())

    def _underline_errors(self) -> None:
        style = QTextCharFormat()
        style.setUnderlineStyle(QTextCharFormat.WaveUnderline)
        style.setUnderlineColor(Colors(self.palette()).error)
        style.setForeground(style.underlineColor())
        selections = []
        for line, error in [(x, x.error) for x, _ in self._lines if x.error][:_MOST_UNDERLINES]:
            block = self.document().findBlockByNumber(line.number - 1)
            selection = QTextEdit.ExtraSelection()
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + qt_length(line.text[: error.start]))
            end = block.position() + qt_length(line.text[: error.end])
            cursor.setPosition(end, QTextCursor.KeepAnchor)
            selection.cursor, selection.format = cursor, style
            selections.append(selection)
        self.setExtraSelections(selections)


def _first_line(line: Line) -> str:
    return line.text.partition("\n")[0]


def _in_words(counts: Counts, outcome: Outcome | None) -> str:
    if isinstance(outcome, Survival):
        return (
            f"The Kaplan–Meier risk {outcome.by_horizon} is {outcome.spell(counts.mean)} in its "
            f"{row_count(counts.covered)} rows, and {outcome.spell(counts.base_rate)} in all rows."
        )
    if isinstance(outcome, Amounts):
        return (
            f"The mean of its {row_count(counts.covered)} rows is {outcome.spell(counts.mean)}, "
            f"and that of all rows is {outcome.spell(counts.base_rate)}."
        )
    return (
        f"Right on {row_count(counts.right)} of {row_count(counts.covered)} rows. "
        f"Its class has {fixed(counts.base_rate, 3)} of all rows, "
        f"so the lift is {fixed(counts.lift)}."
    )
