"""The default method: take the noise out of the labels, and choose rules against what is left.

EVC takes the luck off a rule that is judged alone, but not off rules that were chosen, given each
other, to fit the noise. So the rules are fitted to a cross-validated reference's probabilities.
Where a few sharp rules are the truth, any reference blurs them, and the labels serve better.
"""

from collections.abc import Iterator

from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.selection import Stage
from ..published.candidates import STRONG_RULES, covering_rules, exact_rules, strongest_rules
from .crisp import crisp_stages, flawless_from
from .finishing import finished
from .moves import Descent
from .objective import Objective
from .reference.folds import FOLDS
from .reference.mixture import fit_reference

#: On more rows, significant rules leave next to nothing that is worth reading.
_MOST_ROWS = 30_000
#: Nor can one be afforded on more than so many rows × (columns + 100) × classes.
_MOST_CELLS = 30_000_000


def refined_stages(problem: Problem) -> Iterator[Stage]:
    """The model after each step. The last one is final."""
    seeds = seed_rules(problem)
    is_significant = problem.has_signal(seeds)
    stages = crisp_stages(problem, seeds) if is_significant else iter([problem.first_stage()])
    if _can_have_a_reference(problem):
        *_, crisp = history = list(stages)
        stages = iter(history)
        reference = None if crisp.fit.is_flawless else fit_reference(problem, not is_significant)
        if reference and reference.loss < _loss_to_beat(problem, crisp):
            problem.workers.report(0.7, "Choosing the rules…")
            smooth = Objective.smooth(problem, reference.probabilities, seeds)
            for stage in Descent(smooth, (*seeds, *crisp.rules)).stages(smooth.first_stage()):
                yield stage
            # Where there is no noise at all, these rules may show the way to the sharp ones.
            if sharp := flawless_from(problem, stage):
                stages = iter([sharp])
            elif len(stage.rules) > len(problem.kept) or problem.kept and not is_significant:
                yield finished(smooth, stage, seeds)
                return
    for stage in stages:
        yield stage
    if is_significant and not stage.rules:
        # A rule can pass the test as a whole, though each condition could not pay its price.
        stage = stage.changed(problem.binned, [min(seeds, key=lambda seed: seed.log_chance)])
    yield finished(Objective.crisp(problem), stage, seeds)


def seed_rules(problem: Problem) -> list[Candidate]:
    """Significant rules, each judged alone: covering's first few, and the strongest."""
    seeds = covering_rules(problem, briefly=True)
    if not problem.has_signal(seeds):
        found = strongest_rules(problem)
        seeds += [rule for rule in found if rule.log_chance < problem.settings.log_level]
    return seeds + exact_rules(problem, seeds, min(len(problem.class_counts) - 1, STRONG_RULES))


def _can_have_a_reference(problem: Problem) -> bool:
    cells = len(problem.y) * (problem.binned.n_columns + 100) * len(problem.class_counts)
    return FOLDS <= problem.binned.units.observations.sum() <= _MOST_ROWS and cells <= _MOST_CELLS


def _loss_to_beat(problem: Problem, crisp: Stage) -> float:
    """The loss out of fold below which the reference is the better guide.

    The crisp rules were fitted to these very rows. So they pay what chance usually gains by each
    condition, and once the price of significance.
    """
    margin = Objective.crisp(problem).price * (len(crisp.rules) > len(problem.kept))
    return Objective.crisp(problem, lenient=True).cost(crisp) + margin + len(problem.kept)
