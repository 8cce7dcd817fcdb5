"""Lesson 3: the best rule found looks better than it is, even when there is nothing to find."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from Orange.data import Table
from Orange.preprocess import Randomize

from orangecontrib.rules import CN2EVCUnorderedLearner, SequentialCoveringLearner

SPLITS = 10
data = Table("heart_disease")
published = CN2EVCUnorderedLearner(refine=False)
refined = CN2EVCUnorderedLearner()
# It has no significance test, so it always finds some.
untested = SequentialCoveringLearner(measure="laplace", rule_sig=1)


def accuracies(learner, table, seed):
    """Learn from half the rows. For each rule: its raw, corrected and unseen accuracy."""
    order = np.random.default_rng(seed).permutation(len(table))
    rules = learner(table[order[::2]]).to_table(table[order[1::2]])
    columns = "accuracy", "corrected accuracy", "accuracy on data"
    found = np.column_stack([rules.get_column(name) for name in columns])
    return found[~np.isnan(found[:, 2])]  # a small rule may cover no unseen row


shuffles = [Randomize(rand_seed=seed)(data) for seed in range(SPLITS)]
trials = {
    "CN2 EVC as published, real classes": (published, [data] * SPLITS),
    "CN2 EVC refined, real classes": (refined, [data] * SPLITS),
    "Covering with no test, shuffled classes": (untested, shuffles),
}
splits = {
    title: [accuracies(learner, table, seed) for seed, table in enumerate(tables)]
    for title, (learner, tables) in trials.items()
}
for title, found in splits.items():
    raw, corrected, unseen = np.vstack(found).mean(axis=0)
    print(f"{title}: raw {raw:.2f}, corrected {corrected:.2f}, unseen {unseen:.2f}")
n_empty = [sum(not learner(table).rules for table in shuffles) for learner in (published, refined)]
print(f"Of {SPLITS} shuffles, {n_empty[0]} get no rule as published, and {n_empty[1]} refined.")

# The picture: a thin line per rule, and a thick one for their mean.
figure = Figure(figsize=(12, 4.8), layout="constrained")
panels = figure.subplots(1, 3)
for axes, title, color in zip(panels, splits, ("#1f7fc0", "#3a9c35", "#d43a26")):
    found = np.vstack(splits[title])
    axes.plot(found.T, color=color, alpha=0.13, linewidth=1)
    axes.plot(found.mean(axis=0), "o-", color="black", linewidth=3)
    for x, mean in enumerate(found.mean(axis=0)):
        box = {"facecolor": "white", "edgecolor": "none", "pad": 2}
        axes.text(x, mean - 0.08, f"{mean:.2f}", ha="center", size=13, weight="bold", bbox=box)
    axes.set_xticks(range(3), ["raw", "corrected", "unseen"], size=12)
    axes.set(title=title, xlim=(-0.25, 2.25), ylim=(0, 1.02))
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_ylabel("a rule's accuracy", size=12)

if __name__ == "__main__":
    picture = Path(__file__).with_suffix(".png")
    figure.savefig(picture)
    print(f"\nThe picture is in {picture}")
