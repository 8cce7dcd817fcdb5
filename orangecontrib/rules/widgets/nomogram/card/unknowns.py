"""What a card says about unknown values."""

from collections.abc import Callable, Iterable

import numpy as np
from Orange.data import Domain, Table, Variable

from ....model import Condition, Missing, Rule, RuleModel
from ....model.lineage import GUESS_VALUES, lineage, origin, source
from ....model.matching.names import name_list
from ....model.print_names import label_of
from ....model.text import spell_cut, spell_name
from ....model.unknown_codes import codes_of

_LISTED_VALUES = 100


class Unknowns:
    """How far a model's conditions hold when their values are unknown."""

    def __init__(self, model: RuleModel) -> None:
        self._used = model.used_variables
        # Through the model's preprocessors, which may fill a value in.
        given = model.original_domain.attributes
        blank = Table.from_numpy(Domain(given), np.full((1, len(given)), np.nan))
        self._blank = blank.transform(Domain(self._used))

    def shares(self, rule: Rule) -> list[float]:
        """How far each condition holds when it is left open."""
        return [
            c.share if isinstance(c, Missing) else c.firing(self._blank.get_column(c.variable))[0]
            for c in rule.conditions
        ]

    def cell(self, rule: Rule, lines: list[str], amount: Callable[[Condition, float], str]) -> str:
        """An entry level with each condition's `lines`. `amount` spells what a share gives."""
        entries = []
        for condition, share, line in zip(rule.conditions, self.shares(rule), lines):
            entry = (
                "see below" if _is_guessed(condition.variable) else amount(condition, float(share))
            )
            if isinstance(condition, Missing):
                entry = f"unlisted: {entry}" if condition.variable.is_discrete else "–"
            entries.append(entry + "\n" * line.count("\n"))
        return "\n".join(entries)

    def notes(self, rules: list[Rule]) -> str:
        """Which values count as unknown, and which no card can stand in for."""
        unseen = {c.variable.name: c.unseen for rule in rules for c in rule.conditions}
        known = [
            f"{_name(variable)}: {_values(variable, unseen[variable.name])}."
            for variable in self._used
            if variable.is_discrete and (source(variable) or variable).is_discrete
        ]
        sentences = ["A category is unknown too, unless it is listed here.", *known] * bool(known)
        sentences += code_sentences(self._used)
        if guessed := [_name(v) for v in self._used if _is_guessed(v)]:
            sentences.append(
                f"The card needs a value for {name_list(guessed)}: where it is unknown, the "
                "model's preprocessor guesses one."
            )
        return " ".join(sentences)


def code_sentences(variables: Iterable[Variable]) -> list[str]:
    """Which numbers mean unknown in these columns, or in those that they were made from."""
    sentences = []
    for variable in (origin(used, until=codes_of) for used in variables):
        if variable.is_continuous and (codes := codes_of(variable)):
            listed = " or ".join(spell_cut(variable, code) for code in codes)
            sentences.append(f"For {_name(variable)}, {listed} means unknown.")
    return list(dict.fromkeys(sentences))


def _name(variable: Variable) -> str:
    label = label_of(variable)
    return spell_name(label) if label == variable.name else label


def _values(variable: Variable, unseen: frozenset[int]) -> str:
    seen = [spell_name(name) for code, name in enumerate(variable.values) if code not in unseen]
    return name_list(seen, _LISTED_VALUES)


def _is_guessed(variable: Variable) -> bool:
    return any(isinstance(column.compute_value, GUESS_VALUES) for column in lineage(variable))
