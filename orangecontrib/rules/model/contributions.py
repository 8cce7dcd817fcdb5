"""A table that says, for every row, what each rule added and which rules decided."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names

from .rule_model import RuleModel

_NAMED_RULES = 3
_ROWS_AT_ONCE = 16384


def contributions_table(model: RuleModel, data: Table) -> Table:
    """A feature per rule, with what it adds to its class's score.

    The data's targets, metas, weights and row ids stay. The predicted class, each class's
    probability and a sentence are further metas.
    """
    converted = model.data_to_model_domain(data)
    n_classes = len(model.class_counts)
    X = np.empty((len(data), len(model.rules)))
    added = np.empty((len(data), n_classes + 2), dtype=object)
    for start in range(0, len(data), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        firing = model.firing(converted[rows])
        X[rows] = model.resolution.contributions(model.rules, firing)
        added[rows, :-1] = np.column_stack(model.decide(firing))
        added[rows, -1] = explanations(model, firing)
    Y, metas = (part.toarray() if sp.issparse(part) else part for part in (data.Y, data.metas))
    table = Table.from_numpy(
        _domain(model, data.domain), X, Y, np.hstack([metas, added]), data.W, ids=data.ids
    )
    table.name = f"{data.name} (contributions)"
    return table


def explanations(model: RuleModel, firing: np.ndarray) -> list[str]:
    """For each row of `firing`: its class, the strongest rules for it and the strongest against."""
    predicted, probabilities = model.decide(firing)
    rules, rows = model.rules, np.arange(len(firing))
    # The last column is no rule, and stays 0: a row with no more rules to name picks it.
    effects = np.zeros((len(firing), len(rules) + 1))
    effects[:, :-1] = model.resolution.contributions(rules, firing)
    effects[:, :-1] *= np.where(predicted[:, None] == [rule.target for rule in rules], 1, -1)
    partly = np.column_stack([(firing > 0) & (firing < 1), np.zeros(len(firing), dtype=bool)])
    names = np.array(
        [
            [f"{kind} {index + 1} ({rule.premise})" for index, rule in enumerate(rules)] + [""]
            for kind in ("rule", "undecided rule")
        ],
        dtype=object,
    )

    def take_strongest(effects: np.ndarray) -> list[str]:
        strongest = effects.argmax(axis=1)
        strongest[effects[rows, strongest] <= 0] = -1
        effects[rows, strongest] = 0
        return names[partly[rows, strongest].astype(int), strongest].tolist()

    against = take_strongest(-effects)
    reasons = zip(*[take_strongest(effects) for _ in range(_NAMED_RULES)])
    unnamed = (effects > 0).sum(axis=1).tolist()
    class_var = model.domain.class_var
    verdicts = [f"{class_var.name} = {value}" for value in class_var.values]
    return [
        f"{verdicts[value]} ({percent(p)}) {_because(named, more, despite)}."
        for value, p, named, more, despite in zip(
            predicted.tolist(), probabilities[rows, predicted].tolist(), reasons, unnamed, against
        )
    ]


def percent(probability: float) -> str:
    """A probability that never rounds to certainty."""
    if probability < 0.001:
        return "<0.1%"
    return ">99.9%" if probability > 0.999 else f"{probability:.1%}"


def in_words(items: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def _because(named: Sequence[str], more: int, despite: str) -> str:
    reasons = [name for name in named if name]
    if more:
        reasons.append(f"{more} more")
    text = f"because of {in_words(reasons)}" if reasons else "by default"
    if despite:
        return f"{text}, despite {despite}"
    return text if reasons else "by default, as no rule adds anything"


def _domain(model: RuleModel, source: Domain) -> Domain:
    class_var = model.domain.class_var
    proposed = [
        *(f"{index + 1}: {rule}" for index, rule in enumerate(model.rules)),
        f"predicted {class_var.name}",
        *(f"P({value})" for value in class_var.values),
        "explanation",
    ]
    taken = [variable.name for variable in (*source.class_vars, *source.metas)]
    names = get_unique_names(taken, proposed, equal_numbers=False)
    count = len(model.rules)
    predicted, *probabilities, explanation = names[count:]
    return Domain(
        [ContinuousVariable(name, number_of_decimals=3) for name in names[:count]],
        source.class_vars,
        [
            *source.metas,
            DiscreteVariable(predicted, class_var.values),
            *(ContinuousVariable(name, number_of_decimals=3) for name in probabilities),
            StringVariable(explanation),
        ],
    )
