"""The view that steps through sequential covering, move by move."""

from collections.abc import Sequence

from AnyQt.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from AnyQt.QtGui import QIcon, QKeyEvent, QMouseEvent, QPainter, QPixmap, QResizeEvent
from AnyQt.QtWidgets import (
    QGraphicsView,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from ...learners.sequential.steps import Step
from ..kit.colors import class_colors
from .picture import CoveringPicture


class PictureView(QGraphicsView):
    """Scales the picture to the window, so that a projector shows it large."""

    rung_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.picture = CoveringPicture(self)
        self.setScene(self.picture)
        self.setRenderHints(QPainter.Antialiasing | QPainter.TextAntialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setAlignment(Qt.AlignHCenter | Qt.AlignTop)

    def fit(self) -> None:
        self.fitInView(self.picture.sceneRect(), Qt.KeepAspectRatio)

    def sizeHint(self) -> QSize:
        return QSize(860, 560)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the keys step, rather than scroll

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.pos())
        for move, box in self.picture.rungs.items():
            if box.contains(point):
                self.rung_clicked.emit(move)
                break


class CoveringStepper(QWidget):
    """The picture, buttons to step, and the list of the rules."""

    #: The user went to another move.
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.steps: Sequence[Step] = ()
        self.step_index = self.move_index = 0
        self._measure = self._message = ""

        self.view = PictureView()
        self.view.rung_clicked.connect(lambda move: self._go(self.step_index, move))
        self.rule_list = QListWidget(wordWrap=True, textElideMode=Qt.ElideNone, spacing=1)
        self.rule_list.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.rule_list.currentRowChanged.connect(lambda row: self._go(row, -1))
        self.position_label = QLabel(alignment=Qt.AlignCenter)
        self.first_button = self._button("Start", "The first move (Home)", Qt.Key_Home)
        self.back_button = self._button("◀ Back", "The move before (←)", Qt.Key_Left)
        self.next_button = self._button("Next ▶", "The next move (→)", Qt.Key_Right)
        self.last_button = self._button("End", "The default rule (End)", Qt.Key_End)

        bar = QHBoxLayout()
        for control in self.first_button, self.back_button, self.next_button, self.last_button:
            bar.addWidget(control)
        bar.insertWidget(2, self.position_label, 1)
        splitter = QSplitter(Qt.Vertical)
        for stretch, part in (1, self.view), (0, self.rule_list):
            splitter.addWidget(part)
            splitter.setStretchFactor(splitter.indexOf(part), stretch)
        splitter.setSizes([560, 120])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(bar)
        layout.addWidget(splitter)

    def show_message(self, message: str) -> None:
        self.steps, self._message = (), message
        self._list_rules()
        self._draw()

    def show_steps(self, steps: Sequence[Step], measure: str, step: int, move: int) -> None:
        """A step or move that does not exist gives the last."""
        self.steps, self._measure = steps, measure
        self._list_rules()
        self._set_position(step, move)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._press(event.key()):
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange:
            self._draw()

    def _button(self, text: str, tip: str, key: Qt.Key) -> QPushButton:
        # Without the focus, a button leaves the arrow keys to the picture.
        button = QPushButton(text, autoDefault=False, toolTip=tip, focusPolicy=Qt.NoFocus)
        button.clicked.connect(lambda: (self.view.setFocus(), self._press(key)))
        return button

    def _press(self, key: int) -> bool:
        positions = [(i, j) for i, step in enumerate(self.steps) for j in range(len(step.moves))]
        if not positions:
            return False
        now = positions.index((self.step_index, self.move_index))
        goals = {Qt.Key_Home: 0, Qt.Key_End: -1}
        goals |= dict.fromkeys([Qt.Key_Left, Qt.Key_PageUp], max(now - 1, 0))
        goals |= dict.fromkeys([Qt.Key_Right, Qt.Key_PageDown], min(now + 1, len(positions) - 1))
        if key in goals:
            self._go(*positions[goals[key]])
        return key in goals

    def _go(self, step: int, move: int) -> None:
        self._set_position(step, move)
        self.moved.emit()

    def _set_position(self, step: int, move: int) -> None:
        self.step_index = step if 0 <= step < len(self.steps) else len(self.steps) - 1
        n_moves = len(self.steps[self.step_index].moves)
        self.move_index = move if 0 <= move < n_moves else n_moves - 1
        with QSignalBlocker(self.rule_list):
            self.rule_list.setCurrentRow(self.step_index)
        self._draw()

    def _list_rules(self) -> None:
        with QSignalBlocker(self.rule_list):
            self.rule_list.clear()
        for number, step in enumerate(self.steps, start=1):
            rule, swatch = step.rule, QPixmap(12, 12)
            swatch.fill(class_colors(rule.domain.class_var)[rule.target])
            text = f"{'Default' if step.is_default else number}:  {rule}"
            self.rule_list.addItem(QListWidgetItem(QIcon(swatch), text))

    def _draw(self) -> None:
        picture, step, move = self.view.picture, self.step_index, self.move_index
        picture.wipe(self.palette())
        if self.steps:
            picture.draw_move(self.steps, step, move, self._measure)
            n_moves = len(self.steps[step].moves)
            where = f"Step {step + 1} of {len(self.steps)}, move {move + 1} of {n_moves}"
        else:
            picture.draw_message(self._message)
            where = ""
        self.view.fit()
        self.position_label.setText(where)
        for button in self.first_button, self.back_button:
            button.setEnabled(bool(self.steps) and (step, move) != (0, 0))
        for button in self.next_button, self.last_button:
            button.setEnabled(step < len(self.steps) - 1)
