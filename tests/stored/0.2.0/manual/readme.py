from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner

data = Table("titanic")
model = CN2EVCUnorderedLearner(max_rules=4)(data)
print(model)

from Orange.data import table_to_frame
from orangecontrib.rules import RuleClassifier, reasons, to_sql

men = table_to_frame(Table("saheart"))
model = RuleClassifier().fit(men.drop(columns="chd"), men["chd"]).model_.with_threshold(0.25, "1")
why = reasons(model, men.head(1), "1")
sql = to_sql(model, "patients", "postgresql")  # or to_python, to_workbook, to_json
