from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner, rule_stability

data = Table("saheart")
stability = rule_stability(CN2EVCUnorderedLearner(), data, refits=50)
print(stability)
low, high = stability.spread(data[:3])
