"""Learn who survived the Titanic, and add up the rules for one passenger."""

import sys

from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner

sys.stdout.reconfigure(encoding="utf-8")  # rules hold ≠ and ≤, which a Windows pipe lacks

data = Table("titanic")
model = CN2EVCUnorderedLearner()(data)
print(model)

passenger = Table.from_list(data.domain, [["second", "adult", "female", "?"]])
print("\nAn adult woman in the second class meets:")
for rule, added in zip(model.rules, model.contributions(passenger)[0]):
    if added:
        print(f"  {added:+.2f} for {rule.class_name:3}  {rule.premise}")
print(f"Her probability of surviving is {model(passenger, model.Probs)[0, 1]:.2f}.")
