"""The CN2 EVC Rules widget."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QCheckBox, QFormLayout, QPushButton, QToolButton, QWidget
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input
from orangecontrib.rules.icons import icon_path

from ..learners.evc import CN2EVCUnorderedLearner
from ..learners.given import GivenRulesLearner
from ..model.markup import tag
from .common.controls import ChoiceCombo, ClassCombo, form_box, has_times, narrow
from .common.learner_base import RuleLearnerWidget
from .common.opening_size import open_at
from .common.reporting import report_items
from .knowledge.entries import Entries
from .knowledge.panel import KnowledgePanel, parameter_tooltip

DEFAULTS = CN2EVCUnorderedLearner().params
#: The spin box shows 0 as "Automatic", which the learner spells None.
DEFAULTS["att_sig"] = DEFAULTS["att_sig"] or 0.0
METHODS = {True: "Refined (default)", False: "As published"}
GROUPS = {"auto": "Automatic", None: "None"}
WEIGHTS = {"auto": "Automatic", "counts": "Counts", "importance": "Importance"}
TICKS = {True: Qt.Checked, False: Qt.Unchecked, None: Qt.PartiallyChecked}
RULE_LIMITS = {"auto": "Automatic (about a dozen)", "fixed": "Set a limit", "none": "No limit"}

#: The label of each of the learner's parameters. Its docstring gives their tooltips.
BASIC = {
    "refine": "Method",
    "graded": "Graded conditions",
    "max_rules": "Most rules",
    "max_rule_complexity": "Longest rule",
    "rule_sig": "Significance",
    "target_class": "Target class",
    "groups": "Groups",
    "weights": "Row weights",
    "negations": "Allow negations (≠, not in)",
}
ADVANCED = {
    "add_sub_rules": "Try parts of rules",
    "width": "Beam width",
    "nsampling": "Shuffles",
    "att_sig": "Condition significance",
    "min_coverage": "Fewest rows per rule",
    "min_improved": "Fewest rows improved",
    "m": "Pull to the prior (m)",
    "random_state": "Random seed",
}
#: Each spin box's least value, greatest value and step.
RANGES: dict[str, tuple[float, float, float]] = {
    "max_rules": (1, 9999, 1),
    "max_rule_complexity": (1, 100, 1),
    "rule_sig": (0.001, 1, 0.01),
    "width": (1, 1000, 1),
    "nsampling": (1, 10_000, 10),
    "att_sig": (0, 1, 0.05),
    "min_coverage": (1, 1_000_000, 1),
    "min_improved": (1, 1_000_000, 1),
    "m": (0, 1000, 0.5),
    "random_state": (0, 999_999, 1),
}
EVENT_LABEL = "Target class (event)"


def setting_of(parameter: str) -> str:
    """A setting has its parameter's name, except that QWidget already has a `width`."""
    return "beam_width" if parameter == "width" else parameter


class OWCN2EVC(RuleLearnerWidget):
    name = "CN2 EVC Rules"
    description = "Learn a short set of if-then rules that predict a class, a number or a risk."
    icon = icon_path("CN2EVCRules.svg")
    priority = 10
    keywords = (
        "rule induction, rule learner, extreme value correction, classification, regression, "
        "graded, monotone, cuts, survival, time to event, hazard, cox"
    )

    LEARNER = CN2EVCUnorderedLearner
    want_main_area = True
    resizing_enabled = True

    class Inputs(RuleLearnerWidget.Inputs):  # type: ignore[name-defined]
        keep = Input("Rules to Keep", GivenRulesLearner)

    rule_limit: str = Setting("auto")
    max_rules: int = Setting(10)
    max_rule_complexity: int = Setting(DEFAULTS["max_rule_complexity"])
    rule_sig: float = Setting(DEFAULTS["rule_sig"])
    target_class: str | None = Setting(None, schema_only=True)
    refine: bool = Setting(DEFAULTS["refine"])
    add_sub_rules: bool = Setting(DEFAULTS["add_sub_rules"])
    beam_width: int = Setting(DEFAULTS["width"])
    nsampling: int = Setting(DEFAULTS["nsampling"])
    att_sig: float = Setting(DEFAULTS["att_sig"])
    min_coverage: int = Setting(DEFAULTS["min_coverage"])
    min_improved: int = Setting(DEFAULTS["min_improved"])
    m: float = Setting(float(DEFAULTS["m"]))
    random_state: int = Setting(DEFAULTS["random_state"])
    show_advanced: bool = Setting(False)
    negations: bool = Setting(DEFAULTS["negations"], schema_only=True)
    groups: str | None = Setting(DEFAULTS["groups"], schema_only=True)
    weights: str = Setting(DEFAULTS["weights"], schema_only=True)
    #: Never handed to the next widget, since an older workflow would then get other models.
    graded_classes: bool = Setting(False, schema_only=True)
    graded_numbers: bool = Setting(True, schema_only=True)
    #: The table of the columns; see `Entries`. It is no context setting, as those come and go
    #: with the data, and knowledge must never be dropped or brought back unseen.
    knowledge: dict[str, Any] = Setting({}, schema_only=True)

    keep: str | None = None

    def __init__(self) -> None:
        super().__init__()
        open_at(self, 1100, 620)

    def add_main_layout(self) -> None:
        form, changed = form_box(self.controlArea, "Rules"), self.settings_changed
        self.method_combo = ChoiceCombo(self, "refine", changed, METHODS)
        self.graded_check = QCheckBox(BASIC["graded"])
        self.graded_check.clicked.connect(self._graded_clicked)
        self.limit_combo = ChoiceCombo(self, "rule_limit", changed, RULE_LIMITS)
        limit = gui.hBox(None)
        limit.layout().addWidget(self.limit_combo, 1)
        limit.layout().addWidget(self._control("max_rules"))
        self.target_combo = ClassCombo(self, changed, "All classes")
        self.groups_combo = ChoiceCombo(self, "groups", changed, **narrow(12))
        self.weights_combo = ChoiceCombo(self, "weights", changed, WEIGHTS)
        self._add_rows(
            form,
            BASIC,
            refine=self.method_combo,
            graded=self.graded_check,
            max_rules=limit,
            target_class=self.target_combo,
            groups=self.groups_combo,
            weights=self.weights_combo,
        )
        self.target_label = form.labelForField(self.target_combo)

        self.advanced_button = QToolButton(
            autoRaise=True, toolButtonStyle=Qt.ToolButtonTextBesideIcon
        )
        self.advanced_button.setToolTip("Settings of the search. The defaults suit most data.")
        self.advanced_button.clicked.connect(self._toggle_advanced)
        self.controlArea.layout().addWidget(self.advanced_button)
        # Unfolded, the window must still fit a laptop's screen.
        form = form_box(self.controlArea, True, spacing=2)
        self.advanced_box = form.parentWidget()
        self._add_rows(form, ADVANCED)
        self.controls.att_sig.setSpecialValueText("Automatic")
        self.defaults_button = QPushButton("Restore Defaults", autoDefault=False)
        self.defaults_button.setToolTip("Set the advanced settings back to their defaults.")
        self.defaults_button.clicked.connect(self._restore_defaults)
        form.addRow(self.defaults_button)

        self.entries = Entries(self.knowledge)
        self.knowledge_panel = KnowledgePanel(self.entries)
        self.knowledge_panel.edited.connect(self.settings_changed)
        self.mainArea.layout().addWidget(self.knowledge_panel, 1)
        self._show_inputs()

    def add_bottom_buttons(self) -> None:
        super().add_bottom_buttons()
        # Under the table, where Advanced cannot push it out of sight.
        self.mainArea.layout().addWidget(self.status_panel.parentWidget())

    def _add_rows(self, form: QFormLayout, labels: dict[str, str], **fields: QWidget) -> None:
        for parameter, label in labels.items():
            field = fields[parameter] if parameter in fields else self._control(parameter)
            field.setToolTip(tooltip := parameter_tooltip(parameter))
            if isinstance(field, QCheckBox):
                form.addRow(field)
            else:
                form.addRow(f"{label}:", field)
                form.labelForField(field).setToolTip(tooltip)

    def _control(self, parameter: str) -> QWidget:
        setting, changed = setting_of(parameter), self.settings_changed
        if parameter not in RANGES:
            label = (BASIC | ADVANCED)[parameter]
            return gui.checkBox(None, self, setting, label, callback=changed)
        kind = type(RANGES[parameter][2])
        return gui.spin(
            None,
            self,
            setting,
            *RANGES[parameter],
            spinType=kind,
            decimals=3 if kind is float else None,
            alignment=Qt.AlignRight,
            keyboardTracking=False,
            callback=changed,
        )

    @property
    def _has_number(self) -> bool:
        """A risk over time counts as one: it too has only the refined method, and is graded."""
        data = self.data
        return data is not None and (data.domain.has_continuous_class or has_times(data))

    @property
    def _takes_class(self) -> bool:
        return has_times(self.data) or not self._has_number

    @property
    def _labels(self) -> dict[str, str]:
        return BASIC | ADVANCED | ({"target_class": EVENT_LABEL} if has_times(self.data) else {})

    @property
    def _graded_by_default(self) -> bool:
        return self.graded_numbers and not self.graded_classes

    @property
    def graded(self) -> bool | None:
        """The choice for the data's kind of target. None leaves it to the data that comes later."""
        if self._has_number:
            return self.graded_numbers
        if self.data is None and self._graded_by_default:
            return None
        return self.graded_classes

    def _graded_clicked(self, checked: bool) -> None:
        if self.data is None or self._has_number:
            self.graded_numbers = checked
        if not self._has_number:
            self.graded_classes = checked
        self.settings_changed()

    def _values(self) -> dict[str, Any]:
        """The value in force of each parameter that has a control."""
        values = {name: getattr(self, setting_of(name)) for name in BASIC | ADVANCED}
        if self._has_number:
            values["refine"] = True
        if not self._takes_class:
            values["target_class"] = None
        if not values["refine"]:
            values["graded"] = False
        return values

    def _update_controls(self) -> None:
        values = self._values()
        self.controls.max_rules.setVisible(self.rule_limit == "fixed")
        self.controls.random_state.setEnabled(not values["refine"])
        self.method_combo.set_applies(not self._has_number)
        self.target_combo.set_applies(self._takes_class)
        self.target_label.setText(f"{self._labels['target_class']}:")
        graded, check = values["graded"], self.graded_check
        check.setCheckState(TICKS[graded])
        check.setTristate(graded is None)
        check.setText(BASIC["graded"] + " (if the target is a number)" * (graded is None))
        check.setEnabled(values["refine"])
        self.knowledge_panel.show_class(values["target_class"])
        self.knowledge = self.entries.saved()
        # Orange hands a widget's last settings to the next, so a folded change must show.
        changed = sum(getattr(self, setting_of(name)) != DEFAULTS[name] for name in ADVANCED)
        self.advanced_button.setText(f"Advanced ({changed} changed)" if changed else "Advanced")
        self.advanced_button.setArrowType(Qt.DownArrow if self.show_advanced else Qt.RightArrow)
        self.advanced_box.setVisible(self.show_advanced)
        self.defaults_button.setEnabled(bool(changed))

    def _show_inputs(self) -> None:
        self.knowledge_panel.show_inputs(self.data, self.keep)
        self.target_combo.list_classes(self.data)
        domain = None if self.data is None else self.data.domain
        columns = () if domain is None else (*domain.metas, *domain.attributes)
        # A chosen column stays listed when it is gone, so that the learner's error can name it.
        keys: list[Any] = [*GROUPS, *(variable.name for variable in columns), self.groups]
        self.groups_combo.set_choices({key: GROUPS.get(key, key) for key in keys})
        self._update_controls()

    def _toggle_advanced(self) -> None:
        self.show_advanced = not self.show_advanced
        self._update_controls()

    def _restore_defaults(self) -> None:
        for parameter in ADVANCED:
            setattr(self, setting_of(parameter), DEFAULTS[parameter])
        self.settings_changed()

    def settings_changed(self, *_: Any) -> None:
        self._update_controls()
        super().settings_changed()

    @Inputs.keep
    def set_keep(self, learner: GivenRulesLearner | None) -> None:
        self.keep = None if learner is None else learner.text

    def handleNewSignals(self) -> None:
        self._show_inputs()
        super().handleNewSignals()

    def create_learner(self) -> CN2EVCUnorderedLearner:
        limits: dict[str, Any] = {"auto": "auto", "fixed": self.max_rules, "none": None}
        values = self._values()
        values.update(max_rules=limits[self.rule_limit], att_sig=self.att_sig or None)
        if not values["refine"] or self._graded_by_default:
            values["graded"] = DEFAULTS["graded"]
        return CN2EVCUnorderedLearner(
            preprocessors=self.preprocessors, keep=self.keep, **values, **self.entries.arguments()
        )

    def get_learner_parameters(self) -> list[tuple[str, object]]:
        values = self._values()
        values |= {
            "graded": "If the target is a number" if values["graded"] is None else values["graded"],
            "target_class": self.target_combo.currentText() if self._takes_class else None,
            "att_sig": self.att_sig or "Automatic",
            "refine": METHODS[values["refine"]],
            "groups": self.groups_combo.currentText(),
            "weights": WEIGHTS[self.weights],
            "random_state": None if values["refine"] else self.random_state,
        }
        if self.rule_limit != "fixed":
            values["max_rules"] = RULE_LIMITS[self.rule_limit]
        return [(label, values[name]) for name, label in self._labels.items()]

    def report_settings(self) -> None:
        super().report_settings()
        report_items(self, "What is known of the columns", self.entries.report())
        if self.keep:
            text = tag("pre", self.keep.strip(), style="white-space:pre-wrap")
            self.report_raw("Rules to keep", text)
