"""A model on one page, for a reader who has never seen a rule."""

from ...model import RuleModel
from ...model.matching import Data
from .findings import Findings
from .page import as_file


def summary(
    model: RuleModel,
    data: Data,
    target: str | int | None = None,
    time: float | None = None,
    *,
    title: str = "",
) -> str:
    """One page of HTML: the segments that the rules name, counted on `data`, in plain sentences.

    Parameters
    ----------
    data
        A Table or a DataFrame with the model's columns and its target.
    target
        The class to speak of, by name or index. Of many classes, by default each rule's own.
    time
        For a time to an event, the risks are by this time. By default it is the model's horizon.
    title
        In the place of the page's own.
    """
    return as_file(Findings(model, data, target, time), title)
