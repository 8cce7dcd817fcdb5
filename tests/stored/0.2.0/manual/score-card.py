from Orange.data import Table
from orangecontrib.rules import ScoreCardLearner, risk_table, save_score_card, score_card

data = Table("saheart")
card = ScoreCardLearner(learner=None, max_rules=5, max_points=5, target_class="1")(data[:300])
for rule, points in zip(card.rules, card.points):
    print(points, rule.premise)

print(risk_table(card))  # total, predicted, observed and rows
print(risk_table(card, data[300:]))  # the same on new rows
html = score_card(card)
save_score_card(card, "card.pdf")
