"""Which of a model's notes a widget shows as warnings."""

from ...learners.column_notes import TABLE_FAULTS
from ...model import RuleModel


def split_notes(model: RuleModel | None) -> tuple[list[str], list[str]]:
    """The notes that tell of a fault in the table, and the others. Each comes once."""
    notes = dict.fromkeys(() if model is None else model.notes)
    faults = [n for n in notes if n.startswith(TABLE_FAULTS)]
    return faults, [note for note in notes if note not in faults]
