"""The Extract Rules widget."""

from Orange.base import Learner
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.widget import Input
from orangecontrib.rules.icons import icon_path

from ..learners.extract.learner import ExtractedRulesLearner, is_tree
from .common.learner_base import RuleLearnerWidget
from .common.resolution_box import ResolutionMixin
from .common.text import wrapping_label


class OWExtractRules(ResolutionMixin, RuleLearnerWidget):
    name = "Extract Rules"
    description = "Take the rules of a tree or of another rule learner, and weigh them."
    icon = icon_path("ExtractRules.svg")
    priority = 70
    keywords = "tree to rules, decision tree, cn2, convert, simplify"

    LEARNER = ExtractedRulesLearner

    class Inputs(OWBaseLearner.Inputs):
        source = Input("Learner", Learner)

    simplify: bool = Setting(True)

    source: Learner | None = None

    def add_main_layout(self) -> None:
        box = gui.vBox(self.controlArea, "Source")
        box.setMinimumWidth(300)
        self.source_label = wrapping_label(box)
        gui.checkBox(
            box,
            self,
            "simplify",
            "Simplify a tree's rules",
            callback=self.settings_changed,
            tooltip="<p>Drop each condition whose removal does not raise the rule's "
            "pessimistic error, then drop duplicates.</p>",
        )
        self.add_resolution_box(self.controlArea, self.settings_changed)
        self._show_source()

    @Inputs.source
    def set_source(self, learner: Learner | None) -> None:
        self.source = learner

    def handleNewSignals(self) -> None:
        self._show_source()
        self.show_classes(self.data)
        super().handleNewSignals()

    def create_learner(self) -> ExtractedRulesLearner | None:
        if self.source is None:
            return None
        return ExtractedRulesLearner(
            self.source,
            self.simplify,
            preprocessors=self.preprocessors,
            **self.resolution_arguments(),
        )

    def idle_text(self) -> str:
        return "Connect a learner" if self.source is None else super().idle_text()

    def get_learner_parameters(self) -> list[tuple[str, object]]:
        return [
            ("Source", None if self.source is None else self.source.name),
            ("Simplified", self.simplify if is_tree(self.source) else None),
            *self.resolution_parameters(),
        ]

    def _show_source(self) -> None:
        if self.source is None:
            text = "Connect the Learner output of Tree, CN2 Rule Induction or another rule learner."
        else:
            text = self.source.name + (": a rule for each leaf" if is_tree(self.source) else "")
        self.source_label.setText(text)
        self.controls.simplify.setEnabled(self.source is None or is_tree(self.source))
