"""Samples of a large table, and weights that are carried from them."""

import numpy as np
import pytest

from orangecontrib.rules.induction.fit.pool import Candidate
from orangecontrib.rules.induction.fit.samples import sample_sizes, sampled, thinned
from orangecontrib.rules.induction.table.terms import Term
from tests.induction.problems import problem_of


@pytest.fixture(scope="module")
def rare():
    """40,000 rows, whose rare class has four times the odds above x = 0.5."""
    rng = np.random.default_rng(0)
    x = rng.random(40_000)
    odds = 0.01 * 4 ** (x > 0.5)
    return problem_of(x[None], rng.random(40_000) < odds / (1 + odds))


def test_a_sample_has_its_size_and_every_class(rare):
    assert sample_sizes(rare) == [24_000]
    part = sampled(rare, 4000)
    assert part.class_counts == pytest.approx(rare.class_counts / 10, rel=0.15)
    assert part.whole is rare and sampled(rare, 2).class_counts.min() >= 1


def test_thinning_keeps_the_rare_class_and_the_odds_ratio(rare):
    part = thinned(rare)
    assert part.class_counts[1] == rare.class_counts[1]
    assert part.class_counts[0] == pytest.approx(8000, rel=0.02)

    rule = Candidate((Term(0, low=0.5),), 1, 0.0)
    own, whole = (p.first_stage().changed(p.binned, [rule]).fit for p in (part, rare))
    assert own.weights == pytest.approx(whole.weights, abs=0.06)

    carried = own.carried(rare.loss, [rare.binned.firing(rule.terms)])
    assert carried.weights == pytest.approx(own.weights, abs=1e-3)
    assert carried.row_means(1).mean() == pytest.approx(rare.y.mean(), rel=1e-3)
