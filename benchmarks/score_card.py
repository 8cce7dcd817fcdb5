"""Score cards against their source, on the files of a folder that have two classes.

python -m benchmarks.score_card FOLDER [--rules 5] [--points 5]

"by hand" is the largest gap between the risk that the card lists for a test row's total and the
model's probability, with a fifth of the cells made unknown.
"""

import argparse
from pathlib import Path

import numpy as np
from Orange.data import Table

from benchmarks.protocol import Fit, evaluate, overall, print_header, print_row, tables
from orangecontrib.rules import CN2EVCUnorderedLearner, RuleModel, ScoreCardLearner
from orangecontrib.rules.learners.score_card.risks import card_class, risk_table

COLUMNS = ["log loss", "source", "AUC", "rules", "conditions", "points", "by hand", "seconds"]


def gap_by_hand(card: RuleModel, test: Table) -> float:
    blank = np.random.default_rng(0).random(test.X.shape) < 0.2
    test = Table.from_numpy(test.domain, np.where(blank, np.nan, test.X), test.Y, test.metas)
    listed = dict(risk_table(card).X[:, :2])
    by_hand = [listed[total] for total in (card.firing(test) @ card.points).round(9)]
    return float(np.abs(by_hand - card(test, card.Probs)[:, card_class(card)]).max())


def fit_of(learner: ScoreCardLearner) -> Fit:
    def fit(train: Table, test: Table) -> tuple[np.ndarray, dict[str, float]]:
        card = learner(train)
        return card(test, card.Probs), {
            "rules": len(card.rules),
            "conditions": sum(len(rule.conditions) for rule in card.rules),
            "points": max(card.points, default=0),
            "by hand": gap_by_hand(card, test),
        }

    return fit


def fit_source(train: Table, test: Table) -> tuple[np.ndarray, dict[str, float]]:
    model = CN2EVCUnorderedLearner()(train)
    return model(test, model.Probs), {}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rules", type=int, default=5)
    parser.add_argument("--points", type=int, default=5)
    arguments = parser.parse_args()
    fit = fit_of(ScoreCardLearner(None, arguments.rules, arguments.points))
    data_sets = {n: data for n, data in tables(arguments.folder).items() if len(set(data.Y)) == 2}
    if not data_sets:
        raise SystemExit(f"{arguments.folder} has no data file with two classes.")
    print_header(COLUMNS)
    results = []
    for name, data in data_sets.items():
        source = evaluate(fit_source, data)["log loss"]
        results.append(evaluate(fit, data) | {"source": source})
        print_row(name, results[-1], COLUMNS)
    print_row("mean (rules: median)", overall(results), COLUMNS)


if __name__ == "__main__":
    main()
