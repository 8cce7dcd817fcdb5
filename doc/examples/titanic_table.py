"""Learn who survived the Titanic, and open the rules in the Rule Table."""

from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owruletable import OWRuleTable

app = QApplication.instance() or QApplication([])

data = Table("titanic")
model = CN2EVCUnorderedLearner()(data)
print(model)

table = OWRuleTable()
table.set_model(model)
table.set_data(data)
table.handleNewSignals()
table.show()

if __name__ == "__main__":
    app.exec()
