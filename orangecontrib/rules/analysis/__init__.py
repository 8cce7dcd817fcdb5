"""What can be found out about a learner or a model, for scripts and widgets alike."""
