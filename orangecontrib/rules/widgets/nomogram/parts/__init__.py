"""The strips from which a nomogram is drawn, one under another."""
