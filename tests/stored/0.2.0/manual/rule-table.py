from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner, rule_drift

data = Table("heart_disease")
model = CN2EVCUnorderedLearner()(data[::2])
print(rule_drift(model, data[1::2]))

from orangecontrib.rules import rule_features

features = rule_features(model, data)
