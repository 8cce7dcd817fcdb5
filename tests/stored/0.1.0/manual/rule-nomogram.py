from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.model.contributions import contributions_table
from orangecontrib.rules.model.what_if import Case
from orangecontrib.rules.widgets.nomogram import save_nomogram, score_card

data = Table("saheart")
model = CN2EVCUnorderedLearner()(data)
save_nomogram(model, "nomogram.png", row=data[0], target_class="1", points=True)  # or .svg, .pdf
card = score_card(model)  # HTML
print(contributions_table(model, data)[0]["explanation"])

case = Case.of_row(model, data[0])
print(case.with_values({"age": float("nan")}).probability_range)
print(
    case.with_markers({0: True}).possible
)  # Can the first rule fire, with the others as they are?
