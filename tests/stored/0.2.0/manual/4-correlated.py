"""Lesson 4: naive Bayes counts correlated rules twice, and the log-linear sum does not."""

from itertools import permutations
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from Orange.classification import MajorityLearner
from Orange.data import Table
from Orange.evaluation import AUC, CrossValidation, LogLoss
from sklearn.model_selection import train_test_split

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    rule_conflicts,
)

SUMS = "naive-bayes", "log-linear"
men = Table("saheart")
# The split that Data Sampler makes in the workflow.
parts = train_test_split(np.arange(len(men)), test_size=324, stratify=men.Y, random_state=42)
held_out, data = (men[rows] for rows in parts)

# One rule, typed once, twice and three times.
RULE = "IF age > 50 THEN chd = 1\n"
man = data[data.get_column("age") > 50][:1]
repeated = {}
for name in SUMS:
    models = [GivenRulesLearner(RULE * times, name)(data) for times in (1, 2, 3)]
    repeated[name] = [model(man, model.Probs)[0, 1] for model in models]
    print(f"{name}: P(chd = 1) is", ", ".join(f"{p:.2f}" for p in repeated[name]))

# Learned rules are partly copies of each other.
published = CN2EVCUnorderedLearner(refine=False)
model = published(data)
conflicts = rule_conflicts(model, data, held_out)
print(f"\n{model}\n\n{conflicts}")


def reversal(pair):
    """Above 0 if the first rule has the lower corrected accuracy and yet the larger weight."""
    a, b = pair
    return (a.target == b.target) * max(b.quality - a.quality, 0) * (a.weight - b.weight)


heavier, better = max(permutations(model.rules, 2), key=reversal)
allies = model.coverage(data)[:, [rule.target == heavier.target for rule in model.rules]]
company = [allies[rule.covers(data)].sum(axis=1).mean() - 1 for rule in (heavier, better)]
for letter, rule, others in zip("AB", (heavier, better), company):
    print(f"\n{letter}: {rule}\n   corrected accuracy {rule.quality:.2f}, weight {rule.weight:.2f}")
    print(f"   On its rows, {others:.1f} other rules for its class fire on average.")

# Each fold learns its rules anew, and weighs the same rules both ways.
learners = [ExtractedRulesLearner(published, resolution=name) for name in SUMS]
results = CrossValidation(k=5)(men, [*learners, MajorityLearner()])
losses, aucs = LogLoss(results), AUC(results)
print()
for name, loss, auc in zip([*SUMS, "no rules"], losses, aucs):
    print(f"{name}: log loss {loss:.2f}, AUC {auc:.2f}")

# The picture: each rule's two weights, and how far each sum's probabilities can be trusted.
COLORS = "#f0a000", "#1f7fc0"
figure = Figure(figsize=(12, 6.8), layout="constrained")
left, right = figure.subplots(1, 2, width_ratios=(1, 1.1))
lines = np.arange(len(model.rules))
right.plot([0, 1], [0, 1], ":", color="gray")
for index, (name, color) in enumerate(zip(SUMS, COLORS)):
    left.barh(lines + 0.38 * (index - 0.5), conflicts.weights(name), 0.38, color=color, label=name)
    said = results.probabilities[index, :, 1]
    groups = np.array_split(np.argsort(said), 7)
    points = np.array([(said[rows].mean(), results.actual[rows].mean()) for rows in groups])
    right.plot(*points.T, "o-", color=color, label=f"{name}: log loss {losses[index]:.2f}")
labels = [f"{rule.premise} → {rule.class_name}".replace(" ", "\xa0") for rule in model.rules]
left.set_yticks(lines, [fill(text.replace("\xa0AND", " AND"), 44) for text in labels], size=10)
for letter, rule in zip("AB", (heavier, better)):
    line = model.rules.index(rule)
    left.axhspan(line - 0.5, line + 0.5, color="#ebebeb", zorder=0)
    end = max(conflicts.weights(name)[line] for name in SUMS)
    left.text(end, line, f"  {letter}: accuracy {rule.quality:.2f}", va="center", weight="bold")
left.margins(x=0.5)
left.set(title="The same rules, weighed two ways", xlabel="weight", ylim=(len(lines) - 0.5, -0.5))
right.set(title="On unseen men", xlabel="predicted probability of chd = 1", aspect=1)
right.set_ylabel("share with chd = 1")
right.legend(loc="upper left", frameon=False)
figure.legend(handles=left.containers, loc="outside lower left", ncols=2, frameon=False)
for axes in left, right:
    axes.spines[["top", "right"]].set_visible(False)

if __name__ == "__main__":
    picture = Path(__file__).with_suffix(".png")
    figure.savefig(picture)
    print(f"\nThe picture is in {picture}")
