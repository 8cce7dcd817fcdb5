"""The published method: probabilistic covering, then forward selection."""
