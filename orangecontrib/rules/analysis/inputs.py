"""What the analyses ask of their inputs."""

import numpy as np
import pandas as pd
from Orange.base import Model
from Orange.data import Domain, Table

from ..model import RuleModel
from ..model.matching import Data, Matcher
from ..model.matching.names import quoted
from ..model.rule_model import row_weights

#: So large a share of new rows may be like a training row by chance, and would flatter little.
_CHANCE_TWINS = 0.05


def check_model(model: object) -> None:
    if not isinstance(model, RuleModel):
        raise TypeError(
            f"This needs a rule model of this add-on, not {type(model).__name__}. "
            "Pass its learner through ExtractedRulesLearner."
        )


def training_rows(model: Model) -> Table | None:
    """The table that a learner was given. A model that was saved or built by hand has none."""
    return getattr(model, "original_data", None)


def has_outcome(model: RuleModel, data: Data) -> np.ndarray:
    """For each row, whether its target is known, or its time and its event."""
    return ~np.isnan(model.follow_up(data)[:, 0] if model.ends else model.classes_of(data))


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
            is_same = np.array_equal(np.sort(theirs), np.sort(ours))
            if is_same or len(np.unique(theirs)) >= 0.98 * len(theirs):
                twins = np.isin(ours, theirs)
                seen |= twins & (twins.sum() > _CHANCE_TWINS * len(data))
    return int(seen.sum())


def flattering_rows(model: Model, data: Data) -> str | None:
    """If the data has rows that the model learned from, a sentence that says so."""
    training, name, seen = training_rows(model), quoted(model.name), 0
    if training is not None:
        table = data if isinstance(data, Table) else Matcher(data, training.domain).table([])
        seen = seen_rows(table, training)
    elif isinstance(model, RuleModel) and _has_its_counts(model, data):
        seen = len(data)
    rows = "All" if seen == len(data) else f"{seen:,} of the {len(data):,}"
    advice = "Its figures are then too good: test it on new rows, or validate its learner."
    return f"{rows} rows look like training rows of {name}. {advice}" if seen else None


def _has_its_counts(model: RuleModel, data: Data) -> bool:
    """A saved model has only these left of its training rows."""
    weights, size = row_weights(data), model.outcome.size(model.class_counts)
    weights = weights * has_outcome(model, data)
    if not np.isclose(weights.sum(), size):
        return False
    covered = weights @ model.degrees(data)
    return bool(model.rules) and np.allclose(covered, [r.coverage for r in model.rules], rtol=1e-4)


def _row_hashes(data: Table, domain: Domain) -> np.ndarray:
    frame = pd.DataFrame(data.transform(Domain(domain.attributes)).X)
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()
