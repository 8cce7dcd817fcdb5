import numpy as np
import pytest
from Orange.data import Table

from benchmarks.planted import planted
from orangecontrib.rules.analysis.observations import Observations
from orangecontrib.rules.learners.sampling import Sampling
from tests.tables import visits

TITANIC, PLAIN = Table("titanic"), planted(200)[0]


def learnable(data):
    return Observations.learnable(data, Sampling.of(data))


def weighted(data, weights):
    return Table.from_numpy(data.domain, data.X, data.Y, W=np.asarray(weights, dtype=float))


def counted(data):
    """Each distinct row once, weighted by how often it occurs."""
    cells = np.column_stack([data.X, data.Y])
    _, rows, counts = np.unique(cells, axis=0, return_index=True, return_counts=True)
    return weighted(data[rows], counts)


TABLES = {
    "plain": (PLAIN, 200),
    "real duplicates": (TITANIC, 2201),
    "counts": (counted(TITANIC), 2201),
    "real duplicates, doubled": (TITANIC[np.tile(np.arange(2201), 2)], 2201),
    "groups": (visits(np.random.default_rng(0)), 100),
    "copies": (PLAIN[np.tile(np.arange(200), 3)], 200),
    "balancing": (weighted(PLAIN, 1 + 4 * PLAIN.Y), 200),
    "summing to 1": (weighted(PLAIN, np.full(200, 0.005)), 200),
}


@pytest.mark.parametrize("kind", TABLES)
def test_splits_share_out_all_the_weight(kind):
    data, n_observations = TABLES[kind]
    rows = learnable(data)
    assert rows.stratum_sizes.sum() == n_observations
    folds = rows.folds(4, 0)
    assert folds.sum(axis=0) == pytest.approx(rows.weights)
    assert folds.sum(axis=1) == pytest.approx(np.full(4, rows.weights.sum() / 4), rel=0.15)
    part = rows.part(folds[0])
    assert (part.W.sum() if part.has_weights() else len(part)) == pytest.approx(folds[0].sum())


@pytest.mark.parametrize("kind", sorted(TABLES.keys() - {"balancing"}))
def test_halves_vary_as_new_samples_would(kind):
    data, n = TABLES[kind]
    rows = learnable(data)
    rates = [np.average(rows.y, weights=rows.half([seed])) for seed in range(400)]
    rate = np.average(rows.y, weights=rows.weights)
    assert np.std(rates) == pytest.approx(np.sqrt(rate * (1 - rate) / n), rel=0.12)


def test_a_row_and_its_copies_stay_together():
    rows = learnable(TABLES["copies"][0])
    for split in rows.half([0]), *rows.folds(5, 0):
        assert set(split.reshape(3, 200).sum(axis=0)) == {0, 3}


def test_the_order_of_the_rows_does_not_choose_the_half():
    forward, backward = (learnable(d).half([0]) for d in (PLAIN, PLAIN[::-1]))
    assert forward.tolist() == backward[::-1].tolist()


def test_a_group_stays_together():
    rows = learnable(TABLES["groups"][0])
    for split in rows.half([0]), *rows.folds(5, 0):
        assert set(split.reshape(100, 4).sum(axis=1)) == {0, 4}
