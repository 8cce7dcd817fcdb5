"""A list of values as people type it. A comma or a space may part two, or stand inside one."""

import re
from contextlib import suppress

import numpy as np
from Orange.data import ContinuousVariable, Variable

from ...model.reading.literals import read_cut
from ...model.reading.names import Names
from ...model.text import spell_cut

_SURE = r"[;\t\n]|,?\s+and\s+"
_MAYBE_DATES = re.compile(r"\d-\d|\.\d+\.\d|[^-+\d\s.,;]")
_PART_OF_A_NUMBER = re.compile(r"0\d+")


def split_cuts(text: str, variable: Variable | None, values: np.ndarray | None = None) -> list[str]:
    """Each cut as rules spell it. The column's `values` may settle what could mean two things.

    Raises a ValueError for a text that is no list of cuts, or that stays ambiguous.
    """
    text = text.strip(" ,[](){}")
    if variable is None:
        if _MAYBE_DATES.search(text):  # left to the learner, which will have the column
            return _pieces(_SURE, text)
        variable = ContinuousVariable("cut")
    readings = _readings(text, variable)
    if len(readings) > 1:
        readings = _likely(readings, values)
    spelled = [[spell_cut(variable, cut) for cut in sorted(set(cuts))] for cuts in readings]
    if len(spelled) > 1:
        ways = " or ".join(f"'{join_cuts(cuts)}'" for cuts in spelled)
        raise ValueError(f"'{text}' can be read in more than one way. Write {ways}.")
    return spelled[0]


def split_categories(text: str, variable: Variable | None) -> list[str]:
    """Each as the column spells it. Raises a ValueError for one that it does not have."""
    if variable is None:  # left to the learner, which will have the column
        return _pieces(";", text)
    names, found = Names(variable.values), []
    for part in [text] if names.find(text) else _pieces(";", text):
        for name in [part] if names.find(part) else _pieces(",", part):
            if len(places := names.find(name)) != 1:
                raise ValueError(f"It has no value '{name}'. {names.advice(name)}")
            found.append(variable.values[places[0]])
    return list(dict.fromkeys(found))


def join_cuts(cuts: list[str]) -> str:
    return "; ".join(cuts)


def _pieces(separator: str, text: str) -> list[str]:
    return [piece.strip() for piece in re.split(separator, text) if piece.strip()]


def _readings(text: str, variable: Variable) -> list[tuple[float, ...]]:
    listed = _pieces(rf"{_SURE}|,\s+", text)
    splits = [_pieces(_SURE, text), listed]
    if variable.is_time:
        splits += [_pieces(rf"{_SURE}|(?<=\d{{4}}),", text), _pieces(r"[;,\s]", text)]
    elif listed == [text]:
        pieces = _pieces(r"\s" if re.search(r"\s", text) else ",", text)
        if not any(map(_PART_OF_A_NUMBER.fullmatch, pieces)):
            splits.append(pieces)
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            splits += [[text.replace(",", "")], [text.replace(",", ".") + "e0"]]
    readings = []
    for pieces in splits:
        with suppress(ValueError):
            readings.append(tuple(read_cut(variable, piece) for piece in pieces))
    # With no reading, this raises for the first cut that is wrong.
    return list(dict.fromkeys(readings)) or [tuple(read_cut(variable, piece) for piece in listed)]


def _likely(
    readings: list[tuple[float, ...]], values: np.ndarray | None
) -> list[tuple[float, ...]]:
    """People list cuts from low to high, inside the column, and no finer than it needs."""
    tests = [lambda cuts: list(cuts) == sorted(set(cuts))]
    if values is not None and len(values):
        tests.insert(0, lambda cuts: values.min() <= min(cuts) and max(cuts) <= values.max())
        if np.all(values == np.round(values)):
            tests.append(lambda cuts: not np.any(np.mod(cuts, 0.5)))
    for test in tests:
        readings = list(filter(test, readings)) or readings
    return readings
