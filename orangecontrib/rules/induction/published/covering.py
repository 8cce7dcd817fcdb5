"""Probabilistic covering: no row is removed; each holds the best quality that covers it."""

import numpy as np

from ..chance import evc
from ..fit.classes import ClassProblem
from ..runtime import bits
from ..search.beam import search
from ..search.scores import LEAST_RAISE, covering_score
from ..table.terms import Terms


def cover(problem: ClassProblem, target: int, rounds: int, min_improved: float) -> list[Terms]:
    """The paths of the rules that end up as the best of some row of the class."""
    binned, settings = problem.binned, problem.settings
    in_class, law = problem.in_class(target), problem.laws[target]
    base = problem.score(target)
    room = np.full(binned.n_rows, 1 - base.formula.hits / base.formula.size)
    holder = np.full(binned.n_rows, -1, dtype=np.int16)
    score = covering_score(base, room, law, settings.m, condition_chi(law, settings.att_sig))
    grid = problem.knowledge.steer(binned.grid, target)
    paths: list[Terms] = []

    def raised_by(node: int) -> np.ndarray:
        rows = np.flatnonzero(bits.unpack(beam.rows[node], binned.n_rows) & in_class)
        return rows[room[rows] >= 2 - beam.scores[node] + LEAST_RAISE - 1e-12]

    for _ in range(rounds):
        beam = search(grid, score, settings.limits, problem.workers)
        raising = [node for node in beam.nodes if beam.scores[node] > 1]
        if not raising:
            break
        raising.sort(key=lambda node: -beam.scores[node])
        for node in raising:
            rows = raised_by(node)
            if binned.weights[rows].sum() >= min_improved:
                holder[rows] = len(paths)
                paths.append(beam.path(node, binned))
                break
        else:
            # Too few rows gain. Settle them without a rule, so that the search turns elsewhere.
            node = raising[0]
            rows = raised_by(node)
        room[rows] = 2 - beam.scores[node]
    return [paths[index] for index in np.flatnonzero(np.bincount(holder + 1)[1:])]


def condition_chi(law: np.ndarray, att_sig: float | None) -> float:
    """The χ that a condition must reach within its parent's rows."""
    if att_sig is None:
        return evc.critical_chi(0.5, *law[0]) / 2
    return evc.critical_chi(att_sig, *law[0])


def sub_rules(path: Terms) -> list[Terms]:
    """The path's prefixes, its single steps, and itself with each step left out."""
    steps = range(len(path)) if len(path) > 1 else ()
    return [
        part for i in steps for part in (path[: i + 1], path[i : i + 1], path[:i] + path[i + 1 :])
    ]
