"""Moved to lineage.py."""

from .lineage import GUESS_VALUES, is_rescaled, rescalings, source

__all__ = ["GUESS_VALUES", "is_rescaled", "rescalings", "source"]
