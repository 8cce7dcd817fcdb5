from Orange.data import Table
from orangecontrib.rules import GivenRulesLearner, rule_conflicts

data = Table("mushrooms9")
text = """Odour = pungent and habitat = urban -> Class = poisonous
          Bruises = yes -> Class = edible"""
conflicts = rule_conflicts(GivenRulesLearner(text)(data), data)
print(conflicts)
print(data[conflicts.groups["conflict"]])
