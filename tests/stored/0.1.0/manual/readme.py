from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner

data = Table("titanic")
model = CN2EVCUnorderedLearner(max_rules=4)(data)
print(model)
