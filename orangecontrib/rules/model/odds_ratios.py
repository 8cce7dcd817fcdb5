"""The rules' weights as odds ratios, for a model in which they are that."""

import numpy as np

from .contributions import fixed_target
from .links import LOG_ODDS
from .resolutions import LogLinear, NaiveBayes
from .rule_model import RuleModel


def odds_ratios(model: RuleModel, target: str | int | None = None) -> np.ndarray:
    """For each rule, what it multiplies the odds by, with the other rules held fixed.

    Of two classes, they are the odds of `target`, a name or an index, against the other class; see
    `fixed_target` for the default. Of more, they are those of the rule's own class against any one
    other. A graded rule's ratio is from one end to the other.
    """
    index = fixed_target(model)  # it refuses what is no rule model
    if problem := why_no_odds_ratios(model):
        raise ValueError(problem)
    weights = np.array([rule.weight for rule in model.rules], dtype=float)
    if index is None:
        if target is not None:
            raise ValueError(
                "With more than two classes, each odds ratio is for its rule's own class. "
                "Leave target out."
            )
        return np.exp(weights)
    index = fixed_target(model, target)
    return np.exp(np.where([rule.target == index for rule in model.rules], weights, -weights))


def why_no_odds_ratios(model: RuleModel) -> str | None:
    """None if the model has them."""
    resolution = model.resolution
    if model.ends:
        return "A model of the time to an event has hazard ratios, and no odds ratios."
    if not model.domain.has_discrete_class:
        return "Odds ratios need classes, and this model predicts a number."
    if isinstance(resolution, LogLinear) and resolution.link is LOG_ODDS:
        return None
    if model.points is not None:
        return "This card reads its risks from a table, so a rule has no one odds ratio."
    cause = f"The weights of the resolution '{resolution.name}' are no log odds"
    if isinstance(resolution, NaiveBayes):
        cause = "Naive Bayes weighs each rule alone, so its weights are no adjusted odds ratios"
    return f"{cause}. For odds ratios, learn with the log-linear resolution."
