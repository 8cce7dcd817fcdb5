"""Lesson 1: two rules on nine mushrooms overlap, leave a gap and disagree."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner, rule_conflicts

RULES = """
Odour = pungent and habitat = urban -> Class = poisonous
Bruises = yes -> Class = edible
"""

data = Table("mushrooms9")
model = GivenRulesLearner(RULES, resolution="first-match")(data)
conflicts = rule_conflicts(model, data)
print(model, conflicts, sep="\n\n")

# The picture: a line per mushroom, a column per rule and per resolution.
COLORS, GAP, CONFLICT = ["#1f7fc0", "#d43a26"], "#ebebeb", "#fdebc4"
names, n_rules = data.domain.class_var.values, len(conflicts.rules)
figure = Figure(figsize=(11, 4.8), layout="constrained")
axes = figure.subplots()
for row, truth in enumerate(data.Y.astype(int)):
    axes.text(0, row, names[truth], color=COLORS[truth], ha="center", va="center", weight="bold")
    for index in np.flatnonzero(conflicts.covered[:, row]):
        axes.plot(1 + index, row, "o", color=COLORS[conflicts.rules[index].target], markersize=14)
    for column, (resolution, classes) in enumerate(conflicts.predictions.items(), 1 + n_rules):
        said = classes[row]
        sure = conflicts.probabilities[resolution][row, said]
        text = f"{names[said]} {sure:.0%}" + " ✗" * int(said != truth)
        axes.text(column, row, text, color=COLORS[said], ha="center", va="center")
    for group, label, color in ("none", "gap", GAP), ("conflict", "conflict", CONFLICT):
        if conflicts.groups[group][row]:
            axes.axhspan(row - 0.46, row + 0.46, color=color, zorder=0)
            axes.text(n_rules + 4.55, row, label, va="center", weight="bold")
titles = [f"{r.premise}\n→ {r.class_name}".replace(" AND", "\nAND") for r in conflicts.rules]
axes.set_xticks(range(n_rules + 5), ["true class", *titles, *conflicts.predictions])
axes.set_yticks(range(len(data)), range(1, len(data) + 1))
axes.set(xlim=(-0.5, n_rules + 5.1), ylim=(len(data) - 0.5, -0.5), ylabel="mushroom")
axes.tick_params(length=0, labeltop=True, labelbottom=False)
axes.spines[["left", "right", "bottom"]].set_visible(False)

if __name__ == "__main__":
    picture = Path(__file__).with_suffix(".png")
    figure.savefig(picture)
    print(f"\nThe picture is in {picture}")
