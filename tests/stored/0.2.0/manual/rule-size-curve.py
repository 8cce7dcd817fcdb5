from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner, size_curve

curve = size_curve(CN2EVCUnorderedLearner(), Table("heart_disease"), folds=5)
print(curve.suggested_size, curve.best_size)
