"""Fitting how far a log-linear model's conditions count when their values are unknown."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..induction.fit.shares import SAMPLE_ROWS, Sample, Sum, fitted_shares
from ..model import Missing, Rule
from ..model.resolutions import Resolution
from .training import Training


def with_fitted_shares(
    training: Training, rules: Sequence[Rule], resolution: Resolution
) -> list[Rule]:
    """The counted and weighed rules, with the shares that predict best. See `fit.shares`."""
    weighed = [rule for rule in rules if rule.weight and rule.conditions]
    if not weighed:
        return list(rules)
    owners, conditions = zip(*((i, c) for i, rule in enumerate(weighed) for c in rule.conditions))
    variables = list({c.variable.name: c.variable for c in conditions}.values())
    places = {variable.name: place for place, variable in enumerate(variables)}
    rows = training.sample(SAMPLE_ROWS)
    columns = {variable.name: training.columns[variable][rows] for variable in variables}
    explained = {c.variable.name for c in conditions if isinstance(c, Missing)}
    intercepts, scale = training.kind.in_nats(resolution)
    model = Sum(
        intercepts,
        np.searchsorted(training.present, [rule.output for rule in weighed]),
        np.array([rule.weight for rule in weighed]) / scale.unit,
        np.array(owners),
        np.array([places[c.variable.name] for c in conditions]),
        np.array([c.share for c in conditions]),
    )
    sample = Sample(
        np.array([c.degree(columns[c.variable.name]) for c in conditions]),
        np.array([c.undecided(columns[c.variable.name]) for c in conditions]),
        training.kind.loss(rows, np.ones(len(rows)), scale),
        float(training.evidence.weights.sum()) / len(rows),
    )
    blankable = np.array([name not in explained for name in places])
    shares = iter(fitted_shares(model, sample, blankable, training.workers.check).tolist())
    return [
        replace(rule, conditions=tuple(replace(c, share=next(shares)) for c in rule.conditions))
        if rule.weight
        else rule
        for rule in rules
    ]
