"""The checks of a widget that takes a rule model and data."""

from Orange.base import Model
from Orange.classification import CalibratedClassifier, ThresholdClassifier
from Orange.data import Table
from Orange.widgets.widget import Input, Msg, OWWidget

from ...model import RuleModel
from ...model.rule_model import row_weights
from .idle_links import idle_link


def with_own_threshold(model: Model | None) -> Model | None:
    """A rule model that Orange has wrapped to give it a threshold, as a rule model again."""
    if not isinstance(model, ThresholdClassifier):
        return model
    inner = with_own_threshold(model.base_model)
    if not isinstance(inner, RuleModel):
        return model
    # Orange's threshold is always for the second class.
    unwrapped = inner.with_threshold(model.threshold, inner.domain.class_var.values[1])
    unwrapped.name = model.name
    if hasattr(model, "instances"):
        unwrapped.instances = model.instances
    return unwrapped


class RuleModelWidget(OWWidget, openclass=True):  # type: ignore[call-arg]
    """Says what is wrong with its inputs. Call `clear_input_messages`, then call the checks."""

    class Inputs:
        model = Input("Model", Model)

    class Error(OWWidget.Error):
        not_rules = Msg(
            "This model is not a rule model of this add-on. Connect CN2 EVC Rules, "
            "or pass the learner through Extract Rules."
        )
        recalibrated = Msg(
            "Calibrated Learner has changed this model's probabilities, so its rules no longer "
            "add up to them. Choose 'No calibration' there; its threshold will be kept."
        )
        foreign_data = Msg("{}")

    class Warning(OWWidget.Warning):
        doubtful_data = Msg("{}")
        idle_link = Msg("{}")

    class Information(OWWidget.Information):
        no_model = Msg("Connect a rule model, such as the Model output of CN2 EVC Rules.")
        no_rules = Msg("{}")

    model_input: Model | None = None

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model_input = model

    def clear_input_messages(self) -> None:
        # The error about an SQL table belongs to the input, and goes when that changes.
        self.Error.not_rules.clear()
        self.Error.recalibrated.clear()
        self.Error.foreign_data.clear()
        self.Warning.clear()
        self.Information.clear()

    def has_idle_link(self, *inputs: str) -> bool:
        idle = idle_link(self, *inputs)
        self.Warning.idle_link(idle, shown=bool(idle))
        return bool(idle)

    def checked_model(self, model: Model | None) -> RuleModel | None:
        """The model if it is a rule model, even one without rules."""
        self.Information.no_model(shown=model is None)
        model = with_own_threshold(model)
        if not isinstance(model, RuleModel):
            inner = model
            while isinstance(inner, CalibratedClassifier | ThresholdClassifier):
                inner = inner.base_model
            error = (
                self.Error.recalibrated if isinstance(inner, RuleModel) else self.Error.not_rules
            )
            error(shown=model is not None)
            return None
        if not model.rules:
            self.Information.no_rules(" ".join(model.notes) or "The model has no rules.")
        return model

    def checked_data(self, model: RuleModel | None, data: Table | None) -> Table | None:
        """The data if the model's rules can be evaluated on it."""
        if model is None or data is None:
            return None
        try:
            doubts = model.check_data(data)
            row_weights(data)
        except ValueError as error:
            self.Error.foreign_data(str(error))
            return None
        self.Warning.doubtful_data("\n".join(doubts), shown=bool(doubts))
        return data
