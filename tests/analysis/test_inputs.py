from Orange.data import Table

from orangecontrib.rules.analysis.inputs import seen_rows


def test_training_rows_are_known_when_their_file_is_loaded_again():
    assert seen_rows(Table("heart_disease")[100:], Table("heart_disease")[:150]) == 50
    assert seen_rows(Table("titanic"), Table("titanic")) == 2201


def test_other_rows_that_are_equal_by_chance_are_not_training_rows():
    assert seen_rows(Table("titanic")[::2], Table("titanic")[1::2]) == 0
