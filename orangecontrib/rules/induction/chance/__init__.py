"""What chance can do: the shuffled null, and the extreme value correction."""
