import numpy as np
import pytest
from Orange.data import Table
from Orange.data.sql.table import AUTO_DL_LIMIT, SqlTable
from Orange.preprocess import ProjectPCA
from scipy.stats import sem
from sklearn.model_selection import StratifiedKFold

from benchmarks.planted import planted
from orangecontrib.rules import CN2EVCUnorderedLearner, size_curve
from orangecontrib.rules.analysis.size_curve import SizeCurve
from tests.analysis.test_observations import counted


def test_the_suggestion_is_the_first_size_within_the_best_ones_error():
    losses = np.array([0.7, 0.46, 0.42, 0.44, 0.40, 0.41])
    errors = np.array([0.0, 0.10, 0.01, 0.01, 0.03, 0.01])
    curve = SizeCurve(np.arange(6), losses, errors, np.ones(6))
    assert (curve.best_size, curve.suggested_size) == (4, 2)
    assert curve.tolerated_loss == pytest.approx(0.43)


def test_the_last_point_is_plain_cross_validation():
    data, learner = Table("titanic"), CN2EVCUnorderedLearner(refine=False, nsampling=5)
    y, losses = data.Y.astype(int), np.empty(len(data))
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(y, y):
        model = learner(data[train])
        losses[test] = -np.log(model(data[test], model.Probs)[np.arange(len(test)), y[test]])
    curve = size_curve(learner, data, 3)
    assert curve.log_loss[-1] == pytest.approx(losses.mean())
    assert curve.log_loss_error[-1] == pytest.approx(sem(losses, ddof=0))


def test_copies_change_nothing():
    data, learner = planted(300)[0], CN2EVCUnorderedLearner(max_rules=3)
    once, thrice = (size_curve(learner, data[np.tile(np.arange(300), n)], 3) for n in (1, 3))
    assert thrice.log_loss_error[0] == pytest.approx(once.log_loss_error[0])
    assert thrice.log_loss.min() > once.log_loss.min() - once.log_loss_error[0]


def test_counts_are_split_as_their_rows_would_be():
    data, learner = Table("titanic"), CN2EVCUnorderedLearner(max_rules=3)
    spelled, short = (size_curve(learner, table, 3) for table in (data, counted(data)))
    assert short.log_loss[[0, -1]] == pytest.approx(spelled.log_loss[[0, -1]], abs=0.01)
    assert short.log_loss_error[0] == pytest.approx(spelled.log_loss_error[0], rel=0.05)


def test_a_large_database_table_and_an_array_are_refused():
    class Large(SqlTable):
        domain = Table("iris").domain

        def __len__(self):
            return AUTO_DL_LIMIT

    with pytest.raises(ValueError, match="in a database"):
        size_curve(CN2EVCUnorderedLearner(), object.__new__(Large))
    with pytest.raises(TypeError, match="Orange Table"):
        size_curve(CN2EVCUnorderedLearner(), np.zeros((9, 2)))


def test_it_works_behind_pca():
    learner = CN2EVCUnorderedLearner(max_rules=3, preprocessors=[ProjectPCA(2)])
    assert size_curve(learner, Table("iris"), 3).auc[-1] > 0.9


def test_it_suggests_as_many_rules_as_were_planted():
    assert size_curve(CN2EVCUnorderedLearner(), planted(10_000)[0], 3).suggested_size == 4
