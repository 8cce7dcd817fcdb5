from Orange.classification import TreeLearner
from Orange.data import Table
from orangecontrib.rules import ExtractedRulesLearner, GivenRulesLearner, SequentialCoveringLearner

iris, mushrooms = Table("iris"), Table("mushrooms9")

model = SequentialCoveringLearner(direction="specific-to-general")(mushrooms)
for step in model.steps:
    for move in step.moves:
        print(move.action, move.condition, move.rule.distribution, move.measure)
    print(step.rule, step.outcome)
covered, removed, remaining = model.steps[0].rows(mushrooms)

text = """
Odour = pungent and habitat = urban -> Class = poisonous
Bruises = yes -> Class = edible
"""
model = GivenRulesLearner(text, resolution="vote", class_weights={"poisonous": 2})(mushrooms)
print([rule.coverage for rule in model.rules])  # [2.0, 8.0]

tree = TreeLearner()
model = ExtractedRulesLearner(tree, simplify=False, resolution="first-match")(iris)
assert (model(iris) == tree(iris)(iris)).all()
print(ExtractedRulesLearner(tree)(iris))  # simplified, in a log-linear sum
