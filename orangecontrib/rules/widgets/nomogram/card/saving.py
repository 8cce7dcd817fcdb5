"""A card as a file."""

import os

from ....model import RuleModel
from ....model.matching import Data
from ...kit.page import save_page
from .text import score_card


def save_score_card(model: RuleModel, path: str | os.PathLike, data: Data | None = None) -> None:
    """Save `score_card` as a PDF of one page. Opens no window and needs no screen."""
    save_page(score_card(model, data=data), path, "Score card", landscape=True)
