"""The beam search against brute force."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.chance import evc
from orangecontrib.rules.induction.losses.cross_entropy import CrossEntropy
from orangecontrib.rules.induction.runtime import bits
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.induction.search.beam import Limits, search
from orangecontrib.rules.induction.search.scores import (
    LEAST_RAISE,
    chi_score,
    covering_score,
    residual_chi,
    residual_score,
)
from orangecontrib.rules.induction.table.binning import Binned

seeds = st.integers(0, 10**6)


class Small:
    """Two numeric and two categorical columns, with unknown values and maybe weights."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        n = int(rng.integers(20, 90))
        self.X = np.array([rng.integers(0, k, n) for k in (7, 4, 3, 2)], dtype=float)
        self.y = rng.random(n) < 0.2 + 0.5 * (self.X[0] > 3) * (self.X[2] != 1)
        self.y[:2] = True, False
        self.X[rng.random(self.X.shape) < 0.1] = np.nan
        self.weights = rng.choice([0.5, 1, 3], n) if seed % 2 else np.ones(n)
        self.workers = Workers()
        categorical = [False, False, True, True]
        self.binned = Binned(lambda j: self.X[j].copy(), categorical, self.weights, self.workers)
        self.table = self.weights.sum(), self.weights[self.y].sum()

    def conditions(self, column, among):
        """The rows of every condition that parts the known values among some rows."""
        x = self.X[column]
        values = np.unique(x[among & ~np.isnan(x)])
        if column < 2:
            every = np.unique(x[~np.isnan(x)])[:-1]
            masks = [mask for cut in every for mask in (x <= cut, x > cut)]
        else:
            sets = (s for k in range(1, len(values)) for s in combinations(values, k))
            masks = [np.isin(x, chosen) for chosen in sets]
        narrowed = [among & mask for mask in [*masks, np.isnan(x)]]
        return [mask for mask in narrowed if 0 < mask.sum() < among.sum()]

    def refinements(self, among):
        return [mask for column in range(4) for mask in self.conditions(column, among)]

    def counts(self, mask):
        return self.weights[mask].sum(), self.weights[mask & self.y].sum()

    def chi(self, mask):
        return evc.chi(*self.counts(mask), *self.table)

    def search(self, score, rows=None, **limits):
        return search(self.binned.grid, score, Limits(**limits), self.workers, rows)

    def rows_of(self, beam, node):
        return bits.unpack(beam.rows[node], len(self.y))


def best(beam, length=1):
    return beam.scores[beam.best[length - 1]] if len(beam.best) >= length else 0.0


@given(seeds, st.integers(0, 3))
def test_each_columns_best_condition(seed, column):
    t = Small(seed)
    t.X[np.arange(4) != column] = 0
    binned = Binned(lambda j: t.X[j].copy(), t.binned.categorical, t.weights, t.workers)
    beam = search(binned.grid, chi_score(t.y, t.weights), Limits(), t.workers)
    expected = max(map(t.chi, t.conditions(column, np.ones_like(t.y))), default=0)
    assert best(beam) == pytest.approx(expected)


@given(seeds, st.sampled_from([1, 8]))
def test_each_length_holds_the_best_new_refinement_of_the_one_before(seed, min_coverage):
    t = Small(seed)
    beam = t.search(chi_score(t.y, t.weights), width=3, max_length=4, min_coverage=min_coverage)
    for parents, level in zip([range(1), *beam.levels], beam.levels):
        seen = [t.rows_of(beam, node) for node in range(level.start)]
        masks = [m for node in parents for m in t.refinements(t.rows_of(beam, node))]
        top = max((m for m in masks if t.counts(m)[0] >= min_coverage), key=t.chi)
        assert beam.scores[level[0]] <= t.chi(top) + 1e-9
        if not any(np.array_equal(top, rows) for rows in seen):
            assert beam.scores[level[0]] == pytest.approx(t.chi(top))


@given(seeds)
def test_a_nodes_path_rows_and_score_agree_and_no_two_nodes_share_rows(seed):
    t = Small(seed)
    beam = t.search(chi_score(t.y, t.weights))
    for node in beam.nodes:
        mask = t.binned.mask(beam.path(node, t.binned))
        assert np.array_equal(mask, t.rows_of(beam, node))
        assert beam.scores[node] == pytest.approx(t.chi(mask))
    assert len({beam.rows[node].tobytes() for node in beam.nodes}) == len(beam.nodes)


@given(seeds)
def test_the_residual_search_from_some_rows(seed):
    t = Small(seed)
    p, start = t.rng.uniform(0.05, 0.7, len(t.y)), t.rng.random(len(t.y)) < 0.8
    variances = t.weights * p * (1 - p)

    derivatives = CrossEntropy(t.y.astype(int), t.weights).derivatives(1, p)

    def score(mask):
        sums = variances, t.weights * (t.y - p), variances * (1 - 2 * p)
        return residual_chi(*(values[mask].sum() for values in sums), variances.sum())

    beam = t.search(residual_score(derivatives, variances.sum()), bits.pack(start))
    assert best(beam) == pytest.approx(max(map(score, t.refinements(start))))
    assert [beam.scores[n] for n in beam.nodes] == pytest.approx(
        [score(t.rows_of(beam, n)) for n in beam.nodes]
    )


@given(seeds, st.sampled_from([0.0, 2.0]))
def test_covering_finds_the_highest_quality_that_raises_a_row(seed, m):
    t = Small(seed)
    held = t.rng.uniform(t.table[1] / t.table[0], 0.9, len(t.y))
    raising = []
    for mask in t.refinements(np.ones_like(t.y)):
        quality = evc.quality(*t.counts(mask), *t.table, 1.0, 3.0, m)
        if (quality >= held[mask & t.y] + LEAST_RAISE).any():
            raising.append(quality)
    score = covering_score(chi_score(t.y, t.weights), 1 - held, np.array([[1.0, 3.0]]), m, 0.0)
    found = best(t.search(score, max_length=1))
    assert found == pytest.approx(1 + max(raising)) if raising else found <= 0


@given(seeds)
def test_in_covering_each_later_condition_passes_its_test(seed):
    t = Small(seed)
    room = np.full(len(t.y), 1 - t.table[1] / t.table[0])
    beam = t.search(covering_score(chi_score(t.y, t.weights), room, np.full((5, 2), 2.0), 0.0, 1.5))
    for level in beam.levels[1:]:
        for node in level:
            own, parent = (t.counts(t.rows_of(beam, n)) for n in (node, beam.links[node, 0]))
            assert evc.chi(*own, *parent) >= 1.5 - 1e-9
