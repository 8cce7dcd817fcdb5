"""Models to export, and rows that try them: unknown values, unseen categories, dates, odd names."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess import Continuize, Discretize, EqualFreq, EqualWidth, Impute, Normalize
from Orange.preprocess.impute import AsValue

from orangecontrib.rules.model import (
    FirstMatch,
    Interval,
    Linear,
    LogLinear,
    Missing,
    NaiveBayes,
    Ramp,
    Rule,
    RuleModel,
    ValueSet,
    Vote,
)
from orangecontrib.rules.model.matching.columns import Columns
from orangecontrib.rules.model.outcomes import outcome_of

#: Orange's imputing "as a distinct value" warns of itself.
ORANGE_WARNINGS = pytest.mark.filterwarnings(
    "ignore:IsDefined should define", "ignore:invalid value encountered in cast"
)
RESOLUTIONS = ["log-linear", "naive-bayes", "vote", "first-match"]
AMOUNT, JOB, DAY, GRADE = 'a "mount"; --', "=job's\nname", "Dan (čas)", "<r>grade*</r>"
JOBS = ["=1+1", "it's", 'two\nlines "x"', "Écrivain", "a\\b %s ?", "never seen"]
DOMAIN = Domain(
    [
        ContinuousVariable(AMOUNT),
        DiscreteVariable(JOB, JOBS),
        TimeVariable(DAY, have_date=1, have_time=1),
        DiscreteVariable(GRADE, ["0", "1", "2.5"]),
    ],
    DiscreteVariable("the 'class'", ["=no", 'y"es\n', "may'be"]),
)


def rows(seed, n_rows, n_jobs):
    rng = np.random.default_rng(seed)
    amount = rng.integers(0, 30, n_rows) / 10
    X = np.column_stack(
        [
            np.where(amount > 1.5, amount + 6, amount),  # a gap, which leaves a bin empty
            rng.integers(0, n_jobs, n_rows),
            1.7e9 + 20_000.5 * rng.integers(0, 40, n_rows),
            rng.integers(0, 3, n_rows),
        ]
    )
    X[rng.random(X.shape) < 0.15] = np.nan
    return Table.from_numpy(DOMAIN, X, rng.integers(0, 3, n_rows))


TRAINING = rows(0, 200, len(JOBS) - 1)


def new_rows(n_rows=60):
    """A DataFrame. It has an `id`, a job that training lacked, and one that the domain lacks."""
    X = rows(1, n_rows, len(JOBS)).X
    frame = pd.DataFrame({"id": range(n_rows), AMOUNT: X[:, 0]})
    for j in 1, 3:
        frame[DOMAIN[j].name] = [None if np.isnan(v) else DOMAIN[j].values[int(v)] for v in X[:, j]]
    frame[DAY] = pd.to_datetime(X[:, 2], unit="s").round("ms")
    frame.loc[::7, JOB] = "pilot"
    frame.loc[::9, GRADE] = "7"
    frame.loc[::11, AMOUNT] = 4.5
    return frame


def as_value(data):
    made = [AsValue()(data, variable) for variable in data.domain.attributes]
    columns = [v for part in made for v in (part if isinstance(part, tuple) else [part])]
    return data.transform(Domain(columns, data.domain.class_var))


PREPROCESSORS = {
    "raw": [],
    "normalize": [Normalize(normalize_datetime=True)],
    "impute": [Impute()],
    "continuize": [Continuize()],
    "discretize": [Discretize(EqualWidth(6))],
    "as value": [as_value],
    "one-hot, impute, scale": [Continuize(), Impute(), Normalize()],
    "impute, ordinal": [Impute(), Continuize(multinomial_treatment=Continuize.AsNormalizedOrdinal)],
    "scale, bin, impute": [Normalize(), Discretize(EqualFreq(4)), Impute()],
    "bin, one-hot": [Discretize(EqualFreq(3)), Continuize()],
}


@cache
def preprocessed(name):
    data = TRAINING
    for step in PREPROCESSORS[name]:
        data = step(data)
    return data


def random_model(seed, resolution="log-linear", behind="raw", n_rules=8):
    """Conditions of every kind, with their cuts on values that occur, counted on the training."""
    rng, data = np.random.default_rng(seed), preprocessed(behind)
    domain, y = data.domain, data.Y.astype(int)

    def condition(j):
        variable, column = domain[j], data.X[:, j]
        if rng.random() < 0.15:
            return Missing(variable)
        if variable.is_discrete:
            count = len(variable.values)
            codes = rng.choice(count, rng.integers(1, count), replace=False)
            return ValueSet(variable, frozenset(codes.tolist()))
        low, high = np.sort(rng.choice(np.unique(column[~np.isnan(column)]), 2)).tolist()
        ends = [(low, None), (None, high), (low, high)][rng.integers(3)]
        return Interval(variable, *ends, *(rng.random(2) < 0.5).tolist())

    rules = []
    for _ in range(n_rules):
        tested = rng.choice(len(domain.attributes), rng.integers(1, 4), replace=False)
        weight = rng.integers(1, 3) if resolution == "vote" else rng.normal(1, 1)
        rule = Rule(tuple(map(condition, tested)), int(rng.integers(3)), domain, float(weight))
        rule = rule.counted(Columns(domain, data.X), y, np.ones(len(y)))
        rules.append(replace(rule, quality=rng.random()))
    counts = np.bincount(y).astype(float)
    settled = {
        "log-linear": LogLinear(rng.normal(size=3)),
        "naive-bayes": NaiveBayes(np.log(counts / counts.sum())),
        "vote": Vote(np.zeros(3), counts / counts.sum(), 2),
        "first-match": FirstMatch(np.zeros(3), rng.integers(0, 9, (n_rules + 1, 3)) * 1.0, 1),
    }[resolution]
    default = Rule((), getattr(settled, "default_class", 0), domain, 0.0, counts, 0.5)
    model = RuleModel(
        domain, rules, settled, counts, ["A note."], None if settled.link else default
    )
    model.original_domain = DOMAIN
    return model


def graded_model(seed, behind="raw", unit=None, n_rules=8):
    """Most rules have a ramp. With a `unit` the target is a number of about that size."""
    model, data = random_model(seed, "log-linear", behind, n_rules), preprocessed(behind)
    rng, domain, y = np.random.default_rng(seed), model.domain, data.Y.astype(int)
    if unit:
        domain, y = Domain(domain.attributes, ContinuousVariable("it's price")), unit * (y - 3.0)
    numeric = [v for v in domain.attributes if v.is_continuous and v.name in (AMOUNT, DAY)]
    rules = []
    for index, rule in enumerate(model.rules):
        conditions = rule.conditions
        if numeric and index % 4:
            variable = numeric[rng.integers(len(numeric))]
            column = data.get_column(variable)
            ends = rng.choice(np.unique(column[~np.isnan(column)]), 2, replace=False).tolist()
            conditions = (*conditions[1:], Ramp(variable, *ends))
        rule = replace(rule, conditions=conditions, domain=domain)
        if unit:
            weight = unit * (rule.weight - 1)
            rule = replace(rule, target=int(weight > 0), weight=weight)
        rules.append(rule.counted(Columns(domain, data.X), y, np.ones(len(y))))
    resolution = Linear(np.array([-2.0 * unit]), 0.7 * unit) if unit else model.resolution
    counts = outcome_of(domain).tally(y, np.ones(len(y)))
    model = RuleModel(domain, rules, resolution, counts, model.notes)
    model.original_domain = Domain(DOMAIN.attributes, domain.class_var)
    return model


def graded_kinds():
    for seed, behind in enumerate(PREPROCESSORS):
        yield f"graded, {behind}", graded_model(seed, behind)
        yield f"linear, {behind}", graded_model(seed + 10, behind, unit=10.0 ** (3 * seed - 12))
    yield "linear, no rules", graded_model(0, unit=1, n_rules=0)


def every_kind():
    """Each resolution behind each preprocessor, with no rules, and with a cut-off that rows hit."""
    for seed, behind in enumerate(PREPROCESSORS):
        for resolution in RESOLUTIONS:
            yield f"{resolution}, {behind}", random_model(seed, resolution, behind)
    for resolution in RESOLUTIONS:
        yield f"{resolution}, no rules", random_model(0, resolution, n_rules=0)
        model = random_model(20, resolution)
        middle = np.sort(model(new_rows(), model.Probs)[:, 1])[30]
        yield f"{resolution}, cut-off", model.with_threshold(middle, 1)
    yield from graded_kinds()


def assert_same(model, frame, predictions, probabilities, name=""):
    if not model.domain.has_discrete_class:
        found = np.array(list(predictions), float)
        deviation = 1 if model.ends else model.class_counts[2]
        np.testing.assert_allclose(found, model(frame), 0, 1e-9 * deviation, err_msg=name)
        return
    classes, expected = model(frame, model.ValueProbs)
    np.testing.assert_allclose(np.array(probabilities, float), expected, 0, 1e-9, err_msg=name)
    assert list(predictions) == [model.domain.class_var.values[int(k)] for k in classes], name


def respelled(frame):
    """The same values as people type them."""
    frame = frame.copy()
    frame[JOB] = [
        " NA" if job is None else f"\N{NO-BREAK SPACE}{job.upper().replace(' ', '  ')} "
        for job in frame[JOB]
    ]
    frame[GRADE] = [{"0": "FALSE", "1": 1.0, "2.5": "2,5"}.get(grade) for grade in frame[GRADE]]
    return frame


def named_model(name, values, classes=None):
    """A model in which each value of one column has a class, and a frame with each value."""
    domain = Domain(
        [DiscreteVariable(name, values)], DiscreteVariable(name + " too", classes or values)
    )
    codes = range(len(values))
    rules = [Rule((ValueSet(domain[0], frozenset([k])),), k, domain, 1.0 + k) for k in codes]
    model = RuleModel(domain, rules, LogLinear(np.zeros(len(values))), np.ones(len(values)))
    model.name = name
    return model, pd.DataFrame({name: values})
