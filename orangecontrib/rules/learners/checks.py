"""Refusing bad tables, with the cause and how to fix it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from Orange.data import Domain, Table, Variable

from ..model.endpoints import endpoints
from ..model.matching.frames import CODES, FEW
from ..model.matching.names import name_list, quoted
from ..model.text import is_dated

MAX_ROWS = 20_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 2_000_000_000
MAX_CLASSES = 500
MAX_VALUES = 1_000_000
#: Categories are misread numbers if at most so many of them are something else.
_MOST_STRAYS = 5
_DIGITS = r"(?:\d+|\d{1,3}(?:[ ,.'’\xa0\u202f]\d{3})+)(?:[.,]\d+)?(?:e[-+]?\d+)?"
#: The group is the unit.
NUMBER = re.compile(rf"[-+−]?(?:[$€£¥]\s*-?)?{_DIGITS}\s*([%$€£¥]|[^\W\d]{{0,8}})", re.I)
DATE = re.compile(r"\d{1,4}([-./]) ?\d\d?\1 ?(?:\d\d|\d{4}|\d)(?:[ T]\d\d?:.*)?")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|\d{4}-\d\d-\d\d([ T]\d\d:.*)?|\??", re.I)


def target_problem(domain: Domain) -> str | None:
    """Why no rules can predict this domain's target, if so."""
    if not domain.class_vars:
        return "The data has no target. Choose one with Select Columns."
    ends = endpoints(domain)
    if len(domain.class_vars) > 1 and not ends:
        return (
            f"The data has {len(domain.class_vars)} targets, and rules predict one. "
            "Keep one with Select Columns, or two that are a numeric time and an event."
        )
    target = ends.time if ends else domain.class_var
    if is_dated(target):
        return (
            f"The target '{target.name}' is a date or a time of day, and rules predict classes or "
            "numbers. Make a number of it with Formula, such as the days since a start."
        )
    if target.is_discrete and len(target.values) > MAX_CLASSES:
        return (
            f"The target '{target.name}' has {len(target.values):,} classes; the limit is "
            f"{MAX_CLASSES}. Merge rare ones with Edit Domain, or choose another target."
        )
    return None


def classes_problem(domain: Domain, subject: str | None) -> str | None:
    """Why `subject`, which works only with classes, cannot take this domain's target, if so."""
    if subject is not None and endpoints(domain):
        return (
            f"The data has 2 targets, as for a time and an event, and {subject} needs classes. "
            "Keep one categorical target, or use CN2 EVC Rules with its default method."
        )
    if subject is None or not domain.has_continuous_class:
        return None
    return (
        f"The target '{domain.class_var.name}' is numeric, and {subject} needs a categorical one. "
        "If its numbers stand for classes, make it categorical with Edit Domain; else Discretize "
        "it, or use CN2 EVC Rules with its default method."
    )


def domain_problem(domain: Domain) -> str | None:
    """Why no rules can be learned in this domain, if so."""
    if problem := target_problem(domain):
        return problem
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


def check_categories(features: Iterable[Variable]) -> None:
    """Raise for numbers or dates that became categories because of how some are written."""
    kinds = (
        ("numbers", NUMBER, "as plain numbers, such as 1250.5"),
        ("dates", DATE, "as 2024-01-31"),
    )
    for variable in features:
        if not variable.is_discrete or len(variable.values) <= FEW or CODES in variable.attributes:
            continue
        values = variable.values[:: len(variable.values) // 1000 + 1]
        for kind, pattern, form in kinds:
            n_strays = len(values) - count_alike(pattern, values)
            is_misread = n_strays <= min(_MOST_STRAYS, len(values) / 10)
            if is_misread and (odd := first_odd(variable.values)) is not None:
                raise ValueError(
                    f"The column {quoted(variable.name)} holds {kind}, but values such as "
                    f"{quoted(variable.values[odd])} made {len(variable.values):,} categories of "
                    f"it. Write them {form}, and leave unknown ones empty. If they are codes, "
                    f"give the column the label '{CODES}' in Edit Domain, or in a DataFrame the "
                    "type 'category'."
                )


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


def count_alike(form: re.Pattern[str], texts: Iterable[str]) -> int:
    """How many of the texts are a `NUMBER` with the same unit, or a `DATE` in the same style."""
    found = (form.fullmatch(text.strip()) for text in texts)
    return max(Counter(match[1] for match in found if match).values(), default=0)


def first_odd(texts: Sequence[object]) -> int | None:
    """The index of the first text that is not empty, a plain number or an ISO date."""
    odd = (i for i, t in enumerate(texts) if isinstance(t, str) and not _PLAIN.fullmatch(t.strip()))
    return next(odd, None)
