"""Which of a model's notes a widget shows as warnings."""

from ...learners.column_notes import NUMBERS_THE_ROWS, READ_AS_TEXT
from ...learners.sampling import LEFT_OUT_NUMBERING
from ...model import RuleModel


def split_notes(model: RuleModel | None) -> tuple[list[str], list[str]]:
    """The notes that tell of a fault in the table, and the others. Each comes once."""
    notes = dict.fromkeys(() if model is None else model.notes)
    faults = [
        n for n in notes if n.startswith((NUMBERS_THE_ROWS, LEFT_OUT_NUMBERING, READ_AS_TEXT))
    ]
    return faults, [note for note in notes if note not in faults]
