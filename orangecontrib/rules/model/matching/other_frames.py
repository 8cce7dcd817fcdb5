"""Moved to frames.py."""

from .frames import as_pandas

__all__ = ["as_pandas"]
