"""The CN2 EVC Rules widget."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout, QPushButton, QToolButton, QWidget
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from orangecontrib.rules.icons import icon_path

from ..learners.evc import CN2EVCUnorderedLearner
from .common.learner_base import RuleLearnerWidget

DEFAULTS = CN2EVCUnorderedLearner().params
#: The spin box shows 0 as "Automatic", which the learner spells None.
DEFAULTS["att_sig"] = DEFAULTS["att_sig"] or 0.0
ALL_CLASSES = "All classes"
RULE_LIMITS = {"auto": "Automatic", "fixed": "Set a limit", "none": "No limit"}

#: The label and the tooltip of each of the learner's parameters.
BASIC = {
    "max_rules": (
        "Most rules",
        "The model stops growing at this many rules, or sooner if no rule helps. "
        "Automatic is 30, or three per class if that is more.",
    ),
    "max_rule_complexity": (
        "Longest rule",
        "The most conditions in a rule. A range with two ends counts as two.",
    ),
    "rule_sig": (
        "Significance",
        "A rule is let in if shuffled classes would give one as good at most this often. "
        "Raise it to get more rules from a small table, at the risk of chance ones.",
    ),
    "target_class": (
        "Target class",
        "Learn rules for this class only. The model still gives every class a probability.",
    ),
}
ADVANCED = {
    "refine": (
        "Refine the rules",
        "Also look for rules that are good given the others, and tidy their conditions. "
        "Switch it off for the method as it was published.",
    ),
    "add_sub_rules": (
        "Try parts of rules",
        "Also offer the model each of covering's rules with some conditions left out.",
    ),
    "width": (
        "Beam width",
        "How many rules of each length the search keeps. Wider is slower and more thorough.",
    ),
    "nsampling": (
        "Shuffles",
        "How often the classes are shuffled to measure how good a rule can look by chance.",
    ),
    "att_sig": (
        "Condition significance",
        "The significance that each condition needs within its rule. With Refine on, a number "
        "also asks that much of each condition given the whole model. "
        "Lower gives fewer and shorter rules, and 1 is no test. Automatic is a mild test.",
    ),
    "min_coverage": ("Fewest rows per rule", "A rule must cover at least this many rows."),
    "min_improved": (
        "Fewest rows improved",
        "A rule found by covering must be the best so far for at least this many rows of its "
        "class. A rule found by refining must cover as many.",
    ),
    "m": (
        "Pull to the prior (m)",
        "Moves each rule's corrected accuracy towards its class's share of all rows, "
        "as if the rule covered this many average rows more.",
    ),
    "random_state": ("Random seed", "The same seed gives the same shuffles, and the same model."),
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


def setting_of(parameter: str) -> str:
    """A setting has its parameter's name, except that QWidget already has a `width`."""
    return "beam_width" if parameter == "width" else parameter


class OWCN2EVC(RuleLearnerWidget):
    name = "CN2 EVC Rules"
    description = "Learn a short set of if-then rules with probabilities that can be trusted."
    icon = icon_path("CN2EVCRules.svg")
    priority = 10
    keywords = "rule induction, rule learner, extreme value correction, classification"

    LEARNER = CN2EVCUnorderedLearner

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

    def add_main_layout(self) -> None:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, "Rules", orientation=form)
        self.limit_combo = QComboBox()
        for key, text in RULE_LIMITS.items():
            self.limit_combo.addItem(text, key)
        self.limit_combo.setCurrentIndex(self.limit_combo.findData(self.rule_limit))
        self.limit_combo.activated.connect(self._limit_chosen)
        limit = gui.hBox(None)
        limit.layout().addWidget(self.limit_combo, 1)
        limit.layout().addWidget(self._control("max_rules"))
        self.target_combo = QComboBox(
            minimumContentsLength=18,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
        )
        self.target_combo.activated.connect(self._target_chosen)
        self._add_rows(form, BASIC, max_rules=limit, target_class=self.target_combo)

        self.advanced_button = QToolButton(
            autoRaise=True, toolButtonStyle=Qt.ToolButtonTextBesideIcon
        )
        self.advanced_button.setToolTip("Settings of the search. The defaults suit most data.")
        self.advanced_button.clicked.connect(self._toggle_advanced)
        self.controlArea.layout().addWidget(self.advanced_button)
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        self.advanced_box = gui.widgetBox(self.controlArea, True, orientation=form)
        form.setVerticalSpacing(2)  # unfolded, the window must still fit a laptop's screen
        self._add_rows(form, ADVANCED)
        self.controls.att_sig.setSpecialValueText("Automatic")
        self.defaults_button = QPushButton("Restore Defaults", autoDefault=False)
        self.defaults_button.setToolTip("Set the advanced settings back to their defaults.")
        self.defaults_button.clicked.connect(self._restore_defaults)
        form.addRow(self.defaults_button)

        self._list_classes()
        self._update_controls()

    def _add_rows(
        self, form: QFormLayout, texts: dict[str, tuple[str, str]], **fields: QWidget
    ) -> None:
        for parameter, (label, help_text) in texts.items():
            field = fields[parameter] if parameter in fields else self._control(parameter)
            tooltip = f"<p>{help_text}</p><p>In scripts: <tt>{parameter}</tt></p>"
            field.setToolTip(tooltip)
            if isinstance(DEFAULTS[parameter], bool):
                form.addRow(field)
            else:
                form.addRow(f"{label}:", field)
                form.labelForField(field).setToolTip(tooltip)

    def _control(self, parameter: str) -> QWidget:
        setting, changed = setting_of(parameter), self.settings_changed
        if parameter not in RANGES:
            return gui.checkBox(None, self, setting, ADVANCED[parameter][0], callback=changed)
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

    def _advanced(self) -> dict[str, Any]:
        return {parameter: getattr(self, setting_of(parameter)) for parameter in ADVANCED}

    def _update_controls(self) -> None:
        self.controls.max_rules.setVisible(self.rule_limit == "fixed")
        # Orange hands a widget's last settings to the next, so a folded change must show.
        changed = sum(value != DEFAULTS[name] for name, value in self._advanced().items())
        self.advanced_button.setText(f"Advanced ({changed} changed)" if changed else "Advanced")
        self.advanced_button.setArrowType(Qt.DownArrow if self.show_advanced else Qt.RightArrow)
        self.advanced_box.setVisible(self.show_advanced)
        self.defaults_button.setEnabled(bool(changed))

    def _list_classes(self) -> None:
        """With no classes to list, the saved choice stays: its data may be on the way."""
        if self.data is not None and self.data.domain.has_discrete_class:
            classes = self.data.domain.class_var.values
            if self.target_class not in classes:
                self.target_class = None
        else:
            classes = () if self.target_class is None else (self.target_class,)
        self.target_combo.clear()
        self.target_combo.addItems([ALL_CLASSES, *classes])
        self.target_combo.setCurrentIndex([None, *classes].index(self.target_class))

    def _limit_chosen(self) -> None:
        self.rule_limit = self.limit_combo.currentData()
        self.settings_changed()

    def _target_chosen(self, index: int) -> None:
        self.target_class = self.target_combo.currentText() if index else None
        self.settings_changed()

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

    def handleNewSignals(self) -> None:
        self._list_classes()
        super().handleNewSignals()

    def create_learner(self) -> CN2EVCUnorderedLearner:
        limits: dict[str, Any] = {"auto": "auto", "fixed": self.max_rules, "none": None}
        advanced = self._advanced()
        advanced["att_sig"] = self.att_sig or None
        return CN2EVCUnorderedLearner(
            max_rules=limits[self.rule_limit],
            max_rule_complexity=self.max_rule_complexity,
            rule_sig=self.rule_sig,
            target_class=self.target_class,
            preprocessors=self.preprocessors,
            **advanced,
        )

    def get_learner_parameters(self) -> list[tuple[str, object]]:
        values = {
            **self._advanced(),
            "max_rules": self.max_rules
            if self.rule_limit == "fixed"
            else RULE_LIMITS[self.rule_limit],
            "max_rule_complexity": self.max_rule_complexity,
            "rule_sig": self.rule_sig,
            "target_class": self.target_combo.currentText(),
            "att_sig": self.att_sig or "Automatic",
        }
        return [(label, values[name]) for name, (label, _) in (BASIC | ADVANCED).items()]
