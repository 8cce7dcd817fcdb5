"""What the tests of Rule Nomogram do to it, and read from it."""

from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from pytest import approx
from scipy.special import softmax

from orangecontrib.rules.widgets.nomogram.parts.totals import ClassTotals
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram
from tests.nomogram_models import clinic, patients


class NomogramUser:
    """Mix it into a WidgetTest."""

    def setUp(self):
        self.model = clinic()
        self.data = patients(self.model)
        self.open()

    def tearDown(self):
        self.widget.hide()
        super().tearDown()

    def open(self, **settings):
        self.widget = self.create_widget(OWRuleNomogram, stored_settings=settings)
        self.view = self.widget.view
        self.widget.resize(1100, 700)
        self.widget.show()

    def send(self, model, data=None):
        inputs = self.widget.Inputs
        self.send_signals([(inputs.model, model), (inputs.data, data)], widget=self.widget)
        for _ in range(4):  # the controls take their width, and the drawing follows
            QApplication.processEvents()

    def output(self):
        return self.get_output(self.widget.Outputs.contributions, widget=self.widget)

    @property
    def case(self):
        return self.view.chart.case

    @property
    def words(self):
        return " ".join(p.text for p in self.view.readout.parts[0].paragraphs)

    @property
    def totals(self):
        return self.view.totals.parts[0]

    def line(self, index):
        return next(line for line in self.view.rule_lines if line.index == index)

    def point(self, index, x=None):
        line = self.line(index)
        place = line.marker if x is None else QPointF(x, line.marker.y())
        return self.view.rules.mapFromScene(line.mapToScene(place))

    def click(self, index, x=None, button=Qt.LeftButton):
        QTest.mouseClick(self.view.rules.viewport(), button, pos=self.point(index, x))

    def type_value(self, name, text):
        edit = self.widget.panel.fields[name].edit
        edit.selectAll()
        QTest.keyClick(edit, Qt.Key_Delete)
        QTest.keyClicks(edit, text)
        QTest.keyClick(edit, Qt.Key_Return)

    def next_row(self):
        QTest.mouseClick(self.widget.next_button, Qt.LeftButton)

    def drawn_probabilities(self):
        """From nothing but the markers' places on the axis, and the starting values."""
        chart = self.view.chart
        scores, target = chart.scale.model.intercepts.copy(), chart.scale.target
        for line in self.view.rule_lines:
            axis, rule = line.frame.rule_axis, chart.scale.model.rules[line.index]
            reach = (line.marker.x() - axis.x(0)) / (axis.x(1) - axis.x(0))
            scores[rule.target] += reach if rule.target == target else -reach
        if len(scores) == 2:
            assert self.totals.total == approx(scores[target] - scores[1 - target])
        else:
            assert isinstance(self.totals, ClassTotals)
        return softmax(scores)
