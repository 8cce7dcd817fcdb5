"""Rules as columns, for other learners to build on."""

import numpy as np
from Orange.data import ContinuousVariable, Domain, Instance, Table, Variable
from Orange.data.util import get_unique_names

from .matching import Data
from .rule import Rule
from .rule_model import RuleModel


class RuleIndicator:
    """A compute value: 1 where a row meets the rule's conditions, and 0 where it fails one.

    A graded rule gives its degree, from 0 to 1.

    Where only unknown values keep the row from meeting them, the result is unknown too, so that
    the next learner treats it as it treats any unknown value.
    """

    def __init__(self, rule: Rule) -> None:
        # The model's own variables, so that whatever preprocessed them is applied to new data.
        self.rule = Rule(rule.conditions, rule.target, Domain(rule.variables))

    @property
    def inputs(self) -> list[Variable]:
        return self.rule.variables

    def __call__(self, data: Table | Instance) -> np.ndarray:
        columns = self.rule.columns(data)
        met = np.where(self.rule.undecided(columns), np.nan, self.rule.degree(columns))
        return met[0] if isinstance(data, Instance) else met

    def _meaning(self) -> frozenset:
        # By the names of categories, since equal variables may code them in different orders.
        return frozenset(
            (c.variable, str(c), frozenset(c.variable.values[code] for code in c.unseen))
            for c in self.rule.conditions
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleIndicator) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())


def feature_domain(model: RuleModel, domain: Domain, keep_original: bool = False) -> Domain:
    """`domain` with a column per rule, named by its conditions, in place of its features."""
    taken = {variable.name for variable in (*domain.variables, *domain.metas)}
    features = list(domain.attributes) if keep_original else []
    for rule in model.rules:
        name = rule.premise
        if name in taken:
            name = get_unique_names(list(taken), name)
        taken.add(name)
        decimals = 3 if rule.is_graded else 0
        features.append(ContinuousVariable(name, decimals, RuleIndicator(rule)))
    return Domain(features, domain.class_vars, domain.metas)


def rule_features(model: RuleModel, data: Data, keep_original: bool = False) -> Table:
    """The rows of `data` with a column from 0 to 1 per rule, and with their targets and metas.

    A model learned from the result applies to new data in the original columns.
    """
    data = model.as_table(data)
    return data.transform(feature_domain(model, data.domain, keep_original))
