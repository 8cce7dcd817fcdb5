"""Accuracy, size and honesty of the main learner over a folder of data files.

python -m benchmarks.accuracy FOLDER                      each file, with default settings
python -m benchmarks.accuracy FOLDER --set max_rules=10   with other settings
python -m benchmarks.accuracy FOLDER --shuffled           how often noise gives no rules
python -m benchmarks.accuracy FOLDER --parts              what each part of the method earns
"""

import argparse
import ast
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from Orange.data import Table

from benchmarks.protocol import Fit, evaluate, overall, print_header, print_row, tables
from orangecontrib.rules import CN2EVCUnorderedLearner, RuleModel
from orangecontrib.rules.induction.fit.problem import Problem
from orangecontrib.rules.learners.weighing import reweigh

COLUMNS = [
    "log loss", "AUC", "accuracy", "rules", "conditions", "raw gap", "gap", "seconds",
]  # fmt: skip
SHUFFLES = 5

Learn = Callable[[Table], RuleModel]


def fit_of(learn: Learn) -> Fit:
    """A gap is a rule's raw or corrected accuracy less its accuracy on the test rows."""

    def fit(train: Table, test: Table) -> tuple[np.ndarray, dict[str, float]]:
        model = learn(train)
        figures = {"rules": float(len(model.rules))}
        tested = [(r, c) for r, c in zip(model.rules, model.distributions(test)) if c.sum()]
        if tested:
            unseen = np.mean([counts[rule.target] / counts.sum() for rule, counts in tested])
            figures["conditions"] = np.mean([len(rule.conditions) for rule in model.rules])
            figures["raw gap"] = np.mean([rule.accuracy for rule, _ in tested]) - unseen
            figures["gap"] = np.mean([rule.quality for rule, _ in tested]) - unseen
        return model(test, model.Probs), figures

    return fit


def measure(learn: Learn, data_sets: dict[str, Table], each: bool = False) -> dict[str, float]:
    learn(Table("iris"))  # compiles, or loads, the kernels
    results = []
    for name, data in data_sets.items():
        results.append(evaluate(fit_of(learn), data))
        if each:
            print_row(name, results[-1], COLUMNS)
    return overall(results)


def empty_share(learn: Learn, data_sets: dict[str, Table]) -> float:
    """Of the tables with their classes shuffled, the share that gives no rules."""
    rng, sizes = np.random.default_rng(0), []
    for data in data_sets.values():
        for _ in range(SHUFFLES):
            shuffled = Table.from_numpy(data.domain, data.X, rng.permutation(data.Y), data.metas)
            sizes.append(len(learn(shuffled).rules))
    return sizes.count(0) / len(sizes)


def uncorrected(learn: Learn) -> Learn:
    """With the tests of significance, but no optimism taken off any rule."""
    corrected = Problem.candidate

    def candidate(*arguments: Any) -> Any:
        return corrected(*arguments)._replace(optimism=0.0)

    def without(data: Table) -> RuleModel:
        with patch.object(Problem, "candidate", candidate):
            return learn(data)

    return without


def parts(learn: Learn, without_sub_rules: Learn) -> dict[str, Learn]:
    return {
        "": learn,
        ", no correction": uncorrected(learn),
        ", no sub-rules": without_sub_rules,
        ", naive Bayes": lambda data: reweigh(learn(data), data, "naive-bayes"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--shuffled", action="store_true")
    parser.add_argument("--parts", action="store_true")
    arguments = parser.parse_args()
    pairs = (setting.partition("=") for setting in arguments.set)
    settings = {name: ast.literal_eval(value) for name, _, value in pairs}
    data_sets = tables(arguments.folder)

    def learner(**changes: Any) -> Learn:
        return CN2EVCUnorderedLearner(**settings | changes)

    if arguments.shuffled:
        share = empty_share(learner(), data_sets)
        print(f"No rules in {share:.0%} of {SHUFFLES * len(data_sets)} shuffled tables.")
        return
    print_header(COLUMNS)
    if not arguments.parts:
        print_row("mean (rules: median)", measure(learner(), data_sets, each=True), COLUMNS)
        return
    for method, refine in ("refined", True), ("published", False):
        learners = learner(refine=refine), learner(refine=refine, add_sub_rules=False)
        for change, learn in parts(*learners).items():
            print_row(method + change, measure(learn, data_sets), COLUMNS)


if __name__ == "__main__":
    main()
