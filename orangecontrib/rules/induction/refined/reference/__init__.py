"""The reference: a cross-validated model whose probabilities stand in for the noisy labels."""
