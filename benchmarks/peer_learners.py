"""Other learners, on imputed, one-hot columns. Needs the `benchmark` extra."""

import copy
import operator
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from cubist import Cubist
from imodels import FIGSClassifier, RuleFitClassifier
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from Orange.data import Table
from sirus import SirusClassifier
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from wittgenstein import RIPPER
from wittgenstein.base import Ruleset

from benchmarks.protocol import Fitted, as_numbers


class Peer(NamedTuple):
    """A scikit-learn estimator, and how to read the rules of a fitted one."""

    make: Callable[[], Any]
    #: The number of conditions in each rule.
    lengths: Callable[[Any], list[int]] | None = None
    #: From the model and X: for each rule, whether it covers each row.
    covered: Callable[[Any, np.ndarray], Any] | None = None

    def __call__(self, train: Table, test: Table) -> Fitted:
        train = as_numbers(train)
        present, y = np.unique(train.Y, return_inverse=True)
        has_classes = train.domain.has_discrete_class
        model, start = self.make(), time.process_time()
        model.fit(np.array(train.X), y if has_classes else np.array(train.Y))
        figures = {"fit seconds": time.process_time() - start}

        def columns(data: Table) -> np.ndarray:
            return np.array(data.transform(train.domain).X)

        def coverage(data: Table) -> np.ndarray:
            return np.array(self.covered(model, columns(data)), bool).reshape(-1, len(data)).T

        if has_classes:
            predictions = np.zeros((len(test), len(test.domain.class_var.values)))
            predictions[:, present.astype(int)] = model.predict_proba(columns(test))
        else:
            predictions = model.predict(columns(test))
        if self.lengths:
            lengths = self.lengths(model)
            figures |= {"rules": len(lengths), "conditions": sum(lengths)}
        return (predictions, figures, coverage) if self.covered else (predictions, figures)


class Ripper(RIPPER):
    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        super().fit(X, y, pos_class=1)

    def covered(self, X: np.ndarray) -> list[list[bool]]:
        alone, by_rule = copy.copy(self), []
        for rule in self.ruleset_.rules:
            alone.ruleset_ = Ruleset([rule])
            by_rule.append(alone.predict(X))
        return by_rule


def sirus_covered(model: SirusClassifier, X: np.ndarray) -> list[np.ndarray]:
    tests = {"<": operator.lt, ">=": operator.ge}
    return [
        np.all([tests[c.op](X[:, c.feature], c.value) for c in rule.conditions], axis=0)
        for rule in model.rules_
    ]


def rulefit_lengths(model: RuleFitClassifier) -> list[int]:
    """A linear term counts as a rule of one condition."""
    n_linear = np.count_nonzero(model.coef[: len(model.coef) - len(model.rules_)])
    return [len(rule.agg_dict) for rule in model.rules_] + [1] * n_linear


def rulefit_covered(model: RuleFitClassifier, X: np.ndarray) -> np.ndarray:
    return model.transform(X, [rule.rule for rule in model.rules_without_feature_names_]).T


def cubist_lengths(model: Cubist) -> list[int]:
    """Each term of a rule's linear model counts as a condition."""
    rules = model.model_.split("conds=")[1:]
    return [int(rule.split('"')[1]) + rule.count(" coeff=") for rule in rules]


NUMBERS = {
    "EBM": Peer(lambda: ExplainableBoostingRegressor(outer_bags=2, n_jobs=1, random_state=0)),
    "random forest": Peer(lambda: RandomForestRegressor(300, random_state=0)),
    "ridge regression": Peer(lambda: make_pipeline(StandardScaler(), RidgeCV())),
    "Cubist": Peer(lambda: Cubist(random_state=0), cubist_lengths),
}
ANY_CLASSES = {
    "logistic regression": Peer(
        lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    ),
    "gradient boosting": Peer(lambda: HistGradientBoostingClassifier(random_state=0)),
    "random forest": Peer(lambda: RandomForestClassifier(300, random_state=0)),
    "EBM": Peer(lambda: ExplainableBoostingClassifier(outer_bags=2, n_jobs=1, random_state=0)),
    # FIGS counts each split of its trees as a rule.
    "FIGS": Peer(lambda: FIGSClassifier(random_state=0), lambda model: [1] * model.complexity_),
}
TWO_CLASSES = {
    "SIRUS": Peer(
        lambda: SirusClassifier(num_rules=10, num_trees=1000, random_state=0),
        lambda model: [len(rule.conditions) for rule in model.rules_],
        sirus_covered,
    ),
    "RIPPER": Peer(
        lambda: Ripper(random_state=0),
        lambda model: [len(rule.conds) for rule in model.ruleset_.rules],
        Ripper.covered,
    ),
    "RuleFit": Peer(lambda: RuleFitClassifier(random_state=0), rulefit_lengths, rulefit_covered),
}
