"""A tour of the parameters on Titanic, with the method as it was published."""

import sys

from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner

sys.stdout.reconfigure(encoding="utf-8")  # rules hold ≠ and ≤, which a Windows pipe lacks

TOUR = {
    "The defaults": {},
    "Only rules with a very small p-value": {"rule_sig": 1e-12},
    "Only conditions that are significant within their rule": {"att_sig": 0.001},
    "Only rules that cover 200 passengers or more": {"min_coverage": 200},
    "One condition per rule": {"max_rule_complexity": 1},
    "A greedy search, which keeps one rule of each length": {"width": 1},
    "Only the rules that covering found, and none of their parts": {"add_sub_rules": False},
}

data = Table("titanic")
models = {}
for title, settings in TOUR.items():
    learner = CN2EVCUnorderedLearner(refine=False, **settings)
    models[title] = learner(data)
    print(f"{title}: {learner!r}\n{models[title]}\n")
