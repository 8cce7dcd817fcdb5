"""Log loss against model size, beside other learners. Needs the `benchmark` extra.

python -m benchmarks.peers FOLDER [--plot FILE.png]
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from imodels import FIGSClassifier, RuleFitClassifier
from matplotlib.figure import Figure
from Orange.data import Table
from Orange.preprocess import Continuize, Impute, PreprocessorList, RemoveNaNColumns
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from wittgenstein import RIPPER

from benchmarks.accuracy import fit_of
from benchmarks.protocol import Fit, evaluate, overall, print_header, print_row, tables
from orangecontrib.rules import CN2EVCUnorderedLearner

COLUMNS = ["log loss", "AUC", "accuracy", "rules"]
LIMITS = (2, 3, 5, 7, 10, 15, "auto")
OURS = "CN2 EVC"


def peer(make: Callable[[], Any], size: Callable[[Any], int] | None = None, **options: Any) -> Fit:
    """A scikit-learn classifier on imputed, one-hot columns."""

    def fit(train: Table, test: Table) -> tuple[np.ndarray, dict[str, float]]:
        train = PreprocessorList([RemoveNaNColumns(), Impute(), Continuize()])(train)
        present, y = np.unique(train.Y.astype(int), return_inverse=True)
        model = make()
        model.fit(np.array(train.X), y, **options)
        probabilities = np.zeros((len(test), len(test.domain.class_var.values)))
        probabilities[:, present] = model.predict_proba(np.array(test.transform(train.domain).X))
        return probabilities, {} if size is None else {"rules": size(model)}

    return fit


ANY_CLASSES = {
    **{f"{OURS}, max_rules={k}": fit_of(CN2EVCUnorderedLearner(k)) for k in LIMITS},
    "random forest": peer(lambda: RandomForestClassifier(300, random_state=0)),
    "gradient boosting": peer(lambda: HistGradientBoostingClassifier(random_state=0)),
    "logistic regression": peer(
        lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    ),
    "FIGS": peer(FIGSClassifier, lambda model: model.complexity_),
}
TWO_CLASSES = {
    "RuleFit": peer(lambda: RuleFitClassifier(random_state=0), lambda model: len(model.rules_)),
    "RIPPER": peer(lambda: RIPPER(random_state=0), lambda model: len(model.ruleset_), pos_class=1),
}

Summaries = dict[str, dict[str, dict[str, float]]]


def measure(data_sets: dict[str, Table]) -> Summaries:
    """Each learner's figures on all the tables, and on those with two classes."""
    binary = [name for name, data in data_sets.items() if len(np.unique(data.Y)) == 2]
    of_all, of_binary = {}, {}
    for learner, fit in (ANY_CLASSES | TWO_CLASSES).items():
        names = data_sets if learner in ANY_CLASSES else binary
        results = {name: evaluate(fit, data_sets[name]) for name in names}
        if learner in ANY_CLASSES:
            of_all[learner] = overall(list(results.values()))
        if binary:
            of_binary[learner] = overall([results[name] for name in binary])
    return {
        f"All {len(data_sets)} tables": of_all,
        f"The {len(binary)} with two classes": of_binary,
    }


def plot(summaries: Summaries, path: Path) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, (title, learners) in zip(figure.subplots(1, 2), summaries.items()):
        ours = [(f["rules"], f["log loss"]) for name, f in learners.items() if OURS in name]
        axes.plot(*zip(*ours), "o-", color="C0", label=f"{OURS}, by max_rules")
        for colour, (name, figures) in enumerate(list(learners.items())[len(ours) :], start=1):
            style = {"color": f"C{colour}", "label": name}
            if "rules" in figures:
                axes.plot(figures["rules"], figures["log loss"], "s", **style)
            else:
                axes.axhline(figures["log loss"], linestyle="--", linewidth=1, **style)
        axes.set(title=title, xlabel="rules (median)", ylabel="log loss (mean)", xlim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers' own
    summaries = measure(tables(arguments.folder))
    for title, learners in summaries.items():
        print(title)
        print_header(COLUMNS)
        for name, figures in learners.items():
            print_row(name, figures, COLUMNS)
    if arguments.plot:
        plot(summaries, arguments.plot)


if __name__ == "__main__":
    main()
