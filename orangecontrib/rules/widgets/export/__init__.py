"""The views of Export Rules."""
