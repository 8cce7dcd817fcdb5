"""Score cards against their source, on the files of a folder that have two classes.

python -m benchmarks.score_card FOLDER [--rules 5] [--points 5] [--risks]

"by hand" is the largest gap between the risk that the card lists for a test row's total and the
model's probability, with a fifth of the cells made unknown.

With --risks, it learns a card from each whole table instead, and with more classes one for each
class. Of the totals with 500 rows or more, it counts those that are "off": more than 0.03 from
their observed risk, and beyond chance in a binomial test at 0.05. The "new" columns are for a card
that was learned from four fifths of the rows, on the other fifth.
"""

import argparse
from pathlib import Path

import numpy as np
from Orange.data import Table
from scipy.stats import binomtest

from benchmarks.protocol import Fit, evaluate, folds, overall, print_header, print_row, tables
from orangecontrib.rules import CN2EVCUnorderedLearner, RuleModel, ScoreCardLearner
from orangecontrib.rules.learners.score_card.risks import card_class, risk_table
from orangecontrib.rules.model import RiskByTotal

COLUMNS = ["log loss", "source", "AUC", "rules", "conditions", "points", "by hand", "seconds"]
RISK_COLUMNS = ["totals", "off", "largest gap", "has table", "new totals", "new off"]


def gaps(card: RuleModel, data: Table | None = None) -> dict[str, float]:
    risks = risk_table(card, data).X
    _, predicted, observed, rows = risks[risks[:, 3] >= 500].T
    chances = [
        binomtest(round(n * o), round(n), p).pvalue for p, o, n in zip(predicted, observed, rows)
    ]
    gap = np.abs(predicted - observed)
    off = np.sum((gap > 0.03) & (np.array(chances) < 0.05))
    return {"totals": len(rows), "off": float(off), "largest gap": gap.max(initial=0)}


def print_risks(learner: ScoreCardLearner, folder: Path) -> None:
    data_sets = tables(folder)
    print_header(RISK_COLUMNS)
    for name, data in data_sets.items():
        classes, (train, test) = data.domain.class_var.values, next(folds(data))
        for target in classes if len(classes) > 2 else [None]:
            own = learner.with_parameters(target_class=target)
            card, new = own(data), gaps(own(data[train]), data[test])
            figures = gaps(card) | {f"new {key}": value for key, value in new.items()}
            figures["has table"] = isinstance(card.resolution, RiskByTotal)
            print_row(f"{name} {target or ''}", figures, RISK_COLUMNS)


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
    parser.add_argument("--risks", action="store_true")
    arguments = parser.parse_args()
    learner = ScoreCardLearner(None, arguments.rules, arguments.points)
    if arguments.risks:
        print_risks(learner, arguments.folder)
        return
    fit = fit_of(learner)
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
