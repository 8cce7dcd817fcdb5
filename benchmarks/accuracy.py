"""Accuracy, size, honesty and stability of the main learner, over folders of data files.

python -m benchmarks.accuracy FOLDER...                      each file, with default settings
python -m benchmarks.accuracy FOLDER... --set max_rules=10   with other settings
python -m benchmarks.accuracy FOLDER... --shuffled           how often noise gives rules
python -m benchmarks.accuracy FOLDER... --parts              what each part of the method earns

A folder's figures are means over its tables, but medians of the slope and the seconds.
"top gap" is the highest table's. "worse" counts the tables with a higher log loss than their
base rates have. "fit seconds" is processor time, over all threads. "noise rules" use one of ten
shuffled columns that were added to the whole table. A table of over 10,000 rows has one fold only.
"""

import argparse
import ast
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from Orange.data import Table

from benchmarks.planted import noise
from benchmarks.protocol import (
    LARGE,
    Fit,
    Fitted,
    evaluate,
    overall,
    panels,
    print_header,
    print_row,
)
from benchmarks.reading import count_noise_rules, is_misleading, with_noise_columns
from orangecontrib.rules import CN2EVCUnorderedLearner, RuleModel
from orangecontrib.rules.induction.fit.classes import ClassProblem
from orangecontrib.rules.induction.refined import method
from orangecontrib.rules.learners.weighing import reweigh

COLUMNS = [
    "log loss", "AUC", "rules", "conditions", "raw gap", "gap", "top gap", "slope", "stability",
    "misleading", "noise rules", "worse", "fit seconds",
]  # fmt: skip
SHUFFLES = 5
#: How often noise columns are drawn for a table.
NOISE_DRAWS = 20
#: Rows and columns of wide noise, and how many tables of each shape.
WIDE, N_WIDE = [(60, 500), (100, 100)], 60

Learn = Callable[[Table], RuleModel]


def fit_of(learn: Learn) -> Fit:
    """A gap is a rule's raw or corrected accuracy less its accuracy on the test rows."""

    def fit(train: Table, test: Table) -> Fitted:
        start = time.process_time()
        model = learn(train)
        seconds = time.process_time() - start
        counts = zip(model.rules, model.distributions(test))
        tested = [(rule, c[rule.target] / c.sum()) for rule, c in counts if c.sum()]
        figures = {
            "rules": len(model.rules),
            "conditions": sum(len(rule.conditions) for rule in model.rules),
            "misleading": sum(is_misleading(rule, train) for rule in model.rules),
            "raw gap": [rule.accuracy - unseen for rule, unseen in tested],
            "gap": [rule.quality - unseen for rule, unseen in tested],
            "fit seconds": seconds,
        }
        return model(test, model.Probs), figures, model.coverage

    return fit


def measure(learn: Learn, data_sets: dict[str, Table], each: bool = False) -> dict[str, float]:
    learn(Table("iris"))  # compiles, or loads, the kernels
    results = []
    for name, data in data_sets.items():
        results.append(evaluate(fit_of(learn), data))
        if each and len(data) <= LARGE:
            noisy = (with_noise_columns(data, seed) for seed in range(NOISE_DRAWS))
            results[-1]["noise rules"] = float(
                np.mean([count_noise_rules(learn(t)) for t in noisy])
            )
        if each:
            print_row(name, results[-1], COLUMNS)
    return overall(results)


def shuffled(data_sets: Iterable[Table]) -> Iterator[Table]:
    rng = np.random.default_rng(0)
    for data in data_sets:
        for _ in range(SHUFFLES):
            yield Table.from_numpy(data.domain, data.X, rng.permutation(data.Y), data.metas)


def print_false_alarms(learn: Learn, by_panel: dict[str, dict[str, Table]]) -> None:
    kinds = {f"{name}, shuffled": shuffled(panel.values()) for name, panel in by_panel.items()}
    for n_rows, n_columns in WIDE:
        wide = [noise(n_rows, seed, n_columns)[0] for seed in range(N_WIDE)]
        kinds[f"noise, {n_rows} rows × {n_columns} columns"] = iter(wide)
    columns = ["tables", "with rules", "share"]
    print_header(columns)
    for name, data_sets in kinds.items():
        found = [bool(learn(data).rules) for data in data_sets]
        print_row(name, dict(zip(columns, (len(found), sum(found), np.mean(found)))), columns)


def patched(learn: Learn, owner: object, name: str, value: object) -> Learn:
    def changed(data: Table) -> RuleModel:
        with patch.object(owner, name, value):
            return learn(data)

    return changed


def parts(learner: Callable[..., Learn]) -> dict[str, Learn]:
    """With no correction, the tests of significance stay, but no rule has optimism taken off."""
    default, published, corrected = (
        learner(refine=True),
        learner(refine=False),
        ClassProblem.corrected,
    )

    def uncorrected(*arguments: Any) -> Any:
        return corrected(*arguments)._replace(optimism=0.0)

    return {
        "default": default,
        "default, no reference": patched(default, method, "fit_reference", lambda *_, **__: None),
        "published": published,
        "published, no correction": patched(published, ClassProblem, "corrected", uncorrected),
        "published, no sub-rules": learner(refine=False, add_sub_rules=False),
        "published, naive Bayes": lambda data: reweigh(published(data), data, "naive-bayes"),
    }


def settings_of(typed: list[str]) -> dict[str, Any]:
    pairs = (setting.partition("=") for setting in typed)
    return {name: ast.literal_eval(value) for name, _, value in pairs}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--shuffled", action="store_true")
    instead.add_argument("--parts", action="store_true")
    arguments = parser.parse_args()
    settings = settings_of(arguments.set)
    by_panel = panels(arguments.folders)

    def learner(**changes: Any) -> Learn:
        return CN2EVCUnorderedLearner(**settings | changes)

    if arguments.shuffled:
        print_false_alarms(learner(), by_panel)
        return
    for panel, data_sets in by_panel.items():
        print_header(COLUMNS, panel)
        rows = parts(learner) if arguments.parts else {f"all {len(data_sets)}": learner()}
        for name, learn in rows.items():
            print_row(name, measure(learn, data_sets, each=not arguments.parts), COLUMNS)


if __name__ == "__main__":
    main()
