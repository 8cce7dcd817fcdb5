"""What the analyses ask of their inputs."""

import numpy as np
import pandas as pd
from Orange.data import Domain, Table

from ..model import RuleModel


def check_model(model: object) -> None:
    if not isinstance(model, RuleModel):
        raise TypeError(
            f"This needs a rule model of this add-on, not {type(model).__name__}. "
            "Pass its learner through ExtractedRulesLearner."
        )


def training_rows(model: RuleModel) -> Table | None:
    """The table that a learner was given. A model that was saved or built by hand has none."""
    return getattr(model, "original_data", None)


def seen_rows(data: Table, *learned_from: Table | None) -> int:
    """How many rows of `data` are rows of those tables, by Orange's row ids or by their values.

    Values tell only where chance seldom repeats a row, or where the whole table is the same.
    """
    seen = np.zeros(len(data), dtype=bool)
    for table in learned_from:
        if table is None:
            continue
        seen |= np.isin(data.ids, table.ids)
        if not (table.is_sparse() or data.is_sparse()):
            theirs, ours = (_row_hashes(rows, table.domain) for rows in (table, data))
            if len(np.unique(theirs)) >= 0.98 * len(theirs) or np.array_equal(theirs, ours):
                seen |= np.isin(ours, theirs)
    return int(seen.sum())


def _row_hashes(data: Table, domain: Domain) -> np.ndarray:
    frame = pd.DataFrame(data.transform(Domain(domain.attributes)).X)
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()
