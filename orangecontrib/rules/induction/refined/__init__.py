"""The default method: rules chosen against a cross-validated reference."""
