import numpy as np
import pandas as pd

from orangecontrib.rules import RuleClassifier, reasons, to_sql

rng = np.random.default_rng(0)
loans = pd.DataFrame(
    {
        "rate": rng.integers(5, 30, 6000).astype(float),
        "home": rng.choice(["own", "mortgage", "rent"], 6000),
        "income": rng.integers(20, 150, 6000),
    }
)
risk = 0.02 + 0.2 * (loans.rate > 20) + 0.1 * (loans.home == "rent")
outcome = pd.Series(np.where(rng.random(6000) < risk, "bad", "good"), name="loan")
loans.loc[::25, "rate"] = None
past, new = loans[:5000], loans[5000:]

model = RuleClassifier(target_class="bad").fit(past, outcome[:5000]).model_
print(model)

model = model.with_threshold(1 / 6, "bad")

applicant = pd.DataFrame([{"rate": 26, "home": "rent", "income": 40}])
print(reasons(model, applicant, "bad")[0])

import sqlite3

database = sqlite3.connect(":memory:")
new.to_sql("applications", database, index=False)
scored = pd.read_sql(to_sql(model, "applications"), database)
database.close()

print(list(scored.columns))
assert np.allclose(scored[["p_bad", "p_good"]], model(new, model.Probs), rtol=0, atol=1e-9)

from pathlib import Path

from orangecontrib.rules import from_json, to_json, to_python, to_workbook

Path("loan_rules.py").write_text(to_python(model), encoding="utf-8")
to_workbook(model, "loan_rules.xlsx", rows=100)
assert str(from_json(to_json(model))) == str(model)
