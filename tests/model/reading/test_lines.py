import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner
from orangecontrib.rules.learners.weighing import RESOLUTIONS
from orangecontrib.rules.model.line_counts import LineCounter
from orangecontrib.rules.model.reading.lines import (
    MAX_CHARACTERS,
    MAX_LINES,
    RuleReader,
    load_text,
    read_rules,
)
from orangecontrib.rules.model.reading.parser import SKIPPED_ELSE, SKIPPED_FIGURES
from tests.test_docs import blocks

TITANIC = Table("titanic")
CLEAN = "IF sex = female THEN survived = yes\nIF status ≠ first THEN survived = no"


def read(text):
    return read_rules(text, TITANIC.domain)


def test_windows_text_reads_the_same(tmp_path):
    windows = "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n"
    path = tmp_path / "rules.txt"
    path.write_bytes(windows.encode())
    assert len(read(CLEAN)) == 2
    assert read(windows) == read(load_text(path)) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named(tmp_path, encoding):
    path = tmp_path / "rules.txt"
    path.write_bytes("# café".encode(encoding))
    with pytest.raises(ValueError, match="UTF-8"):
        load_text(path)


def test_titles_and_comments_are_skipped_but_stray_words_are_not():
    first, second = CLEAN.splitlines()
    assert read(f"My rules\n========\n\n{first}\n  # so\nThe rest:\n{second}\n") == read(CLEAN)
    assert read(f"Sex and survival\n```\n{CLEAN}\n```") == read(CLEAN)
    for text in f"{first}\nsex is male:\n{second}", f"\nELSE\n{first}":
        with pytest.raises(ValueError, match="Line 2"):
            read(text)
    for text in f"{first}\nwomen survive", "\nwomen survive", f"\nsex is male\n{first}":
        with pytest.raises(ValueError, match="Line 2"):
            read(text)


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("sex = female -> yes (2.0)", SKIPPED_FIGURES),
        ("sex = female -> yes [2].  # twice", SKIPPED_FIGURES),
        ("IF sex = female\nTHEN yes (470/126)", SKIPPED_FIGURES),
        ("sex = female -> yes\t2\t470", SKIPPED_FIGURES),
        ("2.0 IF sex = female THEN yes", SKIPPED_FIGURES),
        ("80% IF sex = female THEN yes", SKIPPED_FIGURES),
        ("-1 IF sex = female THEN yes", SKIPPED_FIGURES),
        ("2. Else if sex = female then yes", SKIPPED_ELSE),
        ("12 IF sex = female THEN yes", None),
        ("- (sex = female) -> yes  # (2.0)", None),
        ("(2) sex = female -> yes", None),
        ("ELSE yes", None),
    ],
)
def test_what_could_be_meant_to_count_is_not_skipped_in_silence(text, skipped):
    first, *_ = RuleReader(TITANIC.domain).lines(text)
    assert first.rule and first.skipped == ((skipped,) if skipped else ())


def test_each_line_of_a_printout_says_what_is_skipped():
    printed = f"{GivenRulesLearner(CLEAN)(TITANIC)}\nWomen survive."
    lines = [line for line in RuleReader(TITANIC.domain).lines(printed) if line.text]
    assert len(lines) > 4 and all(line.skipped for line in lines)


def test_two_default_rules_must_agree():
    with pytest.raises(ValueError, match="Line 2: An earlier default rule says 'no'"):
        read("ELSE no\nELSE yes")


@pytest.mark.parametrize("text", ["x" * (MAX_CHARACTERS + 1), "x\n" * (MAX_LINES + 1)], ids="cl")
def test_text_past_the_limit_is_refused(text, tmp_path):
    with pytest.raises(ValueError, match="the limit is"):
        GivenRulesLearner(text)
    (tmp_path / "long.txt").write_text(text)
    with pytest.raises(ValueError, match="the limit is"):
        load_text(tmp_path / "long.txt")


@pytest.mark.parametrize("resolution", RESOLUTIONS)
def test_a_printed_model_reads_back(resolution):
    text = f"{CLEAN}\nstatus = crew and age = child -> yes\nELSE yes"
    model = GivenRulesLearner(text, resolution)(TITANIC)
    again = GivenRulesLearner(str(model), resolution)(TITANIC)
    assert model.notes and again.rules == model.rules and again.default_rule == model.default_rule


def test_a_learned_model_reads_back_with_its_notes():
    for data, limit in (Table("iris"), 1), (Table("mushrooms9"), 5):
        model = CN2EVCUnorderedLearner(max_rules=limit, refine=False)(data)
        assert model.notes and read_rules(str(model), data.domain) == model.rules


def test_a_mistake_under_a_printed_model_is_not_taken_for_a_note():
    printed = str(GivenRulesLearner(CLEAN)(TITANIC))
    with pytest.raises(ValueError, match="no value 'femal'"):
        read(f"{printed}\nSex = femal -> yes.")
    with pytest.raises(ValueError, match="no column 'Sexx'"):
        read(f"{printed}\nSexx = female, age = child -> yes.")


def test_line_counts_are_the_models():
    data = TITANIC.copy()
    with data.unlocked():
        data.set_weights(2)
        data.Y[::7] = data.X[::5, 2] = np.nan
    text = f"ELSE yes\n{CLEAN}"
    model = GivenRulesLearner(text, "first-match")(data)
    counted = LineCounter(data).count(text + "\nsex = x -> no")
    rules = model.default_rule, *model.rules
    expected = [(r.coverage, r.distribution[r.target], model.base_rate(r)) for r in rules]
    assert [counts for _, counts in counted.lines] == [*expected, None]
    assert (counted.total, counted.uncovered) == (model.class_counts.sum(), expected[0][0])


def test_the_code_of_the_manuals_page_runs(capsys):
    exec("\n".join(blocks("doc/rule-text.md", "python")), {})
    assert "2 rules for Class" in capsys.readouterr().out
