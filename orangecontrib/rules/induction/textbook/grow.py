"""General to specific: add conditions to the empty rule while the measure improves."""

from collections.abc import Iterator

from ..published.covering import condition_chi
from ..runtime import bits
from ..search.beam import search
from ..search.scores import measure_score
from ..table.terms import Terms
from .goal import SAME, Goal, Trail


def grow(goal: Goal) -> Iterator[Trail]:
    """The rules of one beam search that improved at each move, best first."""
    binned, settings = goal.binned, goal.settings
    grid = binned.grid
    if goal.idle_columns:  # with every value unknown, a column offers no condition
        grid = grid._replace(codes=grid.codes.copy())
        grid.codes[goal.idle_columns] = binned.n_bins[goal.idle_columns, None]
    score = measure_score(settings.measure, goal.in_class, goal.weights, goal.N, goal.S, settings.m)
    beam = search(grid, score, settings.limits, goal.workers, bits.pack(goal.left))
    beam.scores[0] = goal.wider_first(goal.N, goal.S)
    rising = [0]
    for node in beam.nodes:
        parent = beam.links[node, 0]
        if parent in rising and beam.scores[node] > beam.scores[parent] + SAME:
            rising.append(node)
    for node in sorted(rising[1:], key=lambda node: -beam.scores[node]):
        path = beam.path(node, binned)
        trail = [path[:length] for length in range(len(path) + 1)]
        if all(_pays(goal, terms) for terms in trail[1:]):
            yield trail


def _pays(goal: Goal, path: Terms) -> bool:
    """Whether the last condition is more than chance among its parent's rows."""
    if goal.law is None:
        return True
    chi = goal.chi(path, path[:-1])
    return chi - goal.binned.charge(path[-1:]) >= condition_chi(goal.law, None)
