"""Lesson 2: rules from sequential covering and from a tree, as boxes on two columns of iris."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from Orange.classification import TreeLearner
from Orange.data import Domain, Table

from orangecontrib.rules import ExtractedRulesLearner, SequentialCoveringLearner

iris = Table("iris")
data = iris.transform(Domain(["petal length", "petal width"], "iris", source=iris.domain))

covering = SequentialCoveringLearner(direction="general-to-specific")(data)
for number, step in enumerate(covering.steps, 1):
    print(f"Step {number}, on {step.searched.sum():.0f} rows")
    for move in step.moves:
        print(f"  {move.rule}: {move.rule.accuracy:.0%} right of {move.rule.coverage:.0f}")

tree = TreeLearner(max_depth=3, min_samples_leaf=2, min_samples_split=5)
leaves = ExtractedRulesLearner(tree, simplify=False, resolution="first-match")(data)
simplified = ExtractedRulesLearner(tree, simplify=True, resolution="first-match")(data)
print("\nA rule per leaf:", leaves, "\nSimplified:", simplified, sep="\n")

# The picture: each condition is a side of a box.
COLORS = np.array(["#1f7fc0", "#d43a26", "#3a9c35"])
EDGES = {"petal length": (0.5, 7.5), "petal width": (-0.1, 2.7)}


def draw(axes, title, rules, removed=False):
    """The first rule is drawn last, so that it lies on top as it does under first match."""
    for rule in reversed(rules):
        sides = dict(EDGES)
        for condition in rule.conditions:
            low, high = sides[condition.variable.name]
            sides[condition.variable.name] = (
                low if condition.low is None else condition.low,
                high if condition.high is None else condition.high,
            )
        (left, right), (bottom, top) = sides.values()
        color, box = COLORS[rule.target], ((left, bottom), right - left, top - bottom)
        axes.add_patch(Rectangle(*box, facecolor=(color, 0.17), edgecolor=color, linewidth=1.5))
    axes.scatter(*data.X.T, 14, np.where(removed, "#c8c8c8", COLORS[data.Y.astype(int)]), zorder=2)
    axes.set(xlim=EDGES["petal length"], ylim=EDGES["petal width"])
    axes.set_title(title, fontsize=10)


figure = Figure(figsize=(11, 6.6), layout="constrained")
above, below = figure.subfigures(2)
above.suptitle("Sequential covering: grey flowers were removed by earlier steps", weight="bold")
panels = above.subplots(1, len(covering.steps), sharey=True, squeeze=False)[0]
for number, (axes, step) in enumerate(zip(panels, covering.steps), 1):
    title = f"{number}. {step.rule.premise}\n→ {step.rule.class_name}"
    draw(axes, title.replace("TRUE", "otherwise"), [step.rule], step.rows(data).removed)
below.suptitle("The finished rules", weight="bold")
first, second, third = below.subplots(1, 3, sharey=True)
draw(first, "Covering: boxes overlap, and leave a gap", covering.rules)
draw(second, "A tree's leaves: no overlap and no gap", leaves.rules)
draw(third, "The leaves, simplified: they overlap", simplified.rules)
for axes in panels[0], first:
    axes.set_ylabel("petal width")
second.set_xlabel("petal length")

if __name__ == "__main__":
    picture = Path(__file__).with_suffix(".png")
    figure.savefig(picture)
    print(f"\nThe picture is in {picture}")
