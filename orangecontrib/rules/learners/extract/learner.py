"""The learner that takes its rules from another learner's model."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any

import numpy as np
from Orange.classification import Learner, SklTreeLearner, TreeLearner
from Orange.data import Table
from Orange.modelling import Fitter
from Orange.util import wrap_callback

from ...model import LogLinear, RuleModel
from ...model.matching.names import name_list
from ..base import RuleLearner, learner_class
from ..parameters import parameter
from ..training import Training
from ..weighing import RESOLUTIONS, ClassWeights, check_class_weights, corrected, weigh
from .columns import on_input_columns
from .simplifying import simplified
from .sources import SourceRules, StockCN2, fit_cn2, read_cn2, read_skl_tree, read_tree


@learner_class
class ExtractedRulesLearner(RuleLearner):
    """Fits another learner, takes its rules, and weighs them on the same rows.

    Parameters
    ----------
    learner
        A tree learner, one of Orange's CN2 learners, or a learner of this add-on.
    simplify
        For a tree: drop each condition whose removal does not raise the rule's pessimistic
        error, then drop duplicates. The rules of other sources are taken as they are.
    resolution, class_weights
        How the rules settle their conflicts: "first-match", "vote", "naive-bayes" or
        "log-linear". The class weights are for the vote.
    preprocessors
        Applied to the data before the source's own.
    """

    learner: Learner
    simplify: bool = parameter(True, bool)
    resolution: str = parameter("log-linear", *RESOLUTIONS)
    class_weights: ClassWeights = parameter(None, then=check_class_weights)
    preprocessors: Any = None

    default_name = "extracted rules"
    searches = True

    def check_parameters(self) -> None:
        if not isinstance(_for_classes(self.learner), _TREES | StockCN2 | RuleLearner):
            given = getattr(self.learner, "__name__", type(self.learner).__name__)
            if isinstance(self.learner, type):
                given = f"the class {given}; call it first, as in {given}()"
            raise ValueError(
                "Rules can be taken from a tree learner, from Orange's CN2 learners and from "
                f"this add-on's learners, but not from {given}."
            )
        super().check_parameters()

    def learn(self, training: Training) -> RuleModel:
        workers, learner = training.workers, _for_classes(self.learner)
        data = _table(training, training.weights)
        workers.report(0.02, "Fitting the source…")
        source = _fit_and_read(learner, _table(training, training.as_rows), training)
        if any(rule.is_graded for rule in source.rules):
            raise ValueError(
                "Extraction needs yes-or-no conditions, and the source has graded ones. "
                "Turn them off in the source (graded=False)."
            )

        workers.report(0.6, "Reading its rules…")
        rules, domain = on_input_columns(source, data, workers.check)
        training = training.transformed(domain)
        rules = [rule for rule in rules if rule.conditions]
        n_read = len(rules)
        if self.simplify and is_tree(learner):
            rules = simplified(training, rules)

        workers.report(0.7, "Weighing the rules…")
        n_simplified = len(rules)
        if not isinstance(learner, RuleLearner):  # ours come with their qualities
            rules = corrected(training, rules)
            if self.resolution == LogLinear.name:
                # A rule with the prior's quality would only earn a weight by patching the others.
                rules = [r for r in rules if r.quality > training.priors[r.target] + 1e-9]
        default = source.default_class
        default_class = None if default is None else domain.class_var.values.index(default)
        model = weigh(training, rules, self.resolution, self.class_weights, default_class)
        model.notes += _notes(n_read, n_simplified, model, data)
        return model


_TREES = TreeLearner | SklTreeLearner


def is_tree(learner: Learner | None) -> bool:
    return isinstance(_for_classes(learner), _TREES)


def _for_classes(learner: Any) -> Any:
    """Orange's widgets give one learner for both kinds of target."""
    if isinstance(learner, Fitter) and Fitter.CLASSIFICATION in learner.__fits__:
        return learner.get_learner(Fitter.CLASSIFICATION)
    return learner


def _table(training: Training, weights: np.ndarray) -> Table:
    data = training.sampling.set_aside(training.data)
    data = data if training.kept is None else data[training.kept]
    W = None if np.allclose(weights, 1) else weights
    return Table.from_numpy(data.domain, data.X, data.Y, data.metas, W)


def _fit_and_read(learner: Learner, data: Table, training: Training) -> SourceRules:
    workers = training.workers
    if isinstance(learner, RuleLearner):
        model = learner(data, wrap_callback(workers.report, 0, 0.6))
        default = model.default_rule
        return SourceRules(model.rules, None if default is None else default.class_name)
    if isinstance(learner, StockCN2):  # type: ignore[misc]
        return read_cn2(fit_cn2(learner, data, workers.check))
    read = read_tree if isinstance(learner, TreeLearner) else read_skl_tree
    return read(_abandonable(lambda: learner(data), workers.check))


def _abandonable(fit: Callable[[], Any], check: Callable[[], None]) -> Any:
    """A tree's fit cannot be interrupted, so a cancel leaves it to end in a thread of its own."""
    result: Future = Future()

    def run() -> None:
        try:
            result.set_result(fit())
        except BaseException as error:
            result.set_exception(error)

    Thread(target=run, name="tree", daemon=True).start()
    while not wait([result], timeout=0.02).done:
        check()
    return result.result()


def _notes(n_read: int, n_simplified: int, model: RuleModel, data: Table) -> list[str]:
    if not n_read:
        return ["No rules: the source found none."]
    fates = [f"The source has {n_read} rule{'s' * (n_read > 1)}"]
    if n_simplified < n_read:
        fates.append(f"simplifying left {n_simplified}")
    if len(model.rules) < n_simplified:
        fates.append(f"{len(model.rules) or 'none'} earned a weight")
    notes = ["; ".join(fates) + "."] if len(fates) > 1 else []
    if n_simplified and not model.rules:
        notes.append("None is better than chance. The other resolutions keep them all.")
    filled = [
        variable.name
        for variable in model.used_variables
        if variable.name in data.domain
        and variable != data.domain[variable.name]
        and np.isnan(data.get_column(variable.name)).any()
        and not np.isnan(data.get_column(variable)).any()
    ]
    if filled:
        notes.append(f"As in the source, unknown values are imputed in {name_list(filled)}.")
    return notes
