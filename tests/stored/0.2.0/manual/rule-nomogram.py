from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner, save_nomogram, score_card

data = Table("saheart")
model = CN2EVCUnorderedLearner()(data)
save_nomogram(model, "nomogram.png", row=data[0], target_class="1", points=True)
save_nomogram(model, "figure.pdf", blank=True, by_column=True, title="Risk", greyscale=True)
save_nomogram(model, "figure.svg", blank=True, size=(17, 22))  # or only a width, in centimetres
card = score_card(model)  # HTML

from orangecontrib.rules import Case, contributions_table, reasons

print(reasons(model, data[:5], target="1", top=3))
print(contributions_table(model, data, target="1")[0]["explanation"])

case = Case.of_row(model, data[0])
print(case.with_values({"age": float("nan")}).probability_range)
print(case.with_markers({0: True}).possible)  # Can rule 1 fire, with the others as they are?

from orangecontrib.rules import CutOffCounter, cut_off_from_costs

cut_off = cut_off_from_costs(miss=3, false_alarm=1)
outcomes = CutOffCounter(model, data, target="1").at(cut_off)
print(outcomes.hits, outcomes.misses, outcomes.false_alarms, outcomes.cost(3, 1))
deciding = model.with_threshold(cut_off, "1")
