"""The views of Rule Stability."""
