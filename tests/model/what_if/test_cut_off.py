import numpy as np
import pytest
from hypothesis import given
from Orange.data import DiscreteVariable, Domain, Table, table_to_frame

from orangecontrib.rules.model.what_if.cut_off import CutOffCounter, cut_off_from_costs
from tests.nomogram_models import GRID, clinic, patients, random_models


@given(random_models())
def test_the_counts_are_those_of_predicting_with_the_threshold(model):
    rng, X = np.random.default_rng(0), GRID[::3]
    y = rng.choice([*range(len(model.class_counts)), np.nan], len(X))
    data = Table.from_numpy(model.domain, X, y, W=rng.integers(1, 4, len(X)).astype(float))
    counter, other = CutOffCounter(model, data, "b"), (y != 1) & ~np.isnan(y)
    for probability in (0, 1, *np.unique(model(data, model.Probs)[:, 1])[:4]):
        flagged = model.with_threshold(probability, "b")(data) == 1
        cells = [kind & side for kind in (y == 1, other) for side in (flagged, ~flagged)]
        cells += [np.isnan(y) & flagged, np.isnan(y)]
        assert counter.at(probability) == tuple(data.W[rows].sum() for rows in cells)


def test_classes_are_matched_by_name():
    model = clinic()
    data = patients(model)
    turned = data.transform(Domain(data.domain.attributes, DiscreteVariable("ill", ("yes", "no"))))
    for rows in (data, turned, table_to_frame(data)):
        assert CutOffCounter(model, rows, "yes").at(0.45)[:4] == (1, 1, 1, 1)
        assert CutOffCounter(model, rows, "yes").at(0.9).cost(5, 1) == 5


@pytest.mark.parametrize(("miss", "false_alarm"), [(5, 1), (1, 1), (0.2, 7)])
def test_no_cut_off_has_a_lower_expected_cost(miss, false_alarm):
    p = np.linspace(0, 1, 201)

    def cost(cut):
        return np.where(p >= cut, (1 - p) * false_alarm, p * miss).sum()

    assert cost(cut_off_from_costs(miss, false_alarm)) == pytest.approx(min(map(cost, p)))


def test_refusals():
    for bad in (0, -1, np.nan, np.inf, "5"):
        with pytest.raises(ValueError, match="miss must be a cost above 0"):
            cut_off_from_costs(bad, 1)
    with pytest.raises(ValueError, match="from 0 to 1"):
        CutOffCounter(clinic(), patients(clinic()), "yes").at(30)
