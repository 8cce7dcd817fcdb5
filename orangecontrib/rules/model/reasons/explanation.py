"""The columns that raise or lower a class most, for each row."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from Orange.data import Domain, Variable
from Orange.data.table import DomainTransformationError

from ..columns import Columns
from ..matching.names import class_index
from ..rule_model import RuleModel
from ..units import source
from .effects import Term, term_effects, terms_of
from .wording import interval_on, phrases

NO_REASONS = (
    "Under first match one rule decides alone, so columns have no shares in the result. "
    "Learn with another resolution, or see each row's deciding rule in contributions_table."
)
_CELLS_AT_ONCE = 2**20
#: In log odds. Less than this is rounding error.
_NEGLIGIBLE = 1e-9


class Reason(str):
    """Such as "interest rate is 26, above 12"."""

    #: The name of the column.
    column: str
    #: What it adds to the class's log odds, against an average row.
    effect: float


def reasons(
    model: RuleModel, data: Any, target: str | int, top: int | None = 3
) -> list[list[Reason]]:
    """For each row, what raises the class `target` most against an average row, strongest first.

    Parameters
    ----------
    data
        A table, a row of one, or a DataFrame.
    target
        A class's name or index.
    top
        The most reasons for a row, or None for all. A row has none if nothing raises the class.
    """
    if not isinstance(model, RuleModel):
        raise TypeError(f"Reasons need a rule model, not {type(model).__name__}.")
    if top is not None and (not isinstance(top, Integral) or isinstance(top, bool) or top < 1):
        raise ValueError(f"top must be a whole number from 1 up, or None, not {top!r}.")
    index = class_index("target", target, model.domain.class_var)
    return Explanation(model, model.data_to_model_domain(data).X, index, data).raising(top)


class Explanation:
    """The columns' effects on some rows.

    Parameters
    ----------
    X
        Rows × the model's columns.
    targets
        A class index for all rows, or one for each.
    data
        The same rows as the user gave them, for their values before preprocessing.
    is_given
        Whether a column of `X` still has the values that `data` gives it.
    """

    def __init__(
        self,
        model: RuleModel,
        X: Any,
        targets: int | np.ndarray,
        data: Any = None,
        is_given: Callable[[Variable], bool] = lambda variable: True,
    ) -> None:
        if not model.resolution.is_sum:
            raise ValueError(NO_REASONS)
        self._model, self._data, self._is_given = model, data, is_given
        self._columns, self._terms = Columns(model.domain, X), terms_of(model)
        self._raw: dict[str, np.ndarray] = {}
        by_column: dict[str, list[int]] = {}
        for index, term in enumerate(self._terms):
            by_column.setdefault(term.column, []).append(index)
        n_rows, targets = X.shape[0], np.broadcast_to(targets, X.shape[0])
        #: The raw columns that the rules test, and rows × those columns, in log odds.
        self.names, self.effects = list(by_column), np.zeros((n_rows, len(by_column)))
        #: Rows × columns: the term that does most for the effect, whose cut the reason names.
        self._leading = np.zeros(self.effects.shape, dtype=np.intp)
        step = _CELLS_AT_ONCE // (len(self._terms) + 1) + 1
        for start in range(0, n_rows if self._terms else 0, step):
            rows = slice(start, start + step)
            parts = term_effects(model, self._terms, Columns(model.domain, X[rows]), targets[rows])
            for place, own in enumerate(by_column.values()):
                self.effects[rows, place] = total = parts[own].sum(axis=0)
                self._leading[rows, place] = np.take(own, (parts[own] * total).argmax(axis=0))

    def raising(self, top: int | None) -> list[list[Reason]]:
        return self._strongest(self.effects, top)

    def lowering(self, top: int | None) -> list[list[Reason]]:
        return self._strongest(-self.effects, top)

    def _strongest(self, strengths: np.ndarray, top: int | None) -> list[list[Reason]]:
        order = np.argsort(-strengths.round(12), axis=1, kind="stable")[:, :top]
        rows, ranks = np.nonzero(np.take_along_axis(strengths, order, axis=1) > _NEGLIGIBLE)
        places = order[rows, ranks]
        terms, texts = self._leading[rows, places], np.empty(len(rows), dtype=object)
        for index in np.unique(terms):
            texts[terms == index] = self._phrases(self._terms[index], rows[terms == index])
        found: list[list[Reason]] = [[] for _ in strengths]
        effects = self.effects[rows, places].tolist()
        for row, place, text, effect in zip(rows.tolist(), places.tolist(), texts, effects):
            reason = Reason(text)
            reason.column, reason.effect = self.names[place], effect
            found[row].append(reason)
        return found

    def _phrases(self, term: Term, rows: np.ndarray) -> np.ndarray:
        variable, column = self._own_values(term)
        values, inverse = np.unique(column[rows], return_inverse=True)
        interval = interval_on(variable, term.conditions, self._model.rules[term.rule])
        return np.array(phrases(variable, values, interval), dtype=object)[inverse]

    def _own_values(self, term: Term) -> tuple[Variable, np.ndarray]:
        """The column as the data has it, or else as the model sees it."""
        variable = raw = term.conditions[0].variable
        if self._data is not None and all(self._is_given(c.variable) for c in term.conditions):
            given = getattr(self._data, "domain", None)
            while not (isinstance(given, Domain) and raw in given) and (earlier := source(raw)):
                raw = earlier
        if raw is not variable:
            try:
                if raw.name not in self._raw:
                    self._raw[raw.name] = Columns.of(self._data, Domain([raw]))[raw]
                return raw, self._raw[raw.name]
            except DomainTransformationError:
                pass
        return variable, self._columns[variable]
