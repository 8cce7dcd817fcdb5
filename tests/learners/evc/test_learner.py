"""The main learner: its promises, its parameters and Orange's protocol."""

import copy
import inspect
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from Orange.data import Table
from Orange.evaluation import AUC, CrossValidation
from Orange.preprocess import Discretize, Normalize
from Orange.widgets.evaluate.owparameterfitter import _search as fit_parameter
from scipy.special import logit

from benchmarks.planted import planted
from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner
from orangecontrib.rules.learners import checks
from tests.tables import noise, probabilities, table

both = pytest.mark.parametrize("refine", [True, False], ids=["refined", "published"])


@pytest.fixture(scope="module")
def saheart():
    return Table("saheart")


@pytest.fixture(scope="module")
def titanic():
    return Table("titanic")


def steps(rule):
    return sum(
        1 + (getattr(c, "low", None) is not None and c.high is not None) for c in rule.conditions
    )


@pytest.mark.slow
@both
@pytest.mark.parametrize("m", [0, 5])
@pytest.mark.parametrize("name", ["titanic", "saheart", "iris", "zoo"])
def test_the_mean_probability_over_a_rules_rows_is_its_quality(name, refine, m):
    data = Table(name)
    model = CN2EVCUnorderedLearner(refine=refine, m=m)(data)
    p = probabilities(model, data)
    assert model.rules
    for rule in model.rules:
        assert rule.weight > 0
        assert p[rule.covers(data), rule.target].mean() == pytest.approx(rule.quality, abs=1e-3)
        assert refine or rule.quality < rule.accuracy
    assert p.mean(axis=0) == pytest.approx(np.bincount(data.Y.astype(int)) / len(data), abs=1e-4)


def smooth(n_rows, seed):
    rng = np.random.default_rng(seed)
    columns = noise(rng, n_rows, 10)
    score = np.array([3, 2, 1.5, 1, 1]) @ (np.array([*columns.values()])[:5] - 0.5)
    return table(columns, rng.logistic(size=n_rows) < score)


@pytest.mark.slow
@both
@pytest.mark.parametrize("make", [smooth, lambda *a: planted(*a)[0]], ids=["smooth", "planted"])
def test_the_corrected_accuracy_is_that_on_unseen_rows(refine, make):
    raw, corrected, unseen = [], [], make(20_000, 99)
    for seed in range(12):
        model = CN2EVCUnorderedLearner(refine=refine)(make(400, seed))
        for rule, counts in zip(model.rules, model.distributions(unseen)):
            raw.append(rule.accuracy - counts[rule.target] / counts.sum())
            corrected.append(rule.quality - counts[rule.target] / counts.sum())
    assert abs(np.mean(corrected)) < 0.04
    assert np.mean(raw) > np.mean(corrected) + 0.015


def test_titanics_known_rules(titanic):
    found = {
        r.premise: list(r.distribution) for r in CN2EVCUnorderedLearner(refine=False)(titanic).rules
    }
    known = GivenRulesLearner(
        "sex = female AND status = first -> yes\n"
        "sex = male AND status = second AND age = adult -> no"
    )(titanic).rules
    assert [4, 141] in found.values() and [154, 14] in found.values()
    assert {tuple(rule.distribution) for rule in known} == {(4, 141), (154, 14)}
    assert [126, 344] in found.values() or [1364, 367] in found.values()  # female, or male


def test_on_saheart_a_rule_that_others_explain_weighs_less_than_a_weaker_one(saheart):
    model = CN2EVCUnorderedLearner(refine=False)(saheart)
    rules, covered = model.rules, model.coverage(saheart).T
    alone = logit([rule.quality for rule in rules]) - logit([*map(model.base_rate, rules)])
    weights = np.array([rule.weight for rule in rules])
    targets = np.array([rule.target for rule in rules])
    # What the other rules of its class already give a rule's rows.
    explained = [
        (weights * (targets == rule.target) @ covered)[rows].mean() - rule.weight
        for rule, rows in zip(rules, covered)
    ]
    assert np.mean(weights < alone) > 0.8
    assert np.corrcoef(explained, alone - weights)[0, 1] > 0.6


@both
def test_rules_come_heaviest_first_with_a_condition_per_column(saheart, refine):
    rules = CN2EVCUnorderedLearner(refine=refine)(saheart).rules
    assert [r.weight for r in rules] == sorted((r.weight for r in rules), reverse=True)
    assert all(len({c.variable for c in r.conditions}) == len(r.conditions) for r in rules)
    assert len(set(rules)) == len(rules)


def test_each_parameter_is_documented():
    names = set(inspect.signature(CN2EVCUnorderedLearner).parameters)
    assert names <= set(inspect.getdoc(CN2EVCUnorderedLearner).splitlines())


@pytest.mark.slow
@both
def test_limits_on_rules_hold(refine):
    def rules(**settings):
        return CN2EVCUnorderedLearner(refine=refine, **settings)(data).rules

    data = planted(1500, n_columns=8)[0]
    assert len(rules(max_rules=3)) == 3
    assert min(rule.coverage for rule in rules(min_coverage=400)) >= 400
    assert min(rule.distribution[rule.target] for rule in rules(min_improved=250)) >= 250
    assert max(map(steps, rules(max_rule_complexity=2))) == 2 < max(map(steps, rules()))
    assert {rule.target for rule in rules(target_class="no")} == {0}


@pytest.mark.slow
@both
def test_stricter_levels_give_less(saheart, refine):
    def conditions(**settings):
        learners = (
            CN2EVCUnorderedLearner(refine=refine, random_state=s, **settings) for s in (0, 1)
        )
        return [steps(rule) for learner in learners for rule in learner(saheart).rules]

    assert not conditions(rule_sig=1e-200)
    assert 0 < sum(conditions(att_sig=0.05)) < sum(conditions(att_sig=1))


@both
def test_m_pulls_the_qualities_towards_the_prior(refine):
    x = np.arange(100) % 2
    data = table({"x": x}, np.where(np.arange(100) < 10, 1 - x, x))
    plain, pulled = (CN2EVCUnorderedLearner(1, refine=refine, m=m)(data).rules[0] for m in (0, 50))
    assert pulled.quality == pytest.approx((50 * plain.quality + 50 * 0.5) / 100, abs=0.005)


@pytest.mark.slow
def test_the_published_search_follows_its_settings(saheart):
    def rules(**settings):
        return CN2EVCUnorderedLearner(None, refine=False, **settings)(saheart).rules

    usual = rules()
    for settings in {"width": 1}, {"nsampling": 3}, {"random_state": 1}, {"add_sub_rules": False}:
        assert set(rules(**settings)) != set(usual)
    assert np.mean([*map(steps, rules(add_sub_rules=False))]) > np.mean([*map(steps, usual)])


@pytest.mark.parametrize("max_rules", [6, "auto"])
def test_no_seed_reaches_the_default_model(saheart, max_rules):
    models = (CN2EVCUnorderedLearner(max_rules, random_state=s)(saheart) for s in (0, 1, None))
    assert len(set(map(str, models))) == 1


@both
def test_the_model_says_what_it_left_out(saheart, refine):
    assert "limit of 3 (max_rules)" in str(CN2EVCUnorderedLearner(3, refine=refine)(saheart))
    assert "max_rules" not in str(CN2EVCUnorderedLearner(None, refine=refine)(saheart))
    rng = np.random.default_rng(0)
    x = rng.random(300)
    data = table({"x": x}, np.where(np.arange(300) < 3, 2, x > 0.5))
    assert "c2" in next(
        n for n in CN2EVCUnorderedLearner(refine=refine)(data).notes if "No rule" in n
    )


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("max_rules", 0, "1 or more"),
        ("max_rules", "all", "'auto'"),
        ("max_rules", 2.5, "whole"),
        ("rule_sig", 5, "such as 0.05"),
        ("rule_sig", 0, "above 0"),
        ("att_sig", float("nan"), "above 0"),
        ("width", 0, "from 1"),
        ("nsampling", -1, "from 1"),
        ("m", -1, "0 or more"),
        ("min_coverage", "5", "a number"),
        ("refine", "no", "True or False"),
        ("random_state", -1, "0 or more"),
        ("n_jobs", 0, "-1"),
        ("target_class", "yse", "Did you mean 'yes'"),
        ("target_class", 2, "no, yes"),
    ],
)
def test_a_bad_parameter_is_named_with_its_mend(titanic, name, value, words):
    with pytest.raises(ValueError, match=f"{name}.*{words}"):
        CN2EVCUnorderedLearner(**{name: value})(titanic)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_VALUES"])
def test_a_table_past_a_limit_is_refused(titanic, monkeypatch, limit):
    monkeypatch.setattr(checks, limit, 2)
    with pytest.raises(ValueError, match="the limit is 2"):
        CN2EVCUnorderedLearner()(titanic)


def test_bad_weights_are_refused():
    with pytest.raises(ValueError, match="weights are negative"):
        CN2EVCUnorderedLearner()(table({"x": [1, 2]}, [0, 1], np.array([1.0, -1.0])))


@pytest.mark.slow
@pytest.mark.parametrize(("refine", "n_rows"), [(True, 3000), (True, 40_000), (False, 6000)])
def test_one_seed_gives_one_model_at_any_n_jobs(refine, n_rows):
    data = planted(n_rows, n_columns=40)[0]
    models = [CN2EVCUnorderedLearner(refine=refine, nsampling=4, n_jobs=n)(data) for n in (1, 2, 5)]
    for other in models[1:]:
        assert other.rules == models[0].rules
        assert [r.weight for r in other.rules] == [r.weight for r in models[0].rules]


@pytest.mark.slow
def test_fits_may_overlap(saheart):
    learner = CN2EVCUnorderedLearner()
    with ThreadPoolExecutor(3) as pool:
        texts = set(map(str, pool.map(learner, [saheart] * 3)))
    assert texts == {str(copy.deepcopy(learner)(saheart))}


@both
def test_the_table_is_left_as_it_was_and_unknown_classes_are_skipped(refine):
    data = Table("heart_disease").copy()
    with data.unlocked():
        data.Y[::7] = np.nan
        data.set_weights(2)
    before = data.copy()
    model = CN2EVCUnorderedLearner(refine=refine)(data)
    for part in "XYW":
        assert np.array_equal(getattr(data, part), getattr(before, part), equal_nan=True)
    assert str(model) == str(CN2EVCUnorderedLearner(refine=refine)(data[~np.isnan(data.Y)]))


@pytest.mark.parametrize("preprocessor", [Discretize(), Normalize()])
def test_a_preprocessed_model_takes_raw_data(saheart, preprocessor):
    model = CN2EVCUnorderedLearner(preprocessors=[preprocessor])(saheart)
    assert [r.covers(saheart).sum() for r in model.rules] == [r.coverage for r in model.rules]


@both
def test_progress_rises_to_one(saheart, refine):
    with_message, without = [], []
    learner = CN2EVCUnorderedLearner(refine=refine)
    learner(saheart, lambda fraction, message: with_message.append(fraction))
    learner(saheart, progress_callback=lambda fraction: without.append(fraction))
    for fractions in (with_message, without):
        assert fractions == sorted(fractions)
        assert len(set(fractions)) > 3
        assert (fractions[0], fractions[-1]) == (0, 1)


@pytest.mark.parametrize("at", [0, 0.05, 0.35, 0.45])
def test_a_callback_cancels_by_raising(at):
    def cancel(fraction, message=""):
        if fraction >= at:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        CN2EVCUnorderedLearner(n_jobs=2)(planted(20_000)[0], cancel)


def test_cross_validation(saheart):
    results = CrossValidation(k=3)(saheart, [CN2EVCUnorderedLearner()], suppresses_exceptions=False)
    assert AUC(results)[0] > 0.68


def test_rank_puts_the_true_columns_first():
    data = planted(3000)[0]
    scores = CN2EVCUnorderedLearner().score_data(data).ravel()
    assert set(np.argsort(-scores)[:8]) == set(range(8))


@pytest.mark.slow
def test_parameter_fitter(saheart):
    learner = CN2EVCUnorderedLearner(rule_sig=0.1)
    results = fit_parameter(saheart, learner, learner.fitted_parameters[0], learner.params, [1, 8])
    [(_, (few, _)), (_, (many, _))] = results[0]
    assert few < many


def test_repr_names_what_was_changed():
    assert repr(CN2EVCUnorderedLearner(max_rules=5)) == "CN2EVCUnorderedLearner(max_rules=5)"
