"""The main learner's parameters, which its estimator and its widget share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...induction.chance.null import SHUFFLES
from ...model.reading.lines import check_text
from ..parameters import PROBABILITY, RULE_LENGTH, SEEDS, THREADS, WIDTH, Number, parameter
from ..sampling import GROUPS, WEIGHTS

ValuesByColumn = Mapping[str, Sequence[float | str]]


@dataclass(repr=False, eq=False)
class Parameters:
    """
    Parameters
    ----------
    max_rules
        The maximum number of rules. Automatic ("auto") adds a rule only if each of its conditions
        clearly improves the fit, which usually gives about a dozen. With a number, or no limit
        (None), every rule that helps is added: 30 gives a larger and slightly more accurate model.
        With the published method, automatic is only a limit, usually 30.
    rule_sig
        The probability that a table of pure noise gets any rules. With the published method, it is
        also the maximum p-value of each rule. Raise it if a small table gets no rules, at the risk
        of false ones. 1 accepts any rule with a p-value below 0.5.
    refine
        The refined method (True) fits the rules to a cross-validated reference model when the
        labels are noisy. The published method (False) finds rules by covering, and tests each one
        separately; it needs classes.
    target_class
        Learn rules for this class only. The model still gives every class a probability.
        A script gives its name or index, or None for all classes and for a numeric target.
        With a time and an event as the targets, it is the value that means the event.
    width
        How many rules of each length the search keeps. Wider is slower and more thorough.
    nsampling
        How many times the target is shuffled, to measure how good a rule can look by chance.
    att_sig
        The maximum p-value of a condition within its rule, in covering. With the refined method,
        a number is also the level for each condition given the rest of the model. Lower gives
        fewer and shorter rules, and 1 is no test. Automatic (None) is a weak test: the condition
        needs half of the median χ that shuffled labels give.
    min_coverage
        A rule must cover at least this many rows.
    max_rule_complexity
        The maximum number of conditions in a rule. An interval with two ends counts as two.
    m
        Moves each rule's corrected accuracy towards its class's base rate, or its corrected mean
        towards the overall mean, as if the rule covered this many average rows more.
    min_improved
        In covering, a rule must be the best so far for at least this many rows of its class.
        With the refined method, every rule must also cover as many of them.
    add_sub_rules
        Also try each rule from covering with some conditions left out.
    random_state
        Fixes the published method's shuffles; in a script, None draws new ones for each fit.
        The refined method ignores it.
    n_jobs
        The number of threads. None is one per core, up to 8, and -1 is all cores.
        It never changes the model.
    preprocessors
        Applied to the data before learning. None are needed.
    monotone
        By column name, 1 if the prediction never falls as the column rises; -1 if it never rises.
        For classes, that is the probability of `target_class`, or else of the last class.
    cuts
        By column name, the only cuts allowed.
    ordered
        Categorical columns whose values are in order, so that a condition takes consecutive ones.
    keep
        Typed rules that stay in the model whatever else is learned. The data weighs them.
    negations
        Whether rules may use "≠" and "not in". Without those, they name the values that a row
        has, and never those that it lacks.
    weights
        What the row weights mean. With counts ("counts"), a weight of 3 is three independent rows.
        Importance weights ("importance"), as in a survey, do not increase the effective sample
        size. Automatic ("auto") detects the kind, and a note says if it did not take whole numbers
        for counts.
    groups
        The column that identifies related rows, such as one patient's visits. They are not treated
        as independent, and they stay in one fold. No rule uses the column. Automatic ("auto") looks
        for one among the metas, and a note names it. None is no groups.
    unknown
        By column name, the values that mean unknown, such as -9999. They do so in new data and
        in every export too.
    graded
        Whether a rule may have a graded condition, such as "age rises from 30 to 60", which
        applies more and more between its two ends. Automatic ("auto") is yes for a numeric target
        and for a time to an event, and no for classes. The published method has none.
    """

    # These are also class attributes, so an older pickle gets the defaults of those it lacks.
    max_rules: int | str | None = parameter("auto", Number(1, whole=True), "auto", None)
    rule_sig: float = parameter(0.05, PROBABILITY)
    refine: bool = parameter(True, bool)
    target_class: str | int | None = None
    width: int = parameter(5, WIDTH)
    nsampling: int = parameter(SHUFFLES, Number(1, 100_000, whole=True))
    att_sig: float | None = parameter(None, PROBABILITY, None)
    min_coverage: float = parameter(1, Number(0))
    max_rule_complexity: int = parameter(5, RULE_LENGTH)
    m: float = parameter(0, Number(0))
    min_improved: float = parameter(1, Number(0))
    add_sub_rules: bool = parameter(True, bool)
    random_state: int | None = parameter(0, *SEEDS)
    n_jobs: int | None = parameter(None, *THREADS)
    preprocessors: Any = None
    monotone: Mapping[str, int] | None = parameter(None, Mapping, None)
    cuts: ValuesByColumn | None = parameter(None, Mapping, None)
    ordered: Sequence[str] | None = parameter(None, list, tuple, set, None)
    keep: str | None = parameter(None, str, None, then=check_text)
    negations: bool = parameter(True, bool)
    weights: str = parameter("auto", *WEIGHTS)
    groups: str | None = parameter("auto", *GROUPS)
    unknown: ValuesByColumn | None = parameter(None, Mapping, None)
    graded: bool | str = parameter("auto", "auto", bool)
