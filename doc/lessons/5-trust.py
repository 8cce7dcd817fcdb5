"""Lesson 5: how many rules to keep, which of them recur, and what they say about one man."""

from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.ticker import MaxNLocator, PercentFormatter
from Orange.data import Table

from orangecontrib.rules import (
    Case,
    CN2EVCUnorderedLearner,
    rule_stability,
    save_nomogram,
    size_curve,
)

data = Table("saheart")

curve = size_curve(CN2EVCUnorderedLearner(), data, folds=5)
for size in 0, curve.suggested_size, curve.best_size:
    print(f"{size} rules: log loss {curve.log_loss[size]:.3f}")

stability = rule_stability(CN2EVCUnorderedLearner(max_rules=curve.suggested_size), data, refits=30)
model = stability.model
print(f"\n{stability}\n")

man = data[2]
case = Case.of_row(model, man)
low, high = case.spread
print(f"Row 3: P(chd = 1) is {case.probabilities[1]:.0%}; refits {low[1]:.0%} to {high[1]:.0%}")
without = case.with_values({"famhist": data.domain["famhist"].to_val("Absent")})
print(f"With no family history it would be {without.probabilities[1]:.0%}.")

# The picture: the size curve and the recurrences, above that man's nomogram.
BLUE, ORANGE = "#1f7fc0", "#f0a000"
figure = Figure(figsize=(11, 8.6), layout="constrained")
above, below = figure.subfigures(2, height_ratios=(1, 1.4))
left, right = above.subplots(1, 2, width_ratios=(1.3, 1))
left.plot(curve.sizes, curve.log_loss, "o-", color=BLUE)
band = curve.log_loss.min(), curve.tolerated_loss
left.axhspan(*band, color=BLUE, alpha=0.15, label="within one standard error")
left.axvline(curve.suggested_size, color=ORANGE, linewidth=2, label="suggested")
left.xaxis.set_major_locator(MaxNLocator(integer=True))
left.set(title="How many rules?", xlabel="rules", ylabel="log loss on unseen men")
left.legend(frameon=False)
labels = [rule.premise.replace(" AND", "\nAND") for rule in model.rules]
bars = right.barh(labels, stability.recurrence, color=BLUE)
right.bar_label(bars, fmt="{:.0%}", padding=3)
right.invert_yaxis()
right.xaxis.set_major_formatter(PercentFormatter(1))
right.set(title="Which rules recur?", xlabel="refits with a similar rule", xlim=(0, 1))
for axes in left, right:
    axes.spines[["top", "right"]].set_visible(False)
with TemporaryDirectory() as folder:
    drawing = Path(folder, "nomogram.png")
    save_nomogram(model, drawing, row=man)
    axes = below.subplots()
    axes.imshow(imread(drawing))
    axes.set_axis_off()

if __name__ == "__main__":
    picture = Path(__file__).with_suffix(".png")
    figure.savefig(picture)
    print(f"\nThe picture is in {picture}")
