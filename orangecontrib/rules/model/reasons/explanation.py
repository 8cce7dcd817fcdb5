"""The columns that raise or lower a class or a number most, for each row."""

from collections.abc import Collection
from numbers import Integral

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Variable

from ..conditions import Ramp
from ..lineage import origin
from ..matching import Data
from ..matching.columns import Columns
from ..matching.names import MatchError, class_index
from ..outcomes import Classes
from ..restating.readable import interval_on
from ..rule_model import RuleModel
from ..standalone import folded
from ..unknown_codes import codes_of
from .effects import Term, term_effects, terms_of
from .wording import against_usual, phrases

NO_REASONS = (
    "Under first match one rule decides alone, so columns have no shares in the result. "
    "Learn with another resolution, or see each row's deciding rule in contributions_table."
)
_CELLS_AT_ONCE = 2**21
#: How many reasons a sentence gives.
_NAMED = 3
#: An effect below this part of the largest weight is rounding error.
_NEGLIGIBLE = 1e-9


class Reason(str):
    """Such as "interest rate is 26, above 12"."""

    #: The name of the column.
    column: str
    #: What it adds to the class's log odds, or to the predicted number, against an average row.
    effect: float


def reasons(
    model: RuleModel, data: Data, target: str | int | None = None, top: int | None = 3
) -> list[list[Reason]]:
    """For each row, what raises the class `target` most against an average row, strongest first.

    Parameters
    ----------
    data
        A table, a row of one, or a DataFrame.
    target
        A class's name or index. For a number it is "higher", the default, or "lower".
    top
        The most reasons for a row, or None for all. A row has none if nothing raises the class.
    """
    if not isinstance(model, RuleModel):
        raise TypeError(f"Reasons need a rule model, not {type(model).__name__}.")
    if top is not None and (not isinstance(top, Integral) or isinstance(top, bool) or top < 1):
        raise ValueError(f"top must be a whole number from 1 up, or None, not {top!r}.")
    outcome, sign = model.outcome, 1
    if isinstance(outcome, Classes):
        index = class_index("target", target, outcome.variable)
    elif target is None or (way := folded(str(target))) == "higher":
        index = 0
    elif way == "lower":
        index, sign = 0, -1
    else:
        raise ValueError(f"target must be 'higher' or 'lower' for this model, not {target!r}.")
    return Explanation(model, model.data_to_model_domain(data).X, index, data).raising(top, sign)


class Explanation:
    """The columns' effects on some rows.

    Parameters
    ----------
    X
        Rows × the model's columns.
    targets
        An output's index for all rows, or one for each.
    data
        The same rows as the user gave them, for their values before preprocessing.
    changed
        The names of the columns of `X` that no longer hold what `data` gives them.
    """

    def __init__(
        self,
        model: RuleModel,
        X: np.ndarray | sp.spmatrix,
        targets: int | np.ndarray,
        data: Data | None = None,
        changed: Collection[str] = (),
    ) -> None:
        if not model.resolution.is_sum:
            raise ValueError(NO_REASONS)
        self._data, self._changed = data, changed
        self._columns, self._terms = Columns(model.domain, X), terms_of(model)
        self._unit = max((abs(rule.weight) for rule in model.rules), default=0.0) or 1.0
        self._raw: dict[str, np.ndarray] = {}
        by_column: dict[str, list[int]] = {}
        for index, term in enumerate(self._terms):
            by_column.setdefault(term.column, []).append(index)
        n_rows, targets = X.shape[0], np.broadcast_to(targets, X.shape[0])
        #: The raw columns that the rules test, and rows × those columns, in the link's unit.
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

    def raising(self, top: int | None, sign: int = 1) -> list[list[Reason]]:
        """For each row, so many of the columns that raise its output most; with −1, lower it."""
        found: list[list[Reason]] = [[] for _ in self.effects]
        rows, places, texts = self._strongest(sign * self.effects, top)
        for row, place, text in zip(rows.tolist(), places.tolist(), texts):
            reason = Reason(text)
            reason.column, reason.effect = self.names[place], self.effects.item(row, place)
            found[row].append(reason)
        return found

    def sentences(self) -> list[str]:
        """For each row, what takes it away from an average one, and what pulls back most."""
        away = np.where(self.effects.sum(axis=1) >= 0, 1, -1)
        sentences = np.full(len(away), "", dtype=object)
        for signs, top in ((away, _NAMED), (-away, 1)):
            rows, _, texts = self._strongest(self.effects * signs[:, None], top)
            starts = np.flatnonzero(np.diff(rows, prepend=-1)).tolist()
            sentences[rows[starts]] += np.array(
                [
                    f" {'Raised' if sign > 0 else 'Lowered'} by: {'; '.join(texts[start:end])}."
                    for sign, start, end in zip(
                        signs[rows[starts]].tolist(), starts, [*starts[1:], None]
                    )
                ],
                dtype=object,
            )
        return [text[1:] or "Nothing sets it apart from an average row." for text in sentences]

    def _strongest(
        self, strengths: np.ndarray, top: int | None
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Of rows × columns, each row's largest positive entries: their rows, columns and texts."""
        strengths = strengths / self._unit
        order = np.argsort(-strengths.round(12), axis=1, kind="stable")[:, :top]
        rows, ranks = np.nonzero(np.take_along_axis(strengths, order, axis=1) > _NEGLIGIBLE)
        places = order[rows, ranks]
        terms, texts = self._leading[rows, places], np.empty(len(rows), dtype=object)
        for index in np.unique(terms):
            own = np.flatnonzero(terms == index)
            texts[own] = self._phrases(self._terms[index], rows[own])
        return rows, places, texts.tolist()

    def _phrases(self, term: Term, rows: np.ndarray) -> np.ndarray:
        variable, column = self._own_values(term)
        values, first, inverse = np.unique(column[rows], return_index=True, return_inverse=True)
        interval = interval_on(variable, term.conditions, values[~np.isnan(values)])
        texts = np.array(phrases(variable, values, interval), dtype=object)
        ramp = next((c for c in term.conditions if isinstance(c, Ramp)), None)
        if ramp and not interval:
            beyond = ramp.degree(self._columns[ramp.variable][rows[first]]) - ramp.frequency
            sides = np.where(np.isnan(values), 0, beyond * np.sign(ramp.end - ramp.start))
            texts += np.array([against_usual(variable, s) for s in sides.tolist()], dtype=object)
        return texts[inverse]

    def _own_values(self, term: Term) -> tuple[Variable, np.ndarray]:
        """The column as the data has it, or else as the model sees it."""
        variable = raw = term.conditions[0].variable
        if self._data is not None and all(
            c.variable.name not in self._changed for c in term.conditions
        ):
            given = getattr(self._data, "domain", None)
            columns = given if isinstance(given, Domain) else ()
            raw = origin(variable, until=lambda v: codes_of(v) or v in columns)
        if raw is not variable:
            try:
                if raw.name not in self._raw:
                    self._raw[raw.name] = Columns.of(self._data, Domain([raw]))[raw]
                return raw, self._raw[raw.name]
            except MatchError:
                pass
        return variable, self._columns[variable]
