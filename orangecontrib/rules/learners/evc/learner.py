"""Rules by covering or against a reference, corrected by EVC and added up as log odds."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from Orange.classification import Learner
from Orange.data import Domain, Table

from ...induction.chance.null import SHUFFLES
from ...induction.fit.selection import Stage
from ...model import RuleModel
from ...model.reading.lines import RuleReader, check_text
from ...model.reading.names import Names
from .. import sampling
from ..base import RuleLearner
from ..constraints import PROBABILITY, SEARCH, Number
from ..training import Training
from .notes import notes_on
from .run import Run
from .typed_columns import without_codes


class CN2EVCUnorderedLearner(RuleLearner):
    """Learns a short set of rules, corrects their optimism and adds them up as log odds.

    Parameters
    ----------
    max_rules
        The most rules in the model. "auto" takes only rules that explain a fair share of the
        classes, which is usually about a dozen. A number, or None for no limit, takes every rule
        that helps.
    rule_sig
        How often noise may give a model any rules. Without `refine`, also the highest chance
        probability of each rule. 1 lets in whatever beats the median of chance.
    refine
        Choose the rules against a cross-validated reference, in which less noise is left.
        False is the published method.
    target_class
        The only class that gets rules, by its name or index. None is all classes.
    width
        How many rules of each length the beam search keeps.
    nsampling
        How many shuffles of the class measure the optimism.
    att_sig
        The highest chance probability of a condition within its parent rule, in covering.
        None asks for half of chance's median χ, and 1 is no test. With `refine`, a number
        also asks that much of each condition given the whole model.
    min_coverage
        The fewest rows that a rule may cover.
    max_rule_complexity
        The most search steps in a rule. An interval with two ends takes two.
    m
        Pulls each rule's corrected accuracy towards the prior, as if by so many rows.
    min_improved
        For how many rows of its class a rule must be the best so far, in covering. With
        `refine`, every rule must cover so many.
    add_sub_rules
        Whether parts of covering's rules are candidates too.
    random_state
        The seed of the published method's shuffles. None draws a new one for each fit.
        With `refine`, the model depends on the rows alone.
    n_jobs
        The number of threads. None is one per core, up to 8, and -1 is all cores.
        It never changes the model.
    preprocessors
        Applied to the data before learning. None are needed.
    monotone
        By column name, 1 if the probability of `target_class`, or else of the last class,
        never falls as the column rises; -1 if it never rises.
    cuts
        By column name, the only cuts allowed.
    ordered
        Categorical columns whose values are in order, so that a set is a run of neighbours.
    keep
        Typed rules that are in the model whatever else is learned.
    negations
        False allows no ≠ and no `not in`.
    weights
        What the row weights are: "counts" of independent rows, or "importance", as in a survey.
        "auto" tells from the table, and a note says if whole weights were not taken for counts.
    groups
        The column whose rows belong together, such as a patient's visits. No rule uses it.
        "auto" looks for one among the metas, and a note names it. None is no groups.
    unknown
        By column name, the values that mean unknown, such as -9999. They do so in new data and
        in every export too.
    """

    searches = True
    skips_lone_classes = True
    #: A learner that 0.2.0 pickled has none of its own.
    unknown: Mapping[str, Sequence[float | str]] | None = None
    constraints = {
        "max_rules": (Number(1, whole=True), "auto", None),
        "rule_sig": (PROBABILITY,),
        "att_sig": (PROBABILITY, None),
        "nsampling": (Number(1, 100_000, whole=True),),
        "min_improved": (Number(0),),
        **dict.fromkeys(("refine", "add_sub_rules", "negations"), (bool,)),
        **dict.fromkeys(("monotone", "cuts", "unknown"), (Mapping, None)),
        "ordered": (list, tuple, set, None),
        "keep": (str, None),
        **SEARCH,
        **sampling.CONSTRAINTS,
    }

    def __init__(
        self,
        max_rules: int | str | None = "auto",
        rule_sig: float = 0.05,
        refine: bool = True,
        target_class: str | int | None = None,
        width: int = 5,
        nsampling: int = SHUFFLES,
        att_sig: float | None = None,
        min_coverage: float = 1,
        max_rule_complexity: int = 5,
        m: float = 0,
        min_improved: float = 1,
        add_sub_rules: bool = True,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        preprocessors: Any = None,
        monotone: Mapping[str, int] | None = None,
        cuts: Mapping[str, Sequence[float | str]] | None = None,
        ordered: Sequence[str] | None = None,
        keep: str | None = None,
        negations: bool = True,
        weights: str = "auto",
        groups: str | None = "auto",
        unknown: Mapping[str, Sequence[float | str]] | None = None,
    ) -> None:
        super().__init__(preprocessors)
        self.name = "CN2 EVC rules"
        self.max_rules = max_rules
        self.rule_sig = rule_sig
        self.refine = refine
        self.target_class = target_class
        self.width = width
        self.nsampling = nsampling
        self.att_sig = att_sig
        self.min_coverage = min_coverage
        self.max_rule_complexity = max_rule_complexity
        self.m = m
        self.min_improved = min_improved
        self.add_sub_rules = add_sub_rules
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.monotone = monotone
        self.cuts = cuts
        self.ordered = ordered
        self.keep = keep
        self.negations = negations
        self.weights = weights
        self.groups = groups
        self.unknown = unknown
        self.check_parameters()

    def check_parameters(self) -> None:
        super().check_parameters()
        check_text(self.keep or "")

    @property
    def active_preprocessors(self) -> Iterator[Callable[[Table], Table]]:
        """The codes come first, so that no other step takes them for values."""
        if self.unknown:
            yield partial(without_codes, self.unknown)
        yield from super().active_preprocessors

    def wanted_columns(self, domain: Domain) -> Collection[str]:
        """Those of which the user has said something."""
        names = Names([variable.name for variable in domain.attributes])
        told = self.monotone, self.cuts, self.unknown
        typed = [str(getattr(name, "name", name)) for said in told for name in said or ()]
        kept = [line.rule for line in RuleReader(domain, domain).lines(self.keep or "")]
        return {names.names[index] for name in typed for index in names.find(name)} | {
            condition.variable.name for rule in filter(None, kept) for condition in rule.conditions
        }

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [
            self.FittedParameter("max_rules", "Most rules", int, 1, None),
            self.FittedParameter("max_rule_complexity", "Longest rule", int, 1, 100),
            self.FittedParameter("min_coverage", "Fewest rows per rule", int, 1, None),
            self.FittedParameter("width", "Beam width", int, 1, 1000),
        ]

    def learn(self, training: Training) -> RuleModel:
        run = Run(self, training)
        [stage] = deque(run.stages(), maxlen=1)
        model = run.model(stage)
        model.notes = notes_on(model, run.table, run.problem, stage, self.refine)
        return model

    def models_by_size(
        self, data: Table, progress_callback: Callable | None = None
    ) -> list[RuleModel]:
        """From one fit: at index k, its last model of at most k rules, or of the kept ones."""
        with self.training(data, progress_callback) as training:
            run = Run(self, training)
            stages: list[Stage] = []
            for stage in run.stages():
                size = len(stage.rules)
                stages += stages[-1:] * (size - len(stages)) or run.smaller(stage)[len(stages) :]
                stages[size:] = [stage]
            distinct = {id(stage): stage for stage in stages}
            models = {
                key: self.finished(run.model(s), training, data) for key, s in distinct.items()
            }
            return [models[id(stage)] for stage in stages]
