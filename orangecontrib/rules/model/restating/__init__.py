"""Undoing preprocessors."""

from .readable import restated

__all__ = ["restated"]
