"""Drawing and printing a score card."""
