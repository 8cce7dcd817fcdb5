"""Keeping the cells of training rows out of what is saved."""

import math
import re
from collections.abc import Iterable, Sequence

from Orange.data import DiscreteVariable, Domain, Variable

from .matching.lineage import family, inputs

#: How the note on numbers in a text column begins.
READ_AS_TEXT = "Left out, as Orange read these numbers as text"
_QUOTED_CELL = re.compile(r""" \((['"])(\\.|(?!\1)[^\\])*\1\)""")


def unquoted(notes: Iterable[str]) -> list[str]:
    """The notes without the cells that 0.2.0 quoted in them."""
    return [_QUOTED_CELL.sub("", n) if n.startswith(READ_AS_TEXT) else n for n in notes]


def without_names(domain: Domain, used: Sequence[Variable], n_rows: float) -> Domain:
    """With no categories in the unused columns that have so many that each may be a person."""
    read = family(used)
    needed, most = {v.name for v in read}, min(max(math.sqrt(n_rows), 10), 100)
    if any(inputs(variable) is None for variable in read):  # it may read any feature
        needed.update(variable.name for variable in domain.attributes)
    emptied = {
        variable.name: DiscreteVariable(variable.name)
        for variable in (*domain.attributes, *domain.metas)
        if variable.name not in needed
        and any(v.is_discrete and len(v.values) > most for v in family([variable]))
    }
    if not emptied:
        return domain
    features, metas = (
        [emptied.get(v.name, v) for v in vs] for vs in (domain.attributes, domain.metas)
    )
    return Domain(features, domain.class_vars, metas)
