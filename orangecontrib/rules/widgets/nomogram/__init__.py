"""The nomogram's layout, drawing, what-if panel and score card."""

from .card.text import score_card
from .export import save_nomogram

__all__ = ["save_nomogram", "score_card"]
