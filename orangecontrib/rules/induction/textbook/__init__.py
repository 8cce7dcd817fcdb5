"""Sequential covering, in both directions."""
