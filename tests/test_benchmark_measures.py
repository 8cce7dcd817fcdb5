"""The benchmarks' measures, on cases whose answers are known."""

import numpy as np
import pytest
from Orange.data import Table
from scipy.special import softmax

from benchmarks.accuracy import fit_of
from benchmarks.planted import planted
from benchmarks.protocol import evaluate, folds, means, overall, shares_alike, slope, tables
from orangecontrib.rules import GivenRulesLearner


def calibrated(counts):
    """For groups of rows with these class counts: each row's class, and its group's shares."""
    counts = np.array(counts)
    groups, y = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    return y, (counts / counts.sum(axis=1, keepdims=True))[groups]


@pytest.mark.parametrize("counts", [[[9, 1], [4, 6], [2, 8]], [[7, 2, 1], [3, 3, 4], [1, 8, 6]]])
@pytest.mark.parametrize("factor", [0.25, 1, 2, -1])
def test_slope_undoes_a_factor_on_the_log_odds_whatever_their_shift(counts, factor):
    y, truth = calibrated(counts)
    stated = softmax(factor * np.log(truth) + np.arange(truth.shape[1]), axis=1)
    assert slope(y, stated) == pytest.approx(1 / factor, abs=1e-3)


def test_slope_ignores_a_class_without_rows():
    assert slope(*calibrated([[9, 0, 1], [4, 0, 6]])) == pytest.approx(1, abs=1e-3)


def test_slope_is_finite_where_the_probabilities_part_the_classes():
    assert 1 < slope(np.array([0, 1]), np.array([[0.6, 0.4], [0.4, 0.6]])) < np.inf


X = np.arange(1000)
LOW, ODD, THIRD = X < 500, X % 2 == 1, X % 3 == 0


@pytest.mark.parametrize(
    "models, shares",
    [
        ([[LOW, ODD], [ODD, LOW]], [1]),
        ([[LOW], [~LOW]], [1]),
        ([[LOW], [X < 600]], [1]),  # they correlate by 0.816
        ([[LOW], [X < 620]], [0]),  # and these by 0.783
        ([[LOW], [LOW, ODD, THIRD]], [2 / 4]),
        ([[LOW], [LOW, X < 510, ODD]], [3 / 4]),
        ([[LOW], [LOW], [ODD]], [1, 0, 0]),
        ([[LOW], [], []], [0, 0]),
    ],
)
def test_stability_is_the_share_of_two_models_rules_with_a_like_one(models, shares):
    coverages = [np.array(rules, bool).reshape(-1, len(X)).T for rules in models]
    assert shares_alike(coverages) == pytest.approx(shares)


def test_typed_rules_have_their_size_their_gap_and_full_stability():
    data = planted(300)[0]
    learner = GivenRulesLearner("x0 > 0.6 and x1 > 0.4 -> y = yes\nx2 <= 0.25 -> y = yes")
    figures = evaluate(fit_of(learner), data)
    assert (figures["rules"], figures["conditions"], figures["stability"]) == (2, 3, 1)
    x = data.X.T
    gaps = [
        data.Y[train][rows[train]].mean() - data.Y[test][rows[test]].mean()
        for rows in ((x[0] > 0.6) & (x[1] > 0.4), x[2] <= 0.25)
        for train, test in folds(data)
    ]
    assert figures["raw gap"] == pytest.approx(np.mean(gaps))
    assert figures["log loss"] < figures["base rates"]


def test_a_model_without_rules_has_the_base_rates_and_neither_gap_nor_stability():
    figures = evaluate(fit_of(GivenRulesLearner("")), Table("iris"))
    assert figures["log loss"] == pytest.approx(np.log(3)) == figures["base rates"]
    assert not {"gap", "stability"} & figures.keys()
    assert overall([figures])["worse"] == 0


def test_a_tables_gap_pools_the_rules_of_its_folds():
    assert means([{"gap": [0.1, 0.1, 0.1]}, {"gap": [0.5]}, {"gap": []}]) == {"gap": 0.2}


def test_a_panel_has_means_medians_the_top_gap_and_a_count_of_worse_tables():
    names = "log loss", "base rates", "rules", "conditions", "slope", "gap"
    rows = [(0.1, 0.5, 1, 1, 0.5, -0.4), (0.2, 0.5, 2, 2, 1, 0.1), (0.6, 0.5, 9, 9, 30, 0)]
    expected = dict(zip(names, (0.3, 0.5, 4, 4, 1, -0.1))) | {"top gap": 0.1, "worse": 1}
    assert overall([dict(zip(names, row)) for row in rows]) == pytest.approx(expected)


def test_a_folders_peers_file_is_skipped_without_a_word(tmp_path, capsys):
    Table("iris").save(str(tmp_path / "iris.tab"))
    (tmp_path / "peers.csv").write_text("data,log_loss\niris,0.1\n")
    assert list(tables(tmp_path)) == ["iris"]
    assert not capsys.readouterr().out
