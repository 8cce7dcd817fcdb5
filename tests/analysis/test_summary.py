"""Each figure is checked as a manager would: by filtering the table with the page's own words."""

import html
import operator
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import TreeLearner
from Orange.data import DiscreteVariable, Domain, Table, table_from_frame, table_to_frame
from Orange.preprocess import Continuize, Discretize, Impute, Normalize

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    MatchError,
    ScoreCardLearner,
    SequentialCoveringLearner,
    summary,
)
from orangecontrib.rules.analysis.summary.findings import Findings
from orangecontrib.rules.analysis.words import percent
from tests.follow_up_tables import changed, patients
from tests.labels import with_marks
from tests.tables import counted_titanic

STEPS = """
IF tenure ≤ 3 THEN churn = yes
IF tenure ≤ 12 THEN churn = yes
IF tenure ≤ 24 THEN churn = yes
IF plan = monthly THEN churn = yes
IF plan = lifetime THEN churn = no
IF bill > 90.5 AND plan ≠ lifetime THEN churn = yes
"""


def customers(n=3000, seed=0, target="churn"):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": rng.integers(0, 60, n).astype(float),
            "bill": rng.uniform(10, 120, n).round(2),
            "luck": rng.random(n).round(3),
            "plan": pd.Categorical(rng.choice(["monthly", "yearly", "weekly", "lifetime"], n)),
        }
    )
    score = 0.5 - frame.tenure / 20 + (frame.bill > 90) + (frame.plan == "monthly")
    score += rng.logistic(size=n) - 2 * (frame.plan == "lifetime")
    frame[target] = {
        "churn": pd.Categorical(np.where(score > 0, "yes", "no")),
        "mood": pd.Categorical(np.select([score > 0, score > -2], ["sad", "calm"], "glad")),
        "loss": (100 + 20 * score).round(2),
    }[target]
    for step, name in (17, "bill"), (23, "plan"), (41, target):
        frame.loc[::step, name] = np.nan
    return frame


def as_table(frame, weights=None):
    table = table_from_frame(frame)
    *features, target = table.domain.attributes
    return Table.from_numpy(Domain(features, target), table.X[:, :-1], table.X[:, -1], W=weights)


def text_of(page):
    body = re.sub(r"</(p|td|th|h2)>", "\n", page[page.index("<body") :])
    return html.unescape(re.sub(r"<[^>]*>", "", body))


def typed(text, frame, **options):
    return GivenRulesLearner(text, **options)(as_table(frame))


def fits(column, words):
    """The filter that these words describe."""
    if words in ("missing", "known"):
        return column.isna() == (words == "missing")
    if isinstance(column.dtype, pd.CategoricalDtype):
        names = re.split(r", | n?or ", re.sub("^(not|neither) ", "", words))
        assert set(names) <= set(column.cat.categories)
        return column.notna() & (column.isin(names) != words.startswith(("not ", "neither ")))
    ge, gt, le, lt = operator.ge, operator.gt, operator.le, operator.lt
    forms = {"at most N": [le], "under N": [lt], "over N": [gt], "at least N": [ge]}
    forms |= {"N": [operator.eq], "N to N": [ge, le], "N to under N": [ge, lt]}
    forms |= {"over N up to N": [gt, le], "over N to under N": [gt, lt]}
    met, number = False, r"-?\d[\d,]*(?:\.\d+)?"
    for part in re.split(r", | or ", words):
        tests = forms[re.sub(number, "N", part).removeprefix("from ")]
        cuts = [float(cut.replace(",", "")) for cut in re.findall(number, part)]
        met = met | np.all([test(column, cut) for test, cut in zip(tests, cuts)], axis=0)
    return met


def filtered(frame, premise):
    parts = re.split(r"(?:,? and|,) (?=\w+ is )", premise) if premise else []
    pairs = (part.split(" is ", 1) for part in parts)
    return frame[np.all([[True] * len(frame), *(fits(frame[n], w) for n, w in pairs)], axis=0)]


def check(findings, frame, measured, weights=None):
    """`measured` gives the figure of some rows, whose weights are in `w`, for a class index."""
    targets = [v.name for v in findings.model.ends or findings.model.domain.class_vars]
    frame = frame.assign(w=1.0 if weights is None else weights).dropna(subset=targets)
    table, spell = findings.to_table(), findings.measure.spell
    assert len(table)
    for row, segment in zip(table, findings.segments, strict=True):
        rows, sentence = filtered(frame, row["segment"].value), row["sentence"].value
        assert row["rows"] == pytest.approx(rows.w.sum())
        if row["finding"] == "too few rows":
            assert "%" not in sentence and np.isnan(row["excess"])
            continue
        value, overall = (measured(part, segment.target) for part in (rows, frame))
        excess = rows.w.sum() * (value - overall)
        assert row.x[-3:] == pytest.approx([value, overall, excess], abs=1e-6)
        figures = map(re.escape, (spell(value), f"{rows.w.sum():,.0f}", spell(overall)))
        assert re.search(" {} (of|in) {} rows, against {} overall".format(*figures), sentence)
        if segment.holds:
            assert row["finding"] == ("higher" if excess > 0 else "lower")
            assert (" more " in sentence.partition("overall")[2]) == (excess > 0)
        if detail := re.search(r"\. By (\w+)(?:, where (.*?))?: (.*)", sentence):
            among = filtered(frame, detail[2])
            for said, words in re.findall(r"(\S+) \((.*?)\)", detail[3]):
                assert said == spell(measured(among[fits(among[detail[1]], words)], segment.target))
    for finding in "higher", "lower":
        sizes = [abs(row["excess"]) for row in table if row["finding"] == finding]
        assert sizes == sorted(sizes, reverse=True)
    return [row["segment"].value for row in table]


def rate_of(name):
    return lambda rows, k: np.average(rows[name] == rows[name].cat.categories[k], weights=rows.w)


def mean_loss(rows, _):
    return np.average(rows.loss, weights=rows.w)


def kaplan_meier(time):
    estimator = pytest.importorskip("sksurv.nonparametric").kaplan_meier_estimator

    def risk(rows, target):
        rows = rows.loc[rows.index.repeat(rows.w.astype(int))]
        times, survival = estimator((rows.died == "yes").to_numpy(), rows.days.to_numpy())
        stays = np.append(1, survival)[np.searchsorted(times, time, "right")]
        return 1 - stays if target else stays

    return risk


FRAME = customers()
DATA = as_table(FRAME)


@pytest.fixture(scope="module")
def model():
    return GivenRulesLearner(STEPS)(DATA)


def test_steps_make_one_sentence_and_the_largest_excess_comes_first(model):
    assert check(Findings(model, DATA), FRAME, rate_of("churn")) == [
        "tenure is at most 24",
        "plan is monthly",
        "bill is over 90.5 and plan is not lifetime",
        "plan is lifetime",
    ]
    text, known = text_of(summary(model, DATA)), FRAME.dropna(subset="churn")
    rows, overall = known[known.tenure <= 24], (known.churn == "yes").mean()
    rate = (rows.churn == "yes").mean()
    assert (
        f"Where tenure is at most 24, churn is yes in {rate:.1%} of {len(rows):,} rows, against "
        f"{overall:.1%} overall: {len(rows) * (rate - overall):.0f} more cases.By tenure: "
    ) in text
    assert re.findall(r"% \((.*?)\)", text) == ["at most 3", "4 to 12", "13 to 24", "over 24"]
    assert re.search("Lower than overall.*plan is lifetime, churn is yes.*fewer cases", text, re.S)
    assert "largest excess is where tenure is at most 24" in text
    assert "associations, not causes" in text and "do not add up" in text


def test_the_other_class_turns_every_segment_round(model):
    yes, no = Findings(model, DATA), Findings(model, DATA, "no")
    check(no, FRAME, rate_of("churn"))
    assert sorted(s.excess for s in no.segments) == pytest.approx(
        sorted(-s.excess for s in yes.segments)
    )


def test_unknown_outcomes_and_values_are_accounted_for(model):
    text, known = text_of(summary(model, DATA)), FRAME.dropna(subset="churn")
    assert f"Not counted: {FRAME.churn.isna().sum()} rows with an unknown outcome" in text
    assert f"{known.isna().any(axis=1).sum()} rows have no value for plan or bill" in text


def test_a_frame_gives_the_page_of_its_table(model):
    assert summary(model, FRAME[FRAME.columns[::-1]]) == summary(model, DATA)


def test_a_new_category_fits_a_negation(model):
    frame = customers(seed=1)
    frame["plan"] = frame.plan.cat.rename_categories({"weekly": "daily"})
    assert "plan is not lifetime" in check(Findings(model, frame), frame, rate_of("churn"))[2]


CUTS = {"tenure": st.integers(-2, 124).map(lambda n: n / 2), "bill": st.integers(5, 125)}


@st.composite
def conditions(draw):
    name = draw(st.sampled_from(["tenure", "tenure", "bill", "plan"]))
    if name == "plan":
        names = draw(st.sets(st.sampled_from(list(FRAME.plan.cat.categories)), min_size=1))
        return draw(st.sampled_from([f"plan in {{{', '.join(sorted(names))}}}", "plan is missing"]))
    a, b = sorted(draw(st.sets(CUTS[name], min_size=2, max_size=2)))
    forms = "X > A", "X ≥ A", "X < B", "X ≤ B", "A < X ≤ B", "A ≤ X < B", "X rises from A to B"
    form = draw(st.sampled_from([*forms, "X falls from B to A", "X is missing"]))
    return form.replace("X", name).replace("A", str(a)).replace("B", str(b))


PREMISES = st.lists(
    conditions(), min_size=1, max_size=2, unique_by=lambda c: re.sub(r"^[^a-z]*", "", c)[:4]
).filter(lambda tests: sum(" from " in test for test in tests) < 2)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["churn", "mood", "loss"])
@given(
    rules=st.lists(st.tuples(PREMISES, st.integers(0, 5)), min_size=1, max_size=6),
    weighted=st.booleans(),
)
def test_every_figure_of_any_rules_is_what_a_filter_gives(target, rules, weighted):
    frame = customers(1500, target=target)
    ends = ["lower", "higher"] if target == "loss" else frame[target].cat.categories
    ends = [end if target == "loss" else f"{target} = {end}" for end in ends]
    text = "\n".join(f"IF {' AND '.join(tests)} THEN {ends[k % len(ends)]}" for tests, k in rules)
    weights = np.random.default_rng(0).uniform(1, 3, len(frame)) if weighted else None
    findings = Findings(typed(text, frame), as_table(frame, weights))
    check(findings, frame, mean_loss if target == "loss" else rate_of(target), weights)
    assert sum(len(segment.rules) for segment in findings.segments) == len(findings.model.rules)


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        CN2EVCUnorderedLearner(),
        CN2EVCUnorderedLearner(graded=True),
        CN2EVCUnorderedLearner(preprocessors=[Discretize()]),
        CN2EVCUnorderedLearner(preprocessors=[Impute(), Continuize(), Normalize()], graded=True),
        SequentialCoveringLearner(),
        ScoreCardLearner(),
        ExtractedRulesLearner(TreeLearner(max_depth=3)),
    ],
)
def test_each_learners_rules_are_counted_on_the_raw_columns(learner):
    frame = customers(seed=2)
    segments = check(Findings(learner(DATA[:1500]), frame), frame, rate_of("churn"))
    assert any("tenure is" in segment for segment in segments)


@pytest.mark.parametrize(
    ("preprocess", "rule"),
    [(Normalize(), "tenure (rescaled) ≤ -0.31"), (Discretize(), 'tenure = "{}"')],
)
def test_a_table_that_was_preprocessed_reads_in_raw_units(preprocess, rule):
    data = preprocess(DATA)
    rule = rule.format(*getattr(data.domain["tenure"], "values", ()))
    model = GivenRulesLearner(f"IF {rule} THEN churn = yes")(data)
    [words] = check(Findings(model, data), FRAME, rate_of("churn"))
    assert re.fullmatch(r"tenure is at most \d\d", Findings(model, DATA).to_table().metas[0, 0])
    assert re.fullmatch(r"tenure is (at most|under) [\d.]{2,4}", words)


@pytest.mark.slow
def test_a_code_for_unknown_is_in_no_range():
    model = CN2EVCUnorderedLearner(unknown={"tenure": [-9]})
    coded = FRAME.assign(tenure=FRAME.tenure.mask(FRAME.index % 9 == 0, -9))
    findings = Findings(model(as_table(coded)), coded)
    check(findings, coded.assign(tenure=coded.tenure.replace(-9, np.nan)), rate_of("churn"))


def test_ramps_and_steps_on_a_column_are_one_sentence():
    frame = customers(target="loss")
    rules = "tenure falls from 30 to 0 THEN higher", "tenure rises from 30 to 55 THEN lower"
    model = typed("".join(f"IF {r}\n" for r in (*rules, "tenure ≤ 2 THEN higher")), frame)
    findings = Findings(model, frame)
    [words], [segment] = check(findings, frame, mean_loss), findings.segments
    assert re.fullmatch(r"tenure is at most \d\d", words) and len(segment.bands) == 5
    known = frame.dropna(subset="loss")
    gaps = (known.loss - known.loss.mean()).groupby(known.tenure).sum()
    assert segment.excess > 0.85 * gaps.cumsum().max()


def test_both_arms_of_a_curve_are_in_the_segment():
    frame = FRAME.assign(churn=pd.Categorical(np.where(abs(FRAME.tenure - 30) > 20, "yes", "no")))
    model = typed("IF tenure < 10 THEN churn = yes\nIF tenure > 50 THEN churn = yes", frame)
    assert check(Findings(model, frame), frame, rate_of("churn")) == [
        "tenure is under 10 or over 50"
    ]


def test_rules_that_do_not_hold_are_not_stated_as_if_they_did():
    rules = "luck > 0.5", "plan = lifetime", "bill > 119.8", "tenure > 70"
    model = typed("\n".join(f"IF {rule} THEN churn = yes" for rule in rules), FRAME)
    findings, text = Findings(model, DATA), text_of(summary(model, DATA))
    check(findings, FRAME, rate_of("churn"))
    assert "no segment stands out" in text and "Not confirmed" in text
    assert "than overall" not in text and "more case" not in text
    assert re.search("lifetime, .*: lower, though the model's rule says higher", text)
    assert re.search("luck is over 0.5, .*: no clear difference", text)
    few = FRAME[FRAME.bill > 119.8].churn.dropna()
    assert re.search(rf"go by: {(few == 'yes').sum()} cases? in {len(few)} rows", text)
    assert "tenure is over 70, there are no rows" in text


def test_a_rate_needs_cases_seen_or_expected():
    frame = FRAME.assign(churn=pd.Categorical(np.where(FRAME.luck < 0.01, "yes", "no")))
    model = typed("IF luck > 0.5 THEN churn = no\nIF tenure ≤ 1 THEN churn = yes", frame)
    assert [s.verdict for s in Findings(model, frame).segments] == ["lower", "too few rows"]


def test_first_match_counts_all_the_rows_that_fit():
    rules = "IF plan = monthly THEN churn = yes\nIF tenure ≤ 20 THEN churn = yes"
    model = typed(rules, FRAME, resolution="first-match")
    assert len(check(Findings(model, DATA), FRAME, rate_of("churn"))) == 2
    assert "decides by an earlier rule" in summary(model, DATA)


def test_of_many_classes_each_rule_speaks_of_its_own_until_one_is_chosen():
    frame = customers(target="mood")
    rules = "plan = monthly THEN mood = sad", "plan = lifetime THEN mood = glad"
    model = typed("".join(f"IF {r}\n" for r in (*rules, "luck > 0.5 THEN mood = calm")), frame)
    own, sad = text_of(summary(model, frame)), text_of(summary(model, frame, "sad"))
    assert "monthly, mood is sad" in own and "lifetime, mood is glad" in own and "luck" in own
    assert re.search("lifetime, mood is sad.*fewer cases", sad) and "luck" not in sad
    assert "1 rule about other classes is left out" in sad
    assert re.search(r"go by for sad: \d cases? in", summary(model, frame[:20]))
    check(Findings(model, frame, "sad"), frame, rate_of("mood"))


@pytest.mark.parametrize(
    ("names", "rare", "expected"),
    [
        (("no", "yes"), 0, "yes"),
        (("Yes", "No"), 1, "Yes"),
        (("late", "on time"), 0, "late"),
        (("stayed", "left"), 1, "left"),
    ],
)
def test_the_default_class_is_yes_or_else_the_rarer(names, rare, expected):
    domain = Domain(DATA.domain.attributes, DiscreteVariable("y", names))
    data = Table.from_numpy(domain, DATA.X, DATA.Y if rare else 1 - DATA.Y)
    rules = f"IF tenure ≤ 9 THEN y = {names[rare]}\nIF tenure > 40 THEN y = {names[1 - rare]}"
    model = GivenRulesLearner(rules)(data)
    assert f"Overall, y is {expected} in" in summary(model, data)
    assert f"Overall, y is {names[0]} in" in summary(model.with_threshold(0.3, 0), data)


TIMED = (
    "IF age rises from 40 to 70 THEN higher\nIF stage = III THEN higher\nIF stage = I THEN lower"
)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("time", [5, 30, 61.5])
def test_risks_are_kaplan_meiers(time, weighted):
    data = patients(900)
    model, Y = GivenRulesLearner(TIMED)(data), data.Y.copy()
    Y[::31, 0] = Y[::37, 1] = np.nan
    weights = np.arange(900.0) % 3 if weighted else None
    data = changed(data, Y=Y, W=weights)
    frame, risk = table_to_frame(changed(data)), kaplan_meier(time)
    findings = Findings(model, data, time=time)
    assert len(check(findings, frame, risk, weights)) == 3
    assert f"the risk of died by {time} days is" in findings.headline()
    assert Findings(model.at_time(time), data).headline() == findings.headline()
    check(Findings(model.at_time(time), data, "no"), frame, risk, weights)


def test_a_segment_that_was_not_followed_so_long_has_no_risk():
    data = patients(900)
    model, Y = GivenRulesLearner("IF dose > 5 THEN higher")(data), data.Y.copy()
    Y[(data.X[:, 1] > 5) & (Y[:, 0] > 20)] = 20, 0
    text = text_of(summary(model, changed(data, Y=Y), time=40))
    assert re.search(r"too little to go by: \d+ events in \d+ rows, with 0 still followed", text)
    assert f"by {model.outcome.horizon:g} days is" in summary(model, data)


def test_counts_are_rows_but_survey_weights_are_no_evidence():
    data = Table("titanic")
    model = GivenRulesLearner("IF age = child AND status ≠ third THEN survived = yes")(data)
    assert Findings(model, counted_titanic()).headline() == Findings(model, data).headline()
    weights = np.random.default_rng(0).integers(500, 3000, len(FRAME)).astype(float)
    model = typed("IF bill > 119.8 THEN churn = yes\nIF luck > 0.5 THEN churn = yes", FRAME)
    verdicts = [s.verdict for s in Findings(model, as_table(FRAME, weights)).segments]
    assert verdicts == ["no clear difference", "too few rows"]


def test_it_tells_training_rows_from_new_ones(model):
    new = customers(500, seed=5)
    assert "learned from these same rows, so the figures are optimistic" in summary(model, FRAME)
    assert "appear to be new" in summary(model, new)
    assert "from 200 of these 700 rows" in summary(model, pd.concat([new, FRAME[:200]]))
    assert "does not record which rows" in summary(pickle.loads(pickle.dumps(model)), DATA)


def test_labels_and_units_appear_also_when_set_after_learning():
    frame = customers(target="loss")
    model = typed("IF tenure ≤ 12 THEN higher\nIF tenure ≤ 30 THEN higher", frame)
    marks = {"tenure": {"label": "Time with us", "unit": "months"}}
    marks["loss"] = {"label": "Lost income", "unit": "€"}
    text = text_of(summary(model, with_marks(as_table(frame), marks)))
    assert re.search(r"Time with us is at most 30 months, Lost income averages [\d.]+ € in", text)
    assert "By Time with us (months): " in text and "€ more in total" in text


@pytest.mark.parametrize(
    ("step", "condition", "words"),
    [
        ("1D", "day ≤ 2024-01-20", "day is on or before 2024-01-20"),
        ("1D", "2024-01-03 ≤ day < 2024-01-20", "on or after 2024-01-03 and before 2024-01-20"),
        ("1D", "day falls from 2024-01-31 to 2024-01-01", "day is on or before 2024-01-23"),
        ("23h", "day ≤ 2024-01-20", "day is at or before 2024-01-20 00:00"),
    ],
)
def test_dates_read_as_dates(step, condition, words):
    frame = FRAME.copy()
    frame.insert(0, "day", pd.Timestamp("2024-01-01") + FRAME.tenure * pd.Timedelta(step))
    assert f"{words}, " in text_of(summary(typed(f"IF {condition} THEN churn = yes", frame), frame))


def test_users_text_stays_text():
    frame = FRAME.rename(columns={"plan": "<i>plan", "churn": "<u>churn"})
    frame["<i>plan"] = frame["<i>plan"].cat.rename_categories({"monthly": "<s>&amp;"})
    model = typed('IF "<i>plan" = "<s>&amp;" THEN "<u>churn" = yes', frame)
    page = summary(model, frame, title="</title><q>")
    assert not re.search("<[iusq]>", page) and page.count("</title>") == 1
    assert "Where <i>plan is <s>&amp;, <u>churn is yes" in text_of(page)
    assert page._repr_html_() == page


def test_a_long_model_keeps_the_largest_of_each_kind_and_counts_the_rest():
    rules = [f"IF {k} ≤ tenure < {k + 6} AND luck > 0.{k:02} THEN churn = yes" for k in range(40)]
    model = typed("\n".join([*rules, "IF plan = lifetime AND luck > 0.9 THEN churn = no"]), FRAME)
    text, table = text_of(summary(model, DATA)), Findings(model, DATA).to_table()
    shown = re.findall(r"^Where (.*?), churn", text, re.M)
    assert 10 <= len(shown) <= 16 and len(table) == 41
    assert f"shows {len(shown)} of 41 segments, and leaves out {41 - len(shown)}" in text
    assert shown[:8] == list(table.metas[:8, 0])
    assert "plan is lifetime and luck is over 0.9" in shown and "Not confirmed" in text


def test_a_model_with_no_rules_gives_the_overall_rate():
    model = typed("", FRAME)
    text = text_of(summary(model, DATA))
    assert f"{np.nanmean(DATA.Y):.1%}" in text and "The model has no rules" in text
    assert len(Findings(model, DATA).to_table()) == 0


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1, "100%"), (0.2654, "26.5%"), (0.000_312, "0.031%"), (0.999_88, "99.988%")],
)
def test_a_rate_is_never_rounded_to_none_or_all(share, text):
    assert percent(share) == text


def test_bad_input_is_refused_with_its_cause(model):
    data = patients()
    timed, mood = GivenRulesLearner(TIMED)(data), customers(target="mood")
    for error, words, arguments in [
        (TypeError, "model first", (DATA, model)),
        (TypeError, "rule model", (TreeLearner(max_depth=1)(DATA), DATA)),
        (TypeError, "Table or a DataFrame", (model, DATA.X)),
        (MatchError, "lacks the column 'plan'", (model, FRAME.drop(columns="plan"))),
        (ValueError, "no known values of 'churn'", (model, FRAME.drop(columns="churn"))),
        (ValueError, "no rows", (model, DATA[:0])),
        (ValueError, "Every row has 'churn' = 'no'", (model, DATA[DATA.Y == 0])),
        (ValueError, "not a class", (model, DATA, "maybe")),
        (ValueError, "A time needs", (model, DATA, None, 3)),
        (
            ValueError,
            "No row has 'mood' = 'sad'",
            (typed("", mood), mood[mood.mood != "sad"], "sad"),
        ),
        (ValueError, "past the data's last follow-up", (timed, data, None, 1e6)),
        (ValueError, "must be a number", (timed, data, None, "soon")),
        (ValueError, "No row has had the event", (timed, data[data.Y[:, 1] == 0])),
        (ValueError, "for the time 20 only", (timed.at_time(20), data, None, 30)),
    ]:
        with pytest.raises(error, match=words):
            summary(*arguments)


@pytest.mark.slow
def test_it_needs_no_qt(model, tmp_path):
    (tmp_path / "saved").write_bytes(pickle.dumps((model, FRAME)))
    script = (
        "import pickle, sys; sys.modules.update(AnyQt=None, PyQt5=None, PyQt6=None)\n"
        "from orangecontrib.rules import summary\n"
        "assert 'more cases' in summary(*pickle.load(open(sys.argv[1], 'rb')))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "saved"], check=True)
