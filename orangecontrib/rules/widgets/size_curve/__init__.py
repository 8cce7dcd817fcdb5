"""The plot of Rule Size Curve."""
