"""Refusing bad tables and parameters, with the cause and the mend."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ..model.matching.names import class_index as class_index
from ..model.matching.names import name_list

MAX_ROWS = 20_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 2_000_000_000
MAX_CLASSES = 500
MAX_VALUES = 1_000_000


def domain_problem(domain: Domain) -> str | None:
    """Why no rules can be learned in this domain, if so."""
    if not domain.class_vars:
        return "The data has no target. Choose a categorical one with Select Columns."
    if len(domain.class_vars) > 1:
        return (
            f"The data has {len(domain.class_vars)} targets, and rules predict one. "
            "Keep one with Select Columns."
        )
    target = domain.class_var
    if not target.is_discrete:
        return (
            f"The target '{target.name}' is numeric, and rules need a categorical one. If its "
            "numbers stand for classes, make it categorical with Edit Domain; else Discretize it."
        )
    if len(target.values) > MAX_CLASSES:
        return (
            f"The target '{target.name}' has {len(target.values):,} classes; the limit is "
            f"{MAX_CLASSES}. Merge rare ones with Edit Domain, or choose another target."
        )
    if not domain.attributes:
        texts = [variable.name for variable in domain.metas if variable.is_string]
        hint = f" These were loaded as text: {name_list(texts)}." if texts else ""
        return f"The data has no features. Make some columns features with Select Columns.{hint}"
    if len(domain.attributes) > MAX_COLUMNS:
        return (
            f"The data has {len(domain.attributes):,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep fewer with Rank or Select Columns."
        )
    for variable in domain.attributes:
        if variable.is_discrete and len(variable.values) > MAX_VALUES:
            return (
                f"The column '{variable.name}' has {len(variable.values):,} values; the limit is "
                f"{MAX_VALUES:,}. Make it a meta with Select Columns."
            )
    return None


def check_table(data: Table) -> None:
    """Raise for a table that is unfit or too large. Reads none of its values."""
    reason = domain_problem(data.domain)
    if reason:
        raise ValueError(reason)
    n_rows = len(data)
    cells = n_rows * len(data.domain.attributes)
    if not n_rows:
        raise ValueError("The data has no rows. Check the filter or selection that it comes from.")
    if n_rows > MAX_ROWS:
        raise ValueError(
            f"The data has {n_rows:,} rows; the limit is {MAX_ROWS:,}. Use Data Sampler."
        )
    if cells > MAX_CELLS:
        raise ValueError(
            f"The data has {cells:,} cells (rows × columns); the limit is {MAX_CELLS:,}. "
            "Use Data Sampler, or keep fewer columns."
        )


def check_number(
    name: str, value: Any, least: float, most: float = math.inf, whole: bool = False
) -> None:
    if not _is_number(value, whole) or not least <= value <= most:
        kind = "a whole number" if whole else "a number"
        span = f"of {least:g} or more" if most == math.inf else f"from {least:g} to {most:,.0f}"
        raise ValueError(f"{name} must be {kind} {span}, not {value!r}.")


def check_probability(name: str, value: Any) -> None:
    if not _is_number(value) or not 0 < value <= 1:
        raise ValueError(f"{name} must be above 0 and at most 1, such as 0.05, not {value!r}.")


def check_flag(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_search(learner: Any) -> None:
    """The parameters that every learner with a beam search has."""
    check_number("width", learner.width, 1, 1000, whole=True)
    check_number("max_rule_complexity", learner.max_rule_complexity, 1, 100, whole=True)
    for name in ("min_coverage", "m"):
        check_number(name, getattr(learner, name), 0)
    if learner.random_state is not None:
        check_number("random_state", learner.random_state, 0, whole=True)
    if learner.n_jobs not in (None, -1):
        check_number("n_jobs, unless None or -1,", learner.n_jobs, 1, 1024, whole=True)


def _is_number(value: Any, whole: bool = False) -> bool:
    kind = Integral if whole else Real
    return isinstance(value, kind) and not isinstance(value, bool) and math.isfinite(value)  # type: ignore[arg-type]
