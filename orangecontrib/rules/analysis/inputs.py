"""What the analyses ask of their inputs."""

import numpy as np
from Orange.data import Table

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
    """How many rows of `data` are rows of those tables, as Orange's row ids tell."""
    ids = [table.ids for table in learned_from if table is not None]
    return int(np.isin(data.ids, np.concatenate(ids)).sum()) if ids else 0
