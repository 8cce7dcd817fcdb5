"""The base of the widgets that study a learner by fitting it many times."""

from Orange.base import Learner
from Orange.data import Table
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, OWWidget

from ...learners.evc import CN2EVCUnorderedLearner
from .background import BackgroundWidget
from .idle_links import idle_link


class RefittingWidget(BackgroundWidget, openclass=True):  # type: ignore[call-arg]
    """A subclass adds `Error.other_learner`."""

    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner)

    class Error(OWWidget.Error):
        not_learned = Msg("{}")

    class Information(OWWidget.Information):
        no_data = Msg("Connect data with a target.")

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.learner: Learner = CN2EVCUnorderedLearner()

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = CN2EVCUnorderedLearner() if learner is None else learner

    def check_inputs(self, kind: type[Learner]) -> bool:
        """Whether there is data, and a learner of this kind. Says what is amiss."""
        is_right = isinstance(self.learner, kind)
        idle = idle_link(self, "Learner")
        self.Error.not_learned(idle, shown=bool(idle))
        self.Error.other_learner(shown=not is_right)
        self.Information.no_data(shown=self.data is None)
        return is_right and not idle and self.data is not None
