"""A table that says, for every row, what each rule added and the reasons."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names

from .links import LOG_ODDS
from .matching import Data
from .matching.columns import Columns
from .matching.names import class_index
from .outcomes import Classes, Survival
from .reasons import Explanation
from .resolutions import FirstMatch
from .rule_model import RuleModel

_ROWS_AT_ONCE = 16384


def contributions_table(model: RuleModel, data: Data, target: str | int | None = None) -> Table:
    """A feature per rule, with what it adds to its class's score, or to the predicted number.

    A table's targets, metas, weights and row ids stay. The predicted class, each class's
    probability and a sentence with the reasons are further metas. The sentence is about the
    class `target`, given by its name or index; see `fixed_target` for the default. A number
    and a log hazard ratio have only the prediction and the sentence.
    """
    index = fixed_target(model, target)
    converted = model.data_to_model_domain(data)
    X = np.empty((len(converted), len(model.rules)))
    predicted = np.empty(len(X))
    probabilities = np.empty((len(X), len(model.intercepts)))
    for start in range(0, len(X), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        firing = model.firing_on(Columns(model.domain, converted.X[rows]))
        X[rows] = model.resolution.contributions(model.rules, firing)
        predicted[rows], probabilities[rows] = model.decide(firing)

    targets = predicted.astype(np.intp) if index is None else np.full(len(X), index)
    if model.resolution.is_sum:
        causes = Explanation(model, converted.X, targets, data).sentences()
    else:
        causes = _deciding_rules(model, X)
    outcome, link = model.outcome, model.resolution.link or LOG_ODDS

    def spell(value: float) -> str:
        if isinstance(outcome, Survival):
            return f"hazard ratio {outcome.spell_weight(value)}"
        return link.text(value) if isinstance(outcome, Classes) else outcome.spell(value)

    events = [outcome.event(output) for output in range(len(outcome.outputs))]
    chances = probabilities[np.arange(len(X)), targets].tolist()
    answers = [predicted, *(probabilities.T if isinstance(outcome, Classes) else ())]
    added = np.empty((len(X), len(answers) + 1), dtype=object)
    added[:, :-1] = np.column_stack(answers)
    added[:, -1] = [
        f"{events[target]}: {spell(chance)}. {cause}"
        for target, chance, cause in zip(targets.tolist(), chances, causes)
    ]

    data = model.as_table(data)
    Y, metas = (part.toarray() if sp.issparse(part) else part for part in (data.Y, data.metas))
    table = Table.from_numpy(
        _domain(model, data.domain), X, Y, np.hstack([metas, added]), data.W, ids=data.ids
    )
    table.name = f"{data.name} (contributions)"
    return table


def fixed_target(model: RuleModel, target_class: str | int | None = None) -> int | None:
    """The index of a class given by its name or index.

    With none given, of two classes it is that of the model's threshold, or else the second, as in
    no/yes, unless only the first has rules. With more classes it is None: no class is special, so
    each row's predicted one is meant. A number has the one output 0.
    """
    if not isinstance(model, RuleModel):
        raise TypeError(
            f"The nomogram and its tables need a rule model, not {type(model).__name__}."
        )
    if not isinstance(model.outcome, Classes) and target_class in (None, 0):
        return 0
    if isinstance(model.outcome, Survival):
        raise ValueError("This model has no classes. For two, use model.at_time(time).")
    if target_class is not None:
        return class_index("the target class", target_class, model.domain.class_var)
    if len(model.class_counts) != 2:
        return None
    if model.threshold is not None:
        return model.threshold.target
    return 0 if {rule.target for rule in model.rules} == {0} and not model.event_by else 1


def in_words(items: Sequence[str], word: str = "and") -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def _deciding_rules(model: RuleModel, contributions: np.ndarray) -> list[str]:
    texts = [f"Rule {index + 1} decides: {rule}." for index, rule in enumerate(model.rules)]
    texts.append("No rule fires, so the default rule decides.")
    return [texts[index] for index in FirstMatch.deciders(contributions)]


def _domain(model: RuleModel, source: Domain) -> Domain:
    outcome = model.outcome
    classes = outcome.outputs if isinstance(outcome, Classes) else ()
    proposed = [
        *(f"{index + 1}: {rule}" for index, rule in enumerate(model.rules)),
        "log hazard ratio" if isinstance(outcome, Survival) else f"predicted {outcome.name}",
        *(f"P({value})" for value in classes),
        "explanation",
    ]
    taken = [variable.name for variable in (*source.class_vars, *source.metas)]
    names = get_unique_names(taken, proposed, equal_numbers=False)
    count = len(model.rules)
    predicted, *probabilities, explanation = names[count:]
    return Domain(
        [ContinuousVariable(name, 3 if classes else None) for name in names[:count]],
        source.class_vars,
        [
            *source.metas,
            DiscreteVariable(predicted, classes) if classes else ContinuousVariable(predicted),
            *(ContinuousVariable(name, number_of_decimals=3) for name in probabilities),
            StringVariable(explanation),
        ],
    )
