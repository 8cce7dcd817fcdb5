"""Orange learners: each checks the table, calls induction and builds a model."""
