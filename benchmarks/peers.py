"""The main learner beside others, each on one thread. Needs the `benchmark` extra.

python -m benchmarks.peers FOLDER... [--plot FILE.png]
python -m benchmarks.peers FOLDER... --keep RESULTS                     measure what RESULTS lacks
python -m benchmarks.peers FOLDER... --keep RESULTS --only CN2 --again  after a change to ours

It prints a Markdown table for each folder. A learner is in it once it has every table's figures.
"""

import argparse
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from Orange.data import Table
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import fit_of
from benchmarks.peer_learners import ANY_CLASSES, TWO_CLASSES
from benchmarks.protocol import Results, evaluate, kept, measure_and_keep, overall, panels
from orangecontrib.rules import CN2EVCUnorderedLearner

#: Each column's decimals.
COLUMNS = {
    "log loss": 3, "AUC": 3, "rules": 1, "conditions": 1, "slope": 2, "stability": 2, "worse": 0,
    "fit seconds": 2,
}  # fmt: skip
OURS = "CN2 EVC"
LIMITS = {f"{OURS}, max_rules={k}": k for k in (30, 10, 5, 3)}
LEARNERS = {
    OURS: fit_of(CN2EVCUnorderedLearner(n_jobs=1)),
    **{name: fit_of(CN2EVCUnorderedLearner(k, n_jobs=1)) for name, k in LIMITS.items()},
    **ANY_CLASSES,
    **TWO_CLASSES,
}
STYLES = {
    OURS: {"color": "navy", "marker": "*"},
    "logistic regression": {"color": "C7", "linestyle": ":"},
    "gradient boosting": {"color": "C5", "linestyle": "-."},
    "random forest": {"color": "C2", "linestyle": "--"},
    "EBM": {"color": "C1", "linestyle": "-"},
    "FIGS": {"color": "C3", "marker": "s"},
    "SIRUS": {"color": "C4", "marker": "D"},
    "RIPPER": {"color": "C6", "marker": "^"},
    "RuleFit": {"color": "black", "marker": "v"},
}


def with_two_classes(data_sets: dict[str, Table]) -> dict[str, Table]:
    return {name: data for name, data in data_sets.items() if len(np.unique(data.Y)) == 2}


def measure(learner: str, data_sets: dict[str, Table], folder: Path, again: bool) -> None:
    if learner.startswith(OURS):
        CN2EVCUnorderedLearner(n_jobs=1)(Table("iris"))  # compiles, or loads, the kernels
    if learner in TWO_CLASSES:
        data_sets = with_two_classes(data_sets)
    measure_and_keep(folder, learner, partial(evaluate, LEARNERS[learner]), data_sets, again)


def summaries(data_sets: dict[str, Table], folder: Path) -> dict[str, Results]:
    """Each learner's figures on all the tables, and on those with two classes."""
    by_learner, binary = (
        {name: kept(folder, name) for name in LEARNERS},
        with_two_classes(data_sets),
    )
    groups = {f"all {len(data_sets)} tables": data_sets}
    if 0 < len(binary) < len(data_sets):
        groups[f"the {len(binary)} with two classes"] = binary
    return {
        title: {
            learner: overall([results[name] for name in group])
            for learner, results in by_learner.items()
            if group.keys() <= results.keys()
        }
        for title, group in groups.items()
    }


def print_table(panel: str, groups: dict[str, Results]) -> None:
    rows = [[panel, *COLUMNS], ["---"] * (1 + len(COLUMNS))]
    for title, learners in groups.items():
        rows.append([f"*On {title}:*", *[""] * len(COLUMNS)])
        for name, figures in learners.items():
            cells = (f"{figures[c]:.{n}f}" if c in figures else "" for c, n in COLUMNS.items())
            rows.append([name, *cells])
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", end="\n\n")


def draw(axes: Axes, learners: Results) -> None:
    """A learner without rules is a level line."""
    points = {name: (f.get("conditions"), f["log loss"]) for name, f in learners.items()}
    if ours := [points[name] for name in LIMITS if name in points]:
        limits = ", ".join(str(k) for name, k in reversed(LIMITS.items()) if name in points)
        axes.plot(*zip(*ours), "o-", color="C0", linewidth=2, label=f"{OURS}, max_rules={limits}")
    for name, style in STYLES.items():
        if name in points and points[name][0] is None:
            axes.axhline(points[name][1], linewidth=1.3, label=name, **style)
        elif name in points:
            axes.plot(*points[name], linestyle="", markersize=8, label=name, **style)
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)


def plot(by_panel: dict[str, dict[str, Results]], path: Path) -> None:
    """A row for each panel, and in it a plot for each group of its tables."""
    figure, legend = Figure(figsize=(8, 1.2 + 3 * len(by_panel)), layout="constrained"), {}
    grid = figure.add_gridspec(len(by_panel), max(map(len, by_panel.values())))
    for row, (panel, groups) in enumerate(by_panel.items()):
        for column, (title, learners) in enumerate(groups.items()):
            axes = figure.add_subplot(grid[row, column])
            draw(axes, learners)
            axes.set(title=f"{panel}: {title}", xlabel="conditions in a model", ylabel="log loss")
            legend |= {line.get_label(): line for line in axes.lines}
    figure.legend(handles=list(legend.values()), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--plot", type=Path, metavar="FILE.png")
    parser.add_argument("--keep", type=Path, metavar="RESULTS", help="a folder for the figures")
    parser.add_argument(
        "--only",
        nargs="*",
        default=[""],
        metavar="NAME",
        help="measure only the learners whose names start so, or none",
    )
    parser.add_argument("--again", action="store_true", help="even if their figures are kept")
    arguments = parser.parse_args()
    chosen = []
    for start in arguments.only:
        if not (named := [name for name in LEARNERS if name.startswith(start)]):
            parser.error(
                f"No learner's name starts with {start}. There are: {'; '.join(LEARNERS)}."
            )
        chosen += named
    warnings.simplefilter("ignore")  # the peers' own
    by_panel = {}
    with tempfile.TemporaryDirectory() as passing, threadpool_limits(1):
        for panel, data_sets in panels(arguments.folders).items():
            folder = Path(arguments.keep or passing, panel)
            for learner in chosen:
                measure(learner, data_sets, folder, arguments.again)
            by_panel[panel] = summaries(data_sets, folder)
            print_table(panel, by_panel[panel])
    if arguments.plot:
        plot(by_panel, arguments.plot)


if __name__ == "__main__":
    main()
