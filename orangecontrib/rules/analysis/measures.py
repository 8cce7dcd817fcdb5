"""How good probabilities are. `y` is a class index per row; `probabilities` is rows × classes."""

import numpy as np
from sklearn.metrics import roc_auc_score

#: One confident mistake must not decide the mean.
LEAST_PROBABILITY = 0.001


def row_losses(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each row's log loss in nats."""
    return -np.log(probabilities[np.arange(len(y)), y].clip(min=LEAST_PROBABILITY))


def mean_auc(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean of one-against-rest over the classes that have rows."""
    aucs = [roc_auc_score(y == k, probabilities[:, k], sample_weight=weights) for k in np.unique(y)]
    return float(np.mean(aucs))
