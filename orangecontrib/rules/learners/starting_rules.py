"""The rules of a fitted model, in the form that a person can edit."""

from Orange.base import Model
from Orange.classification import rules as stock
from Orange.data import Table
from Orange.tree import TreeModel

from ..model import Rule, RuleModel
from ..model.restating.readable import restated, restated_rules
from .extract.sources import read_cn2, read_tree


def starting_rules(model: Model, data: Table | None = None) -> list[Rule]:
    """The rules of a model of this add-on, of Orange's CN2 or of its tree; see `restated`."""
    if isinstance(model, RuleModel):
        return restated(model, data)
    if isinstance(model, stock._RuleClassifier):
        source = read_cn2(model)
    elif isinstance(model, TreeModel) and model.domain.has_discrete_class:
        source = read_tree(model)
    else:
        raise ValueError(
            "The input model has no rules to read. Connect a rule model or a classification tree."
        )
    rules = list(source.rules)
    if source.default_class is not None:
        classes = model.domain.class_var.values
        rules.append(Rule((), classes.index(source.default_class), model.domain))
    data = model.original_data if data is None else data
    return restated_rules(rules, model.original_domain if data is None else data.domain, data)
