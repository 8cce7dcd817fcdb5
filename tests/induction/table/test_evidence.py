import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.table.evidence import weigh_evidence
from orangecontrib.rules.induction.table.units import Agreement, Units

seeds = st.integers(0, 10**6)


def evidence(X, y, weights=None, groups=None):
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    return weigh_evidence(lambda j: X[j].astype(float), len(X), y, weights, "auto", groups)


@given(seeds)
def test_each_class_holds_its_effective_number_of_rows(seed):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.random((3, 80)), np.arange(80) % 3, rng.lognormal(size=80)
    found = evidence(X, y, weights)
    effective = np.bincount(y, weights) ** 2 / np.bincount(y, weights**2)
    assert np.bincount(y[found.rows], found.weights) == pytest.approx(effective)
    ratios = found.weights / weights[found.rows]
    assert np.ptp(ratios[y[found.rows] == 0]) < 1e-6


@given(seeds)
def test_rows_that_coincide_by_chance_count_and_copies_do_not(seed):
    rng = np.random.default_rng(seed)
    y, again = rng.integers(0, 2, 200), rng.integers(0, 200, 400)
    coarse, fine = rng.integers(0, 3, (3, 200)), rng.random((3, 200))
    assert evidence(coarse, y).weights.sum() == 200
    copied = evidence(fine[:, again], y[again])
    repeats = np.bincount(again)[again[copied.rows]]
    assert copied.has_copies and copied.units.observations.tolist() == [1] * len(set(again))
    for target in 0, 1:
        own = repeats[y[again[copied.rows]] == target]
        found = copied.weights[y[again[copied.rows]] == target]
        assert found == pytest.approx(own * own.sum() / np.sum(own**2))


@given(seeds)
def test_the_order_follows_neither_the_tables_nor_a_columns_units(seed):
    rng = np.random.default_rng(seed)
    X, y, order = rng.normal(size=(2, 60)), rng.integers(0, 2, 60), rng.permutation(60)
    X[0, :10] = np.nan
    rows = evidence(X, y).rows
    assert order[evidence(np.exp(X[:, order]), y[order]).rows].tolist() == rows.tolist()


@given(seeds)
def test_folds_share_out_the_evidence_evenly_by_class(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 2, (2, 30)), np.arange(30) % 2
    found = evidence(X, y, rng.integers(1, 40, 30))
    classes = y[found.rows]
    held = found.units.folds(classes, 5, seed) * found.units.observations
    assert held.sum(axis=0) == pytest.approx(found.units.observations)
    assert np.ptp(held[:, classes == 1].sum(axis=1)) <= 1 + 1e-9


@given(seeds)
def test_the_columns_are_ordered_by_their_contents(seed):
    rng = np.random.default_rng(seed)
    X, y, order = rng.normal(size=(8, 60)), rng.integers(0, 2, 60), rng.permutation(8)
    X[:3] = [np.where(y == 0, 0, rng.permutation(60)) for _ in range(3)]
    X[:3, y == 1] = X[:3, y == 1].argsort(axis=1)  # these three go with the class alike
    found, moved = evidence(X, y), evidence(X[order], y)
    assert order[moved.columns].tolist() == found.columns.tolist()
    assert moved.rows.tolist() == found.rows.tolist()


@given(seeds)
def test_within_a_class_evidence_is_in_proportion_to_weight(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.random((3, 200)), rng.integers(0, 2, 200)
    X[:, : rng.integers(100)] = 0
    rows = rng.integers(0, 200, rng.choice([200, 600]))
    weights = [np.ones(200), rng.integers(1, 4, 200), rng.lognormal(size=200)][seed % 3][rows]
    found = evidence(X[:, rows], y[rows], weights, None if seed % 2 else rows // 5)
    ratios = found.weights / np.bincount(found.places, weights)
    for target in 0, 1:
        own = ratios[y[rows][found.rows] == target]
        assert own == pytest.approx(own[0], rel=1e-5)


@given(seeds)
def test_the_correlation_in_groups_is_that_of_all_their_pairs(seed):
    rng = np.random.default_rng(seed)
    groups, counts = rng.integers(0, 8, 40), rng.integers(1, 3, 40)
    y = np.where(rng.random(40) < 0.7, groups % 3, rng.integers(0, 3, 40))
    residuals = np.eye(3)[y.repeat(counts)]
    residuals -= residuals.mean(axis=0)
    paired = (groups.repeat(counts)[:, None] == groups.repeat(counts)) & ~np.eye(
        counts.sum(), dtype=bool
    )
    expected = (residuals @ residuals.T)[paired].mean() / (residuals**2).sum(axis=1).mean()
    found = Agreement.of(groups, y, counts)
    assert found == pytest.approx((np.clip(expected, 0, 1), paired.sum() / 2))


@pytest.mark.parametrize("correlation", [0, 0.4, 1])
def test_shuffled_labels_keep_their_correlation_and_folds_their_groups(correlation):
    groups, rows = np.arange(20_000) // 4, np.arange(20_000)
    units = Units(np.ones(20_000, dtype=int), groups, correlation)
    y = units.shuffled((rows < 6000).astype(int), rows, np.random.default_rng(0))
    assert Agreement.of(groups, y, np.ones(20_000))[0] == pytest.approx(correlation, abs=0.03)
    held = units.folds(y, 5, 0)
    assert (held.sum(axis=0) == 1).all() and (held.sum(axis=1) == 4000).all()
    assert not np.ptp(held.reshape(5, -1, 4), axis=2).any()
