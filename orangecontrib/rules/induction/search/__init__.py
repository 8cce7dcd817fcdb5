"""One beam search over histograms, and the scores that it can look for."""
