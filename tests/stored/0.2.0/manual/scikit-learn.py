from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from orangecontrib.rules import RuleClassifier

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
search = GridSearchCV(RuleClassifier(), {"max_rules": [2, 5]}, scoring="neg_log_loss", cv=3)
rules = search.fit(X, y).best_estimator_
print(rules.model_)
print(rules.predict_proba(X[:3]))

tuned = TunedThresholdClassifierCV(rules, scoring="balanced_accuracy", cv=3).fit(X, y)
model = tuned.estimator_.model_.with_threshold(tuned.best_threshold_, "1")
