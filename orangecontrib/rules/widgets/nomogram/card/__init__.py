"""A model as a card that a person can print and add up by hand."""
