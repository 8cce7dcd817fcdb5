from Orange.data import Table
from orangecontrib.rules import GivenRulesLearner

text = """
# The textbook's two rules
IF Odour = pungent
   AND habitat = urban
   THEN Class = poisonous
bruises = yes -> edible
"""
print(GivenRulesLearner(text, resolution="first-match")(Table("mushrooms9")))

from Orange.data import Table
from Orange.preprocess import Normalize
from orangecontrib.rules import CN2EVCUnorderedLearner, LineCounter, read_rules, restated

iris = Table("iris")
model = CN2EVCUnorderedLearner(preprocessors=[Normalize()])(iris)
text = "\n".join(map(str, restated(model, iris)))  # in centimetres again

rules = read_rules(text, iris.domain)  # parsed, but not counted
for line, counts in LineCounter(iris).count(text).lines:  # as in the editor
    if counts:
        print(counts.covered, counts.accuracy, counts.base_rate, counts.lift, line.rule)
