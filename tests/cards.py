"""Tables for score cards, and a reader who has nothing but the printed card."""

import re
from functools import cache
from xml.etree import ElementTree

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.special import expit

from orangecontrib.rules import GivenRulesLearner, ScoreCardLearner, read_rules

JOB = DiscreteVariable("job", ("clerk", "farmer", "miner", "nurse", "pilot"))
FEATURES = (ContinuousVariable("age"), ContinuousVariable("dose"), JOB)
RULES = """
IF age > 50 THEN ill = yes
IF dose > 6 AND job = miner THEN ill = yes
IF age > 70 AND dose > 3 AND job ≠ clerk THEN ill = yes
IF job = nurse THEN ill = no
IF dose is missing THEN ill = yes
"""


def patients(n_rows=1500, seed=0, unknown=0.05, n_jobs=4):
    """Their risk follows RULES. By default nobody is a pilot."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.integers(n, size=n_rows) for n in (100, 10, n_jobs)]).astype(float)
    age, dose, job = X.T.copy()
    X[rng.random(X.shape) < unknown] = np.nan
    log_odds = -1.5 + 1.5 * (age > 50) + 2.5 * ((dose > 6) & (job == 2)) - 1.5 * (job == 3)
    log_odds += 2 * ((age > 70) & (dose > 3) & (job != 0)) + 1.5 * np.isnan(X[:, 1])
    y = rng.random(n_rows) < expit(log_odds)
    return Table.from_numpy(Domain(FEATURES, DiscreteVariable("ill", ("no", "yes"))), X, y)


def typed(text=RULES, **options):
    return GivenRulesLearner(text, **options)


@cache
def tables_of(card):
    """The cells of each table that has headings, without them."""
    tables = ElementTree.fromstring(f"<card>{card}</card>").iter("table")
    headed = [table for table in tables if table.find("thead") is not None]
    return [[[cell.text or "" for cell in row] for row in table.find("tbody")] for table in headed]


def number(text):
    return float(text.replace("−", "-").strip("<>%") or 0)


@cache
def conditions_of(premise, domain):
    return read_rules(f"IF {premise} THEN ill = no", domain)[0].conditions


def open_entries(card, premise, if_unknown, row):
    """None if a condition fails; else what stands under "If unknown" for each open one."""
    entries = [line.removeprefix("unlisted: ") for line in if_unknown.split("\n") if line]
    found = []
    for condition, entry in zip(conditions_of(" ".join(premise.split()), row.domain), entries):
        variable, value = condition.variable, row[condition.variable]
        listed = re.search(rf"listed here\..*? {variable.name}: (.*?)\.", card)
        unlisted = listed and not np.isnan(value) and str(value) not in listed[1].split(", ")
        if unlisted or (np.isnan(value) and not str(condition).endswith("is missing")):
            found.append(entry)
        elif not condition.meets(np.array([float(value)]))[0]:
            return None
    return found


def risk_by_hand(card, row):
    (*lines, _), *risks = tables_of(card)
    total = 0
    for rule, points, if_unknown, _ in lines:
        entries = open_entries(card, rule.removeprefix("☐"), if_unknown, row)
        if entries is not None:
            total += min(map(int, entries), default=int(points))
    return number({int(cells[0]): cells[1] for part in risks for cells in part}[total]) / 100


#: By name, the risk from five columns of 0 and 1. No card's totals put them on a straight line.
BENDS = {
    "saturating": lambda X: 0.02 + 0.6 * (1 - np.exp(-1.5 * X.sum(axis=1))),
    "any one is enough": lambda X: 0.05 + 0.55 * X[:, :3].any(axis=1) + 0.1 * X[:, 3],
    "rare": lambda X: 0.002 + 0.03 * (X.sum(axis=1) >= 2),
}
FLAGS = "\n".join(f"IF {name} > 0.5 THEN ill = yes" for name in "abcde")


def flagged(risk, n_rows=12_000, seed=0, n_classes=2, unknown=0.0):
    """The classes after `yes` divide the other rows with `no`."""
    rng = np.random.default_rng(seed)
    X = (rng.random((n_rows, 5)) < [0.5, 0.4, 0.3, 0.3, 0.2]).astype(float)
    y = np.where(rng.random(n_rows) < risk(X), 1, rng.choice([0, *range(2, n_classes)], n_rows))
    X[rng.random(X.shape) < unknown] = np.nan
    ill = DiscreteVariable("ill", ("no", "yes", "unsure")[:n_classes])
    return Table.from_numpy(Domain([*map(ContinuousVariable, "abcde")], ill), X, y)


def with_times(data, seed=0):
    """The ill have the event before day 100, and the others after it. Many rows are censored."""
    rng = np.random.default_rng(seed)
    times, lost = (
        rng.uniform(1, 99, len(data)) + 100 * (data.Y != 1),
        rng.uniform(0, 400, len(data)),
    )
    targets = [ContinuousVariable("days"), DiscreteVariable("died", ("no", "yes"))]
    Y = np.column_stack([np.minimum(times, lost).round(), times <= lost])
    return Table.from_numpy(Domain(data.domain.attributes, targets), data.X, Y)


@cache
def bent_card(kind):
    """A card with a table of risks, and its rows: for "two" or "three" classes, or a "time"."""
    data = flagged(BENDS["saturating"], 6000, n_classes=2 + (kind == "three"), unknown=0.03)
    if kind == "time":
        data, source = with_times(data), typed(FLAGS.replace("ill = yes", "higher"))
        return ScoreCardLearner(source, horizon=100)(data), data
    return ScoreCardLearner(typed(FLAGS), target_class="yes")(data), data
