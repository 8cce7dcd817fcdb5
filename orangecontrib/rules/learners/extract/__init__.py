"""Taking the rules out of another learner's model."""
