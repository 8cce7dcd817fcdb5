"""What a learned card says about its totals: their risks, in training and on test rows."""

import math

import numpy as np
from Orange.data import Table

from ....analysis.inputs import has_outcome, seen_rows, training_rows
from ....learners.score_card.risks import card_class, risk_table, total_probabilities
from ....model import RuleModel
from ....model.display import fixed, row_count
from ....model.links import LOG_ODDS
from ....model.matching import Data
from ....model.matching.names import name_list
from ....model.rule_model import row_weights

#: Fewer rows than this give no percentage that stands alone.
_FEW_ROWS = 20


class Risks:
    """Raises a ValueError, with the cause, if the card cannot be tested on `data`."""

    def __init__(self, model: RuleModel, data: Data | None = None) -> None:
        self._model, self._training = model, risk_table(model).X
        self._test = None if data is None else tested(model, data)
        self._left_out = 0 if data is None else np.count_nonzero(~has_outcome(model, data))
        self._seen = seen_rows(data, training_rows(model)) if isinstance(data, Table) else 0

    def columns(self) -> dict[str, list[str]]:
        """The cells under each heading."""
        model, (totals, predicted, _, rows) = self._model, self._training.T
        columns = {"Total": [f"{t:.0f}" for t in totals]}
        if model.credit_scale is not None:
            scores = model.credit_scale.score(total_probabilities(model, totals))
            columns["Credit score"] = [fixed(score, 0) for score in scores]
        columns["Predicted"] = list(map(LOG_ODDS.text, predicted))
        sides = {("Observed", "Rows"): self._training} if rows.any() else {}
        if self._test is not None:
            sides["Observed\nin test", "Rows\nin test"] = self._test
        for (observed, count), table in sides.items():
            columns[observed] = [self._observed(*pair) for pair in table[:, 2:]]
            columns[count] = list(map(row_count, table[:, 3]))
        return columns

    def _observed(self, risk: float, rows: float) -> str:
        if np.isnan(risk):
            return "–"
        if rows >= _FEW_ROWS:
            return f"{risk:.1%}" if 0 < min(risk, 1 - risk) < 0.01 else f"{risk:.0%}"
        counts = np.array([risk * rows, rows])
        if self._model.event_by or not np.allclose(counts, counts.round()):
            return f"({risk:.0%})"
        return "{:.0f} of {:.0f}".format(*counts)

    def about(self) -> list[str]:
        model, outcome = self._model, self._model.outcome
        share, observed = "are in this class", "from those same rows"
        if model.event_by is not None:
            share = "are estimated to have the event by then"
            observed = f"Kaplan–Meier estimates {observed}"
        texts = [
            f"Learned from {row_count(outcome.size(outcome.counts))} rows, of which "
            f"{outcome.mean(outcome.counts, card_class(model)):.0%} {share}. "
            f"The observed risks are {observed}, and so can flatter the card."
        ]
        if self._test is not None:
            texts.append(self._about_test(self._test))
        tables = [table for table in (self._training, self._test) if table is not None]
        few = {self._observed(*pair)[0] for t in tables for pair in t[:, 2:] if pair[1] < _FEW_ROWS}
        if few - {"–"}:
            form = "their risk is in brackets" if "(" in few else "they show as a count"
            texts[-1] += f" Under {_FEW_ROWS} rows are too few to judge a total by, so {form}."
        return texts

    def _about_test(self, table: np.ndarray) -> str:
        _, predicted, observed, rows = table[table[:, 3] > 0].T
        mean, seen = (float(np.average(risks, weights=rows)) for risks in (predicted, observed))
        text = (
            f"Tested on {row_count(rows.sum())} rows. "
            f"Their mean predicted risk is {LOG_ODDS.text(mean)}"
        )
        if math.isnan(seen):
            text += ". A total shows no risk if none of its rows was followed for so long."
        else:
            text += f", and {seen:.1%} is observed."
        text += f" Left out for an unknown outcome: {self._left_out:,}." * bool(self._left_out)
        return text + f" Also among the training rows: {self._seen:,}." * bool(self._seen)


def tested(model: RuleModel, data: Data) -> np.ndarray:
    """The `risk_table` on these rows, if any of them counts."""
    model.check_data(data)
    if not row_weights(data).any():
        raise ValueError("The test data has no rows, or they all have weight 0.")
    if not np.any(has_outcome(model, data) * row_weights(data)):
        if ends := model.ends:
            wanted = f"a time in '{ends.time.name}' and an event in '{ends.event.name}'"
        else:
            target = model.domain.class_var
            wanted = (
                f"the target '{target.name}', with one of the values {name_list(target.values)}"
            )
        raise ValueError(f"No row of the test data has {wanted}, so no risk can be observed.")
    return risk_table(model, data).X
