"""Learn rules for coronary heart disease, and open them in the nomogram."""

from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram

data = Table("saheart")
model = CN2EVCUnorderedLearner()(data)
print(model)

application = QApplication.instance() or QApplication([])
widget = OWRuleNomogram()
widget.set_model(model)
widget.set_data(data)
widget.handleNewSignals()
widget.show()
application.exec()
