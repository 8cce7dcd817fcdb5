import numpy as np
import pytest
from Orange.data import ContinuousVariable, Domain, Table

from orangecontrib.rules import CN2EVCUnorderedLearner, SequentialCoveringLearner
from orangecontrib.rules.learners.column_notes import NUMBERS_THE_ROWS

both = pytest.mark.parametrize("learn", [CN2EVCUnorderedLearner(), SequentialCoveringLearner()])


@both
def test_a_used_column_that_may_number_the_rows_is_named(learn):
    data = Table("heart_disease")
    data = data[np.argsort(data.Y)].add_column(ContinuousVariable("id"), np.arange(303))
    alone = data.transform(Domain([data.domain["id"]], data.domain.class_var))
    assert f"{NUMBERS_THE_ROWS}: id." in str(learn(alone))


@both
def test_ordinary_columns_get_no_note(learn):
    data = Table("saheart")
    for table in data, data[np.argsort(data.get_column("age"))], Table("zoo"):
        assert not [note for note in learn(table).notes if "column" in note or "text" in note]


@both
@pytest.mark.parametrize("odd", ["n/a", "12,5", "3%"])
def test_numbers_that_orange_read_as_text_are_named(learn, odd, tmp_path):
    lines = [f"{i / 7:.3f}\t{i % 3}.5\tP{i}\t{'yes' if i > 40 else 'no'}" for i in range(100)]
    lines[70] = f"{odd}\t0.5\tP70\tyes"
    path = tmp_path / "doses.tab"
    path.write_text("\n".join(["dose\tother\tname\tcD#y", *lines]))
    [note] = (note for note in learn(Table(str(path))).notes if "as text" in note)
    assert "dose (row 71)" in note and odd not in note and "name" not in note
