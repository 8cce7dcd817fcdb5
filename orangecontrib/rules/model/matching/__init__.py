"""Matching what a user gives, a table or a name, to what a model knows."""
