"""Counting the unknown values in the columns that the models read."""

import numpy as np
from Orange.data import Variable

from ...model import RuleModel
from ...model.lineage import family
from ...model.matching import Matcher
from ...model.print_names import label_of
from ...model.unknown_codes import codes_of
from .trial import Trial


def unknown_values(trial: Trial) -> tuple[float, dict[str, float]]:
    """How many rows have any, and how many each column has, the most first."""
    cohort = trial.cohort
    read: list[Variable] = []
    for model in (model for models in trial.models for model in models):
        is_rules = isinstance(model, RuleModel)
        read += family(model.used_variables) if is_rules else model.original_domain.attributes
    # Before any imputing, and with the codes that mean unknown.
    columns: dict[str, Variable] = {}
    own = cohort.table.domain
    for variable in read:
        if codes_of(variable):
            columns[variable.name] = variable
        elif variable.name in own and own[variable.name].is_primitive():
            columns.setdefault(variable.name, own[variable.name])
    matcher = Matcher(cohort.table, own)
    counts = cohort.counts
    has_any, found = np.zeros(len(counts), dtype=bool), {}
    for variable in columns.values():
        if (is_unknown := np.isnan(matcher.column(variable))).any():
            has_any |= is_unknown
            found[label_of(variable)] = float(counts @ is_unknown)
    return float(counts @ has_any), dict(sorted(found.items(), key=lambda item: -item[1]))
