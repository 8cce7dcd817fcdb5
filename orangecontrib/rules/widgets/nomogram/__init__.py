"""The nomogram's layout, drawing, what-if panel and score card."""

from .export import save_nomogram
from .score_card import score_card

__all__ = ["save_nomogram", "score_card"]
