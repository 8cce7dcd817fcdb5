from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner

data = Table("saheart")
model = CN2EVCUnorderedLearner(max_rules=10)(data)
print(model)
probabilities = model(data, model.Probs)

informed = CN2EVCUnorderedLearner(
    monotone={"age": 1, "tobacco": 1},
    cuts={"sbp": [140, 160]},
    keep="IF famhist = Present THEN chd = 1",
)(data)

from orangecontrib.rules import size_curve

curve = size_curve(CN2EVCUnorderedLearner(), data, folds=5)
for size, loss, auc in zip(curve.sizes, curve.log_loss, curve.auc):
    print(size, round(loss, 3), round(auc, 3))
small = CN2EVCUnorderedLearner(max_rules=curve.suggested_size)(data)
