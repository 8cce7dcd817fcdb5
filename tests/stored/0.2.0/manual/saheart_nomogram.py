"""Learn rules for coronary heart disease, print their nomogram, and open it."""

from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner, reasons, save_nomogram
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram

data = Table("saheart")
model = CN2EVCUnorderedLearner()(data)
print(model)
print("\nWhat raises the first patient's risk:", *reasons(model, data[0], "1")[0], sep="\n  ")

application = QApplication.instance() or QApplication([])
save_nomogram(model, "saheart-nomogram.pdf", blank=True, by_column=True, greyscale=True)
print("\nA blank nomogram for print is in saheart-nomogram.pdf.")

widget = OWRuleNomogram()
widget.set_model(model)
widget.set_data(data)
widget.handleNewSignals()
widget.show()
application.exec()
