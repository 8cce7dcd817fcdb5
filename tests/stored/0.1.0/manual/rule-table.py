from orangecontrib.rules import rule_features

features = rule_features(model, data)
