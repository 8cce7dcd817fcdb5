"""The default method: choose the rules that are worth reading, with the noise out of the way.

Where a rule that is worth reading is significant anyway, the labels will do. Elsewhere rules would
be chosen, given each other, to fit the noise, and EVC cannot take that luck off. So they are fitted
to a cross-validated reference's probabilities. But where a few sharp rules are the truth, any
reference blurs them.
"""

from collections.abc import Iterator

from ..fit.classes import ClassProblem
from ..fit.problem import Problem
from ..fit.samples import thinned
from ..fit.selection import Stage
from .descent import Descent
from .finishing import finished
from .on_reference import OnReference
from .reference.mixture import fit_reference
from .sharp import (
    beyond_the_misfit,
    is_too_noisy,
    loss_to_beat,
    on_all_rows,
    sharp_rules,
    significant_part,
)
from .signal import significant_rules


def refined_stages(whole: Problem) -> Iterator[Stage]:
    """Some models on the way, for a size curve. The last one is final."""
    whole = whole.measured(max_length=1, quickly=True)
    whole.workers.report(0.15, "Searching for rules…")
    seeds = significant_rules(whole)
    problem = thinned(whole) if isinstance(whole, ClassProblem) else whole
    on_labels, sharp = sharp_rules(problem, seeds)

    reference = is_too_noisy(on_labels, sharp) and fit_reference(problem, tested=not seeds)
    if reference and reference.loss < (bar := loss_to_beat(on_labels, sharp, reference)):
        problem.workers.report(0.7, "Choosing the rules…")
        known = *seeds, *sharp.rules
        on_reference = OnReference(problem, reference, known)
        for smooth in Descent(on_reference, known).stages(on_reference.first_stage()):
            yield from [smooth] * (problem is whole)
        has_learned = len(smooth.rules) > len(problem.kept)
        if not seeds or has_learned and on_reference.expected_loss(smooth) < bar:
            yield finished(*beyond_the_misfit(on_reference, smooth))
            return

    on_labels, sharp = on_all_rows(on_labels, significant_part(on_labels, sharp, seeds))
    yield finished(*beyond_the_misfit(on_labels, sharp), seeds)
