"""The one place that finds a model's columns in a user's table or DataFrame."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, Table, Variable, table_from_frame
from Orange.data.util import get_unique_names

from ..lineage import family_names, inputs, is_chosen_by_cur, is_retyped
from .given import Data, GivenData
from .names import AbsentColumns, MatchError, MatchWarning, name_list, quoted
from .other_units import rescaled_twice


class Matcher:
    """Finds variables in `data` by name, and reads them by value.

    Parameters
    ----------
    data
        The user's rows.
    domain
        The model's columns.
    original
        Its columns before the learner's own preprocessors.
    marked
        The variables in which a category that the model lacks gets the code after the last one.
        In the others it is NaN, like an empty cell.
    """

    def __init__(
        self,
        data: Data,
        domain: Domain,
        original: Domain | None = None,
        marked: Collection[Variable] = (),
    ) -> None:
        self._domain, self._original = domain, domain if original is None else original
        self._given = GivenData(data, [self._domain, self._original])
        #: A Table or a DataFrame.
        self.data = self._given.data
        self._marked = marked
        #: The columns found so far; those derived from them are computed when asked for.
        self._read: dict[Variable, np.ndarray] = {}
        #: For a column in `_read`, the texts that are none of its categories.
        self._unseen: dict[Variable, list[str]] = {}
        #: Those that Orange computed from the whole table, since their inputs are not known.
        self._opaque: set[Variable] = set()

    def check(self, needed: Sequence[Variable]) -> list[str]:
        """Raise a MatchError unless all these can be had. Returns sentences on what is doubtful."""
        try:
            found = self._find_all([v for v in needed if not self._given.has_exactly(v)])
        except AbsentColumns as error:
            self._refuse_foreign()
            raise AbsentColumns(error.names, self._given.spare_names) from None
        if not needed:
            self._refuse_foreign()
        doubts = [doubt for variable in dict.fromkeys(found) if (doubt := self._doubt(variable))]
        return doubts + rescaled_twice(needed, self._read)

    def matrix(self, needed: Sequence[Variable]) -> tuple[Domain, np.ndarray | sp.spmatrix]:
        """A matrix that has these columns, and its domain: the table's own, if that will do."""
        self._require(needed)
        if self._given.is_table and all(map(self._given.has_exactly, needed)):
            return self.data.domain, self.data.X
        return Domain(needed), self._columns(needed)

    def column(self, variable: Variable) -> np.ndarray:
        """A float per row. Raises a MatchError, but does not warn."""
        return self._columns([variable])[:, 0]

    def column_or_unknown(self, variable: Variable) -> np.ndarray:
        """Any variable's values, a text meta's too; unknown if they cannot be had."""
        is_primitive = variable.is_primitive()
        with suppress(MatchError):
            return self.column(variable) if is_primitive else self._given.cells(variable).strings()
        return np.full(len(self.data), variable.Unknown, float if is_primitive else object)

    def table(self, needed: Sequence[Variable]) -> Table:
        """The rows in the model's domain. A column that is not needed may be left unknown."""
        data, domain = self.data, self._domain
        if self._given.is_in(domain):
            return data
        self._require(needed)
        if self._given.is_table and sp.issparse(data.X) and not self._has_mended(needed):
            return data.transform(domain)
        there = [index for index, v in enumerate(domain.attributes) if self._can_find(v)]
        X = np.full((len(data), len(domain.attributes)), np.nan, order="F")
        X[:, there] = self._columns([domain[index] for index in there])
        Y = self._stacked(map(self.column_or_unknown, domain.class_vars), float)
        metas = self._stacked(map(self.column_or_unknown, domain.metas), object)
        features = [
            _widened(v) if v in self._marked and (column == len(v.values)).any() else v
            for v, column in zip(domain.attributes, X.T)
        ]
        if any(ours is not theirs for ours, theirs in zip(features, domain.attributes)):
            domain = Domain(features, domain.class_vars, domain.metas)
        if not self._given.is_table:
            return Table.from_numpy(domain, X, Y, metas)
        table = Table.from_numpy(domain, X, Y, metas, data.W, data.attributes, data.ids)
        table.name = data.name
        return table

    def _require(self, needed: Sequence[Variable]) -> None:
        for doubt in self.check(needed):
            warnings.warn(doubt, MatchWarning, stacklevel=2)

    def _columns(self, variables: Sequence[Variable]) -> np.ndarray:
        """Rows × variables, of floats."""
        X = np.empty((len(self.data), len(variables)), order="F")
        sources = {variable: self._find(variable) for variable in variables}
        # Those with the same sources together, since they may share work, as PCA's do.
        derived = defaultdict(list)
        for variable in variables:
            if variable not in self._read:
                derived[tuple(dict.fromkeys(sources[variable]))].append(variable)
        computed: dict[Variable, np.ndarray] = {}
        for read, group in derived.items():
            table = self._table_of(read).transform(Domain(group))
            computed.update((variable, table.get_column(variable)) for variable in group)
        for index, variable in enumerate(variables):
            X[:, index] = computed[variable] if variable in computed else self._values(variable)
            if variable in self._marked and len(sources[variable]) == 1:
                [source] = sources[variable]
                unseen = self._is_unseen(source) & np.isnan(X[:, index])
                X[unseen, index] = len(variable.values)
        return X

    def _find_all(self, variables: Sequence[Variable]) -> list[Variable]:
        found: list[Variable] = []
        absent: list[str] = []
        for variable in variables:
            try:
                found += self._find(variable)
            except AbsentColumns as error:
                absent += error.names
        if absent:
            raise AbsentColumns(absent)
        return found

    def _find(self, variable: Variable) -> list[Variable]:
        """Read the variable, or else what it is computed from. Returns the variables read."""
        if variable in self._read:
            return [variable]
        if variable.compute_value is None or self._given.has(variable):
            return self._take(variable)
        if is_retyped(variable) and self._can_take(variable):
            return [variable]
        sources = inputs(variable)
        if sources is None and variable not in self._original:
            sources = self._original.attributes
        if sources is None:
            return self._compute_as_orange_does(variable)
        if is_chosen_by_cur(variable):
            self._read[variable] = self.column(sources[0])
            return [variable]
        try:
            return self._find_all(sources)
        except MatchError as error:
            # The table may have been saved after the preprocessing. Where that keeps the name,
            # only the values can tell, as the names of intervals do.
            by_name = variable.name not in family_names(sources)
            by_value = variable.is_discrete and not isinstance(error, AbsentColumns)
            if (by_name or by_value) and self._can_take(variable):
                if by_name or not self._unseen.get(variable):
                    return [variable]
                del self._read[variable]
            raise

    def _can_take(self, variable: Variable) -> bool:
        with suppress(MatchError):
            self._take(variable)
        return variable in self._read

    def _take(self, variable: Variable) -> list[Variable]:
        cells = self._given.cells(variable)
        if not variable.is_primitive():
            self._read[variable] = cells.strings()
        elif not variable.is_discrete:
            self._read[variable] = cells.numbers(variable)
        elif cells.texts == variable.values:
            self._read[variable] = cells.values
        else:
            self._read[variable], self._unseen[variable] = cells.categories(variable)
        return [variable]

    def _compute_as_orange_does(self, variable: Variable) -> list[Variable]:
        data = self.data if self._given.is_table else table_from_frame(self.data)
        alone = Domain([], metas=[variable])
        self._read[variable] = data.transform(alone).get_column(variable)
        self._opaque.add(variable)
        return [variable]

    def _has_mended(self, needed: Sequence[Variable]) -> bool:
        """Whether Orange's own conversion could give other values."""
        sources = self._find_all([v for v in needed if not self._given.has_exactly(v)])
        return not all(
            source in self._opaque or self._given.has_exactly(source) for source in sources
        )

    def _can_find(self, variable: Variable) -> bool:
        try:
            self._find(variable)
        except MatchError:
            return False
        return True

    def _refuse_foreign(self) -> None:
        features = (*self._original.attributes, *self._domain.attributes)
        if not features or any(map(self._given.has_exactly, features)):
            return
        shares_a_name = any(map(self._given.has_name_like, family_names(features)))
        if not shares_a_name and not any(map(self._can_find, features)):
            wanted = [variable.name for variable in self._original.attributes]
            raise AbsentColumns(wanted, self._given.names, foreign=True) from None

    def _is_unseen(self, variable: Variable) -> np.ndarray:
        if not self._unseen.get(variable):
            return np.zeros(len(self.data), dtype=bool)
        return self._read[variable] == len(variable.values)

    def _values(self, variable: Variable) -> np.ndarray:
        column = self._read[variable]
        if self._unseen.get(variable):
            return np.where(self._is_unseen(variable), np.nan, column)
        return column

    def _table_of(self, variables: Sequence[Variable]) -> Table:
        features = [variable for variable in variables if variable.is_primitive()]
        texts = [variable for variable in variables if not variable.is_primitive()]
        X = self._stacked(map(self._values, features), float)
        metas = self._stacked(map(self._values, texts), object)
        return Table.from_numpy(Domain(features, metas=texts), X, metas=metas)

    def _stacked(self, columns: Iterable[np.ndarray], dtype: type) -> np.ndarray:
        return np.column_stack([np.empty((len(self.data), 0), dtype), *columns])

    def _doubt(self, variable: Variable) -> str | None:
        name, column = quoted(variable.name), self._read[variable]
        if variable in self._opaque and len(column) and pd.isna(column).all():
            return f"The column {name} could not be computed from this data, so it is unknown."
        if not self._unseen.get(variable):
            return None
        unseen, filled = self._is_unseen(variable).sum(), np.sum(~np.isnan(column))
        if 2 * unseen <= filled:
            return None
        return (
            f"The model knows {'none' if unseen == filled else 'few'} of the values in the column "
            f"{name}, so its conditions there are undecided. The data has "
            f"{name_list(self._unseen[variable], 3)}; the model knows "
            f"{name_list(variable.values, 3)}."
        )


def _widened(variable: Variable) -> Variable:
    """The variable with one more value, for the categories that it lacks. It is still equal."""
    values = (*variable.values, get_unique_names(list(variable.values), "(unseen)"))
    return DiscreteVariable(variable.name, values, compute_value=variable.compute_value)
