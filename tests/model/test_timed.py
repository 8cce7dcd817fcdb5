"""Rule text, restating, reasons and cut-offs for a time to an event."""

import numpy as np
import pytest
from Orange.data import Domain, Table, table_to_frame
from Orange.preprocess import Normalize

from orangecontrib.rules import (
    CutOffCounter,
    GivenRulesLearner,
    LineCounter,
    contributions_table,
    read_rules,
    reasons,
    restated,
    rule_features,
)
from orangecontrib.rules.model.reading.completion import Completions
from orangecontrib.rules.model.reading.example import example_rule
from orangecontrib.rules.model.reading.parser import RuleTextError
from orangecontrib.rules.model.what_if.case import Case
from tests.model.timed import TEXT, risk_by, timed_model, trial

both = pytest.mark.parametrize("time", [None, 365])


def model_at(time):
    return timed_model() if time is None else timed_model().at_time(time)


def test_rules_are_read_though_a_feature_is_named_risk():
    rules = read_rules(TEXT, trial().domain)
    assert [rule.target for rule in rules] == [1, 1, 0]
    assert str(rules[1]) == "IF risk = high THEN risk is higher"


@pytest.mark.parametrize("ending", ["status = dead", "days is lower", "dead", "risk is high"])
def test_another_conclusion_is_told_what_to_write(ending):
    with pytest.raises(RuleTextError, match="write THEN risk is higher or THEN risk is lower"):
        read_rules(f"IF age > 50 THEN {ending}", trial().domain)


def test_a_printout_reads_back():
    model = timed_model()
    assert read_rules(str(model), model.domain) == model.rules
    for ratio in "<0.01", ">100":
        line = f"{ratio}  12  3  25.0%  –  40.0%  {model.rules[0]}"
        assert read_rules(line, model.domain) == model.rules[:1]


def test_completion_and_the_example():
    choices = Completions(trial().domain).after("IF age > 50 THEN ").choices
    assert choices == ["risk is lower", "risk is higher"]
    rule = example_rule(trial())
    assert rule.target == (risk_by(trial()[rule.covers(trial())], 365) > risk_by(trial(), 365))


@pytest.mark.parametrize("numeric_event", [False, True])
def test_line_counts_have_events_and_kaplan_meiers_risk(numeric_event):
    data = trial(numeric_event)
    counter, old = LineCounter(data), data[data.X[:, 0] > 60]
    [(_, counts)], horizon = counter.count("age > 60 -> higher").lines, counter.outcome.horizon
    assert (counts.covered, counts.events) == (len(old), np.sum(old.Y[:, 0] == 0))
    assert counts.mean == pytest.approx(risk_by(old, horizon))
    assert counts.base_rate == pytest.approx(risk_by(data, horizon))


@both
def test_restating(time):
    model = GivenRulesLearner("age > 60 -> higher", preprocessors=[Normalize()])(trial())
    [rule] = restated(model if time is None else model.at_time(time), trial())
    assert str(rule) == "IF age > 60 THEN risk is higher"
    with pytest.raises(ValueError, match="a time to an event, but the data's target holds classes"):
        restated(model, Table("iris"))


@both
def test_any_form_of_the_rows_gives_the_same(time):
    model, data = model_at(time), trial()[:30]
    forms = data.transform(Domain(data.domain.attributes)), table_to_frame(data), data.to_sparse()
    for form in forms:
        assert np.array_equal(model(form), model(data))
        assert np.array_equal(contributions_table(model, form).X, model.contributions(data))
    features = rule_features(model, data)
    assert features.X.shape == (30, 3) and np.array_equal(features.Y, data.Y)


def test_reasons_are_the_same_at_any_time_and_add_up_to_the_log_hazard_ratio():
    model, data = timed_model(), trial()[:30]
    raising, lowering = (reasons(model, data, way, None) for way in ("higher", "lower"))
    assert reasons(model.at_time(365), data, "yes", None) == raising
    sums = [sum(r.effect for r in up + down) for up, down in zip(raising, lowering)]
    assert np.ptp(sums - model(data)) < 1e-9


def test_sentences_give_the_hazard_ratio_or_the_risk():
    model, row = timed_model(), trial()[:1]
    table = contributions_table(model, row)
    assert table.get_column("log hazard ratio") == model(row)
    ratio, risk = np.exp(model(row)[0]), model.risk(row, 365)[0]
    assert table.metas[0, -1].startswith(f"status = dead: hazard ratio {ratio:.2f}. ")
    assert f"yes: {risk:.1%}. " in contributions_table(model.at_time(365), row).metas[0, -1]
    protective = GivenRulesLearner("arm = drug -> lower")(trial()).at_time(365)
    assert "= yes: " in contributions_table(protective, row).metas[0, -1]


@both
def test_a_case_ranges_over_its_unknown_values(time):
    model = model_at(time)
    case = Case.of_values(model, {"risk": 1, "arm": 0})
    young, old = (case.with_values({"age": age}).probabilities[-1] for age in (30, 90))
    span = case.probability_range
    assert (span.low[-1], span.high[-1]) == pytest.approx((young, old))


def test_a_cut_off_counts_censored_rows_as_kaplan_meier_does():
    model, data = timed_model().at_time(700), trial()
    for form in data, table_to_frame(data):
        counts = CutOffCounter(model, form, "yes").at(0.5)
        assert counts.hits + counts.misses == pytest.approx(len(data) * risk_by(data, 700))
        assert sum(counts[:4]) == pytest.approx(len(data)) and counts.unknown == 0
    with pytest.raises(ValueError, match="at_time"):
        CutOffCounter(timed_model(), data, "yes")


def test_rows_are_unknown_to_a_cut_off_if_no_follow_up_tells_of_them():
    model, data = timed_model().at_time(700), trial()
    bare, short = data.transform(Domain(data.domain.attributes)), data[data.Y[:, 1] < 300]
    assert CutOffCounter(model, bare, "yes").at(0.5).unknown == len(data)
    counts = CutOffCounter(model, short, "yes").at(0)
    assert (counts.hits, counts.unknown) == (np.sum(short.Y[:, 0] == 0), short.Y[:, 0].sum())
