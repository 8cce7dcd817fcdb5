"""The parts from which a nomogram is drawn, one under another."""
