import pandas as pd
from Orange.data import Table
from orangecontrib.rules import GivenRulesLearner

model = GivenRulesLearner("IF sex = female THEN yes\nIF age = child THEN yes")(Table("titanic"))
people = pd.DataFrame({"Sex": ["Female", "male"], "age ": ["adult", None]})
probabilities = model(people, model.Probs)
try:
    model(people.rename(columns={"Sex": "sexe"}))
except ValueError as error:
    print(error)
