"""A user's table or DataFrame, and which of its columns goes by a model's name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import pandas as pd
from Orange.data import Domain, Instance, Table, Variable
from Orange.data.sql.table import AUTO_DL_LIMIT, SqlTable

from ..lineage import change_of_meaning, family_names
from ..standalone import folded
from .cells import Cells
from .frames import as_pandas
from .names import AbsentColumns, MatchError, name_list, quoted

#: Frames of other libraries do too.
Data: TypeAlias = Table | Instance | pd.DataFrame | pd.Series


def in_memory(data: Table | Instance) -> Table:
    """A row as a table of one row, and a database's table downloaded, as Orange's widgets do."""
    if isinstance(data, Instance):
        return Table.from_list(data.domain, [data])
    if not isinstance(data, SqlTable):
        return data
    if len(data) >= AUTO_DL_LIMIT:
        raise ValueError(
            f"The data is in a database, and has {AUTO_DL_LIMIT:,} rows or more. Tick 'Download "
            "data to local memory' in SQL Table, or take fewer rows with Data Sampler."
        )
    return Table(data)


class GivenData:
    """`data` as a Table or a DataFrame, for a model whose columns are in `domains`."""

    def __init__(self, data: Data, domains: Sequence[Domain]) -> None:
        if not isinstance(data := as_pandas(data), Data):
            kind = type(data).__name__
            raise TypeError(f"Expected an Orange Table or a DataFrame, not {kind}.")
        if isinstance(data, pd.Series):
            data = data.to_frame().T
        if isinstance(data, pd.DataFrame):
            levels = [name for name in data.index.names if name is not None and name not in data]
            data = pd.DataFrame(data).reset_index(levels) if levels else data
        self.data = in_memory(data)
        self.is_table = isinstance(self.data, Table)
        self._domains = domains

    @cached_property
    def names(self) -> list[str]:
        if self.is_table:
            return [variable.name for variable in self.data.domain]
        return [str(name) for name in self.data.columns]

    @property
    def spare_names(self) -> list[str]:
        """Those that the model does not know."""
        return [name for name in self.names if name not in self._known]

    def has_name_like(self, name: str) -> bool:
        return folded(name) in self._places

    def has(self, variable: Variable) -> bool:
        """Whether Orange would find this very variable."""
        return self.is_table and variable in self.data.domain

    def has_exactly(self, variable: Variable) -> bool:
        """Whether it is among the table's features, just as the model has it."""
        if not self.has(variable):
            return False
        domain = self.data.domain
        is_feature = 0 <= domain.index(variable.name) < len(domain.attributes)
        return is_feature and _same_codes(domain[variable.name], variable)

    def is_in(self, domain: Domain) -> bool:
        if not self.is_table:
            return False
        own = self.data.domain
        return own is domain or (own == domain and all(map(_same_codes, own, domain)))

    def cells(self, variable: Variable) -> Cells:
        """The column of this variable's name. Raises a MatchError unless there is just one."""
        name = variable.name
        if not self.is_table:
            index = self._place(name)
            return Cells.of_series(self.names[index], self.data.iloc[:, index])
        domain = self.data.domain
        theirs = domain[name if name in domain else self.names[self._place(name)]]
        if theirs != variable and (change := change_of_meaning(theirs)):
            raise MatchError(
                f"The column {quoted(theirs.name)} was {change}, so it is not what the model "
                "expects. Connect the data from before that step: a model does its own "
                "preprocessing."
            )
        return Cells.of_table(self.data, theirs)

    def _place(self, name: str) -> int:
        """The index in `names` of the one column that goes by this name."""
        alike = self._places.get(folded(name), [])
        exact = [index for index in alike if self.names[index] == name]
        places = exact or [index for index in alike if self.names[index] not in self._known]
        if not places:
            raise AbsentColumns([name])
        listed = name_list([quoted(self.names[index]) for index in places])
        if len(places) > 1:
            raise MatchError(
                f"The columns {listed} could each be the model's {quoted(name)}. "
                "Keep one of them, or rename the others."
            )
        if not exact and self._unclaimed[folded(name)] > 1:
            raise MatchError(
                f"The column {listed} could be the model's {quoted(name)}, or another of its "
                "columns that differs only in letter case or spaces. Give it the exact name."
            )
        return places[0]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for index, name in enumerate(self.names):
            places[folded(name)].append(index)
        return places

    @cached_property
    def _known(self) -> set[str]:
        return family_names(variable for domain in self._domains for variable in domain)

    @cached_property
    def _unclaimed(self) -> Counter[str]:
        """For each folded name, how many of the model's columns lack an exact match."""
        return Counter(map(folded, self._known.difference(self.names)))


def _same_codes(first: Variable, second: Variable) -> bool:
    # Variables compare equal even when they list their values in another order.
    return first is second or not first.is_discrete or first.values == second.values
