"""Score cards: a few rules with small whole points."""
