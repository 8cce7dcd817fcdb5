"""A validation's figures as Orange tables."""

from typing import TYPE_CHECKING

import numpy as np
from Orange.data import Table

from ..grids import as_table
from .kinds import MEASURES

if TYPE_CHECKING:
    from .result import Validation

ALL_ROWS = "all rows"


def measures(validation: "Validation") -> Table:
    lines = [
        (one.name, name, MEASURES[key].title, *part.measures.get(key, [np.nan] * 3))
        + (part.rows, part.events)
        for one in validation.both
        for name, part in [(ALL_ROWS, one), *one.subgroups.items()]
        for key in one.measures
    ]
    counts = validation.rows, validation.events
    lines += [
        (difference_title(validation), ALL_ROWS, MEASURES[key].title, *estimate, *counts)
        for key, estimate in validation.differences.items()
    ]
    numbers = "estimate", "low", "high", "rows", "events"
    return as_table("measures", lines, ("model", "subgroup", "measure"), numbers)


def calibration(validation: "Validation") -> Table:
    lines = [(one.name, *line) for one in validation.both for line in zip(*one.calibration)]
    return as_table("calibration", lines, ["model"], validation.calibration._fields)


def decisions(validation: "Validation") -> Table:
    lines = [(one.name, *line) for one in validation.both for line in zip(*one.decision_curve())]
    numbers = "cut-off", "net benefit", "net benefit of treating all", "hits", "false alarms"
    return as_table("decision curve", lines, ["model"], numbers)


def difference_title(validation: "Validation") -> str:
    return " − ".join(one.name for one in reversed(validation.both))
