"""The sequential covering learner, and the record of its steps."""
