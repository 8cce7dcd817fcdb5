import numpy as np
import pytest
from Orange.data import Table
from scipy.stats import sem
from sklearn.model_selection import StratifiedKFold

from benchmarks.planted import planted
from orangecontrib.rules import CN2EVCUnorderedLearner, size_curve
from orangecontrib.rules.analysis.size_curve import SizeCurve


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


def test_it_suggests_as_many_rules_as_were_planted():
    assert size_curve(CN2EVCUnorderedLearner(), planted(10_000)[0], 3).suggested_size == 4
