"""Keeping the cells of training rows out of what is saved."""

import math
import re
from collections.abc import Iterable, Sequence

from Orange.data import DiscreteVariable, Domain, Variable

from .lineage import family, inputs

#: How the note on numbers in a text column begins.
READ_AS_TEXT = "Left out, as Orange read these numbers as text"
_QUOTED_CELL = re.compile(r""" \((['"])(\\.|(?!\1)[^\\])*\1\)""")
_BEST_RULE = re.compile(r"The best is IF .*, with(?= a chance probability)", re.DOTALL)


def unquoted(notes: Iterable[str], may_name_rule: bool) -> list[str]:
    """The notes without the cells that earlier versions quoted in them."""
    notes = (_QUOTED_CELL.sub("", n) if n.startswith(READ_AS_TEXT) else n for n in notes)
    return [note if may_name_rule else _BEST_RULE.sub("The best has", note) for note in notes]


def may_be_names(variables: Iterable[Variable], n_rows: float) -> bool:
    """Whether some column has so many categories that each may be a person."""
    most = min(max(math.sqrt(n_rows), 10), 100)
    return any(v.is_discrete and len(v.values) > most for v in family(list(variables)))


def without_names(domain: Domain, used: Sequence[Variable], n_rows: float) -> Domain:
    """With no categories in the unused columns that may be names."""
    read = family(used)
    needed = {v.name for v in read}
    if any(inputs(variable) is None for variable in read):  # it may read any feature
        needed.update(variable.name for variable in domain.attributes)
    emptied = {
        variable.name: DiscreteVariable(variable.name)
        for variable in (*domain.attributes, *domain.metas)
        if variable.name not in needed and may_be_names([variable], n_rows)
    }
    if not emptied:
        return domain
    features, metas = (
        [emptied.get(v.name, v) for v in vs] for vs in (domain.attributes, domain.metas)
    )
    return Domain(features, domain.class_vars, metas)
