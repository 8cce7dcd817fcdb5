import pickle

import pytest
from Orange.data import Table
from Orange.preprocess import Continuize, Discretize, EqualFreq, Impute, Normalize
from Orange.projection import PCA

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner
from orangecontrib.rules.model.reading.lines import read_rules
from orangecontrib.rules.model.restating import restated

IRIS = Table("iris")


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("iris", []),
        ("iris", [Normalize()]),
        ("saheart", [Impute(), Continuize(), Normalize(norm_type=Normalize.NormalizeBySpan)]),
        ("iris", [Normalize(), Discretize(EqualFreq(2))]),
        ("titanic", [Continuize()]),
    ],
)
def test_restated_rules_cover_the_same_raw_rows(name, steps):
    data = Table(name)
    model = CN2EVCUnorderedLearner(refine=False, max_rules=6, preprocessors=steps)(data)
    assert model.rules
    for source in model, pickle.loads(pickle.dumps(model)):
        rules = read_rules("\n".join(map(str, restated(source))), data.domain)
        assert [r.covers(data).tolist() for r in rules] == model.coverage(data).T.tolist()
        assert [r.target for r in rules] == [r.target for r in model.rules]


def test_a_typed_cut_comes_back_as_typed():
    text = (
        "IF 3.3 ≤ petal length < 4.9 THEN iris = Iris-versicolor\nIF TRUE THEN iris = Iris-setosa"
    )
    model = GivenRulesLearner(text, "vote", preprocessors=[Normalize()])(IRIS)
    assert "\n".join(map(str, restated(model))) == text


def test_what_cannot_be_restated_is_named():
    projected = PCA(n_components=2)(IRIS)(IRIS)
    model = GivenRulesLearner("PC1 < 0 -> Iris-setosa")(projected)
    assert restated(model, projected) == model.rules
    with pytest.raises(ValueError, match="PC1 fit no feature"):
        restated(model, IRIS)
    with pytest.raises(ValueError, match="lacks the model's classes"):
        restated(model, Table("titanic"))

    binned = Discretize(EqualFreq(3))(IRIS)
    middle = binned.domain["petal width"].values[1]
    model = GivenRulesLearner(f"petal width ≠ {middle} -> Iris-setosa")(binned)
    with pytest.raises(ValueError, match="petal width skip a bin"):
        restated(model, IRIS)
