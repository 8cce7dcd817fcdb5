"""Whether some case fires certain rules and fails others.

A rule that fires narrows each of its columns. A rule that fails needs one column to fail it, which
makes this a satisfiability problem: it is searched exactly, up to a limit on the steps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..rule import Rule
from .trial_values import conditions_by_column, trial_values

MAX_STEPS = 2000

#: By column name, a bit set over the column's trial values.
_Choices = dict[str, int]


@dataclass(frozen=True)
class SearchResult:
    #: None if the search gave up.
    possible: bool | None
    #: If possible, the values of such a case.
    values: dict[str, float] | None = None
    #: If not, the indices of a few rules whose markers contradict each other.
    conflict: tuple[int, ...] = ()


def find_case(
    rules: Sequence[Rule], markers: Mapping[int, bool], near: Mapping[str, float] | None = None
) -> SearchResult:
    """Look for values on which each rule in `markers` fires (True) or fails for certain (False).

    A graded rule must fire in full, or not at all. The other rules may do anything. Values stay
    those of `near` where the markers allow.
    """
    search = _Search(rules, markers, near or {})
    try:
        choices = search.run(list(markers))
    except _TooManySteps:
        return SearchResult(None)
    if choices is None:
        return SearchResult(False, conflict=search.conflict())
    return SearchResult(
        True, {name: search.first_value(name, bits) for name, bits in choices.items()}
    )


def _bit_set(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class _TooManySteps(Exception):
    pass


class _Search:
    def __init__(
        self, rules: Sequence[Rule], markers: Mapping[int, bool], near: Mapping[str, float]
    ) -> None:
        self.markers, self.steps_left = markers, MAX_STEPS
        self.columns = {
            name: trial_values(conditions, near.get(name, np.nan))
            for name, conditions in conditions_by_column(rules).items()
        }
        #: A firing rule needs its values in all its columns, a failing rule in any one.
        self.needs: dict[int, _Choices] = {index: {} for index in markers}
        # Unknown columns come first: filling in a value is a smaller change than altering one.
        for name in sorted(
            self.columns, key=lambda name: not np.isnan(self.columns[name].values[0])
        ):
            column = self.columns[name]
            for index in column.degrees.keys() & markers.keys():
                flags = column.degrees[index] == 1 if markers[index] else column.failed[index]
                self.needs[index][name] = _bit_set(flags)
        #: The failing rules that the search branched on; the others took no part in its result.
        self.branched: set[int] = set()

    def first_value(self, name: str, bits: int) -> float:
        return float(self.columns[name].values[(bits & -bits).bit_length() - 1])

    def run(self, indices: list[int]) -> _Choices | None:
        """Choices whose first values obey these rules' markers, or None if there are none."""
        choices = {name: (1 << len(column.values)) - 1 for name, column in self.columns.items()}
        for index in indices:
            if self.markers[index]:
                for name, bits in self.needs[index].items():
                    choices[name] &= bits
        failing = [index for index in indices if not self.markers[index]]
        stack = [choices] if all(choices.values()) else []
        while stack:
            self.steps_left -= 1
            if self.steps_left < 0:
                raise _TooManySteps
            choices = stack.pop()
            unmet = self._tightest_unmet(failing, choices)
            if unmet is None:
                return choices
            self.branched.add(unmet)
            stack += reversed(self._branches(unmet, choices))
        return None

    def conflict(self) -> tuple[int, ...]:
        """After a failed run: drop every marker without which the rest still contradict."""
        kept = [index for index, fires in self.markers.items() if fires or index in self.branched]
        self.steps_left = MAX_STEPS
        try:
            for index in kept[::-1]:
                rest = [other for other in kept if other != index]
                if self.run(rest) is None:
                    kept = rest
        except _TooManySteps:
            pass  # They do contradict; only fewer of them might too.
        return tuple(sorted(kept))

    def _tightest_unmet(self, failing: list[int], choices: _Choices) -> int | None:
        """Of the rules that the first values do not fail, the one with the fewest ways to."""
        first = {name: bits & -bits for name, bits in choices.items()}
        ways = {
            index: sum(bool(choices[name] & bits) for name, bits in self.needs[index].items())
            for index in failing
            if not any(first[name] & bits for name, bits in self.needs[index].items())
        }
        return min(ways, key=ways.__getitem__, default=None)

    def _branches(self, index: int, choices: _Choices) -> list[_Choices]:
        """Split the choices by the first column that fails the rule."""
        branches = []
        for name, bits in self.needs[index].items():
            if choices[name] & bits:
                branches.append({**choices, name: choices[name] & bits})
                choices = {**choices, name: choices[name] & ~bits}
                if not choices[name]:
                    break
        return branches
