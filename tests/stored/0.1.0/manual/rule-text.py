from Orange.data import Table
from orangecontrib.rules import GivenRulesLearner

text = """
# The textbook's two rules
Odour = pungent and habitat = urban -> Class = poisonous
IF Bruises = yes THEN Class = edible
"""
print(GivenRulesLearner(text, resolution="first-match")(Table("mushrooms9")))

from Orange.data import Table
from Orange.preprocess import Normalize
from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.model.line_counts import LineCounter
from orangecontrib.rules.model.reading import read_rules  # load_text(path) reads a file
from orangecontrib.rules.model.restating import restated

iris = Table("iris")
model = CN2EVCUnorderedLearner(preprocessors=[Normalize()])(iris)
text = "\n".join(map(str, restated(model, iris)))  # in centimetres again

rules = read_rules(text, iris.domain)  # parsed, but not counted
for line, counts in LineCounter(iris).count(text).lines:  # as in the editor
    print(counts.covered, counts.accuracy, line.rule)
