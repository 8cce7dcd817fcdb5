from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner

model = CN2EVCUnorderedLearner(refine=False)(Table("titanic"))
print(model)
