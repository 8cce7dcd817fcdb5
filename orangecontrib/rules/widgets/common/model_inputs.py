"""The checks of a widget that takes a rule model and data."""

from Orange.base import Model
from Orange.data import Table
from Orange.data.table import DomainTransformationError
from Orange.widgets.widget import Msg, OWWidget

from ...model import RuleModel


class RuleModelWidget(OWWidget, openclass=True):  # type: ignore[call-arg]
    """Says what is wrong with its inputs. Call `clear_input_messages`, then call the checks."""

    class Error(OWWidget.Error):
        not_rules = Msg(
            "This model is not a rule model of this add-on. Connect CN2 EVC Rules, "
            "or pass the learner through Extract Rules."
        )
        foreign_data = Msg(
            "The data has none of the model's columns. "
            "Connect data with the columns that the model was learned from."
        )

    class Warning(OWWidget.Warning):
        missing_columns = Msg("The data lacks these columns, so their values are unknown: {}")

    class Information(OWWidget.Information):
        no_model = Msg("Connect a rule model, such as the Model output of CN2 EVC Rules.")
        no_rules = Msg("{}")

    def clear_input_messages(self) -> None:
        # The error about an SQL table belongs to the input, and goes when that changes.
        self.Error.not_rules.clear()
        self.Error.foreign_data.clear()
        self.Warning.clear()
        self.Information.clear()

    def checked_model(self, model: Model | None) -> RuleModel | None:
        """The model if it is a rule model, even one without rules."""
        self.Information.no_model(shown=model is None)
        if not isinstance(model, RuleModel):
            self.Error.not_rules(shown=model is not None)
            return None
        if not model.rules:
            self.Information.no_rules(" ".join(model.notes) or "The model has no rules.")
        return model

    def checked_data(self, model: RuleModel | None, data: Table | None) -> Table | None:
        """The data if the model's rules can be evaluated on it."""
        if model is None or data is None:
            return None
        try:
            model.data_to_model_domain(data[:1])
        except DomainTransformationError:
            self.Error.foreign_data()
            return None
        missing = model.missing_variables(data)
        if missing:
            self.Warning.missing_columns(", ".join(variable.name for variable in missing))
        return data
