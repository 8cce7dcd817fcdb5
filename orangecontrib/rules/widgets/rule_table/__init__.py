"""The views of Rule Table."""
