"""The outcome against plain counting, and against scikit-learn's measures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import DiscreteVariable, Domain
from sklearn.metrics import log_loss, roc_auc_score

from orangecontrib.rules.model.outcomes import outcome_of

DOMAIN = Domain([], DiscreteVariable("y", ["a", "b", "c"]))
OUTCOME = outcome_of(DOMAIN)


@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, np.nan]), st.integers(1, 5))))
def test_a_tally_counts_the_rows_whose_class_is_known(rows):
    targets, weights = np.reshape(rows, (-1, 2)).astype(float).T
    tally = OUTCOME.tally(OUTCOME.encode(targets), weights)
    known = [y for y, weight in rows for _ in range(weight) if not np.isnan(y)]
    assert tally.tolist() == [known.count(k) for k in range(3)]
    expected = known.count(1) / len(known) if known else np.nan
    assert OUTCOME.mean(tally, 1) == pytest.approx(expected, nan_ok=True)


def test_the_measures_are_log_loss_and_auc():
    rng = np.random.default_rng(0)
    y, p = rng.integers(3, size=100), rng.dirichlet([5, 5, 5], 100)
    assert OUTCOME.losses(y, p).mean() == pytest.approx(log_loss(y, p))
    assert OUTCOME.discrimination(y, p) == pytest.approx(roc_auc_score(y, p, multi_class="ovr"))


def test_only_one_class_with_rows_is_constant():
    assert "class b" in outcome_of(DOMAIN, np.array([0, 4.0, 0])).why_constant()
    assert outcome_of(DOMAIN, np.array([0, 4.0, 1])).why_constant() is None
