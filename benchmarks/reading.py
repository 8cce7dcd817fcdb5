"""Whether a model's rules are true when they are read alone, and about real columns."""

import numpy as np
from Orange.data import Domain, Table

from orangecontrib.rules import Rule, RuleModel

NOISE = "shuffled copy"


def is_misleading(rule: Rule, data: Table) -> bool:
    """It hardly beats its base rate b, or a value of a column that it tests lies far below b."""
    hits, covered = rule.target == data.Y, rule.covers(data)
    base = hits.mean()
    if hits[covered].mean() < base + 0.1 * base * (1 - base):
        return True
    for variable in (c.variable for c in rule.conditions if c.variable.is_discrete):
        column = data.get_column(variable)
        for value in np.unique(column[covered & ~np.isnan(column)]):
            own = hits[covered & (column == value)]
            if own.mean() < base - 2 * np.sqrt(base * (1 - base) / len(own)):
                return True
    return False


def with_noise_columns(data: Table, seed: int, count: int = 10) -> Table:
    """With shuffled copies of randomly chosen columns."""
    rng, features = np.random.default_rng(seed), data.domain.attributes
    chosen = rng.integers(len(features), size=count)
    copies = [features[j].copy(name=f"{NOISE} {i}") for i, j in enumerate(chosen)]
    X = np.column_stack([data.X, *(rng.permutation(data.X[:, j]) for j in chosen)])
    return Table.from_numpy(Domain([*features, *copies], data.domain.class_var), X, data.Y)


def count_noise_rules(model: RuleModel) -> int:
    return sum(any(c.variable.name.startswith(NOISE) for c in r.conditions) for r in model.rules)
