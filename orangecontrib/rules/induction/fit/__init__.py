"""The log-linear sum: its loss, its solver, and choosing rules for it."""
