"""Speed and memory of the main learner, as ratios from one run, each beside its bound.

python -m benchmarks.speed [--field FOLDER] [--large FOLDER] [--amounts FOLDER] [--survival FOLDER]
python -m benchmarks.speed stock classes rows [--plot FILE.png]      only these parts

Tables are planted ones, but for the parts that need a folder of data files. Those of `amounts` have
numeric targets, and those of `survival` a time and an event; that part needs scikit-survival.
Learners that are compared have equal threads: one against the forests and the stock CN2, and
otherwise two. `large` is run with one, and with two.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from Orange.classification import CN2UnorderedLearner
from Orange.data import ContinuousVariable, Domain, Table
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from threadpoolctl import threadpool_limits

from benchmarks.planted import censored, planted, staircase
from benchmarks.protocol import as_numbers, folds, tables
from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.model.endpoints import endpoints

#: Rows, and how many times each fit is repeated.
SIZES = {1_000: 9, 10_000: 7, 100_000: 7, 1_000_000: 3}
SAMPLES = (5_000, 12_000, 28_000)
OURS, PUBLISHED, BOOSTER = "CN2 EVC", "CN2 EVC, refine=False", "HistGradientBoostingClassifier"
FIRST_FIT = """
import time
from Orange.data import ContinuousVariable, Domain, Table
from orangecontrib.rules import CN2EVCUnorderedLearner
start = time.perf_counter()
CN2EVCUnorderedLearner()(Table("heart_disease"))
print(time.perf_counter() - start)
"""

#: Each figure's name, its value and its bound.
Lines = Iterator[tuple[str, float, str]]

on_one, on_two = CN2EVCUnorderedLearner(n_jobs=1), CN2EVCUnorderedLearner(n_jobs=2)


def seconds(tasks: list[Callable[[], object]], repeats: int) -> list[float]:
    """Each task's median time. They take turns, so that a busy spell slows them alike."""
    times = np.empty((repeats, len(tasks)))
    for repeat, task in np.ndindex(times.shape):
        start = time.perf_counter()
        tasks[task]()
        times[repeat, task] = time.perf_counter() - start
    return np.median(times, axis=0).tolist()


def boost(data: Table) -> Any:
    has_classes = data.domain.has_discrete_class
    kind = HistGradientBoostingClassifier if has_classes else HistGradientBoostingRegressor
    return kind(random_state=0).fit(data.X, data.Y)


def field(folder: Path) -> Lines:
    return against_forest(tables(folder), RandomForestClassifier, "<= 0.35")


def amounts(folder: Path) -> Lines:
    return against_forest(tables(folder, "numeric"), RandomForestRegressor, "<= 0.5")


def against_forest(data_sets: dict[str, Table], kind: type, bound: str) -> Lines:
    """The median over the tables of the median over their training folds."""

    def times(train: Table) -> list[float]:
        numbers, forest = as_numbers(train), kind(300, random_state=0)
        return seconds([partial(on_one, train), partial(forest.fit, numbers.X, numbers.Y)], 1)

    with threadpool_limits(1):
        by_fold = [[times(t[train]) for train, _ in folds(t)] for t in data_sets.values()]
    ours, forest = np.median(np.median(by_fold, axis=1), axis=0)
    yield "seconds for the median fit of the folder", ours, ""
    yield "its time over the 300-tree forest's", ours / forest, bound


def survival(folder: Path) -> Lines:
    """The median over the tables' first training folds."""
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    def times(train: Table) -> list[float]:
        ends: Any = endpoints(train.domain)
        time, event = ends.encode(*map(train.get_column, ends)).T
        X = as_numbers(train.transform(Domain(train.domain.attributes))).X
        forest = partial(RandomSurvivalForest(random_state=0).fit, X, Surv.from_arrays(event, time))
        return seconds([partial(on_one, train), forest], 1)

    on_one(censored(200))  # compiles, or loads, the kernels
    with threadpool_limits(1):
        by_table = [times(t[next(folds(t))[0]]) for t in tables(folder, "survival").values()]
    ours, forest = np.median(by_table, axis=0)
    yield "seconds for the median fit of the folder", ours, ""
    yield "its time over the survival forest's", ours / forest, "<= 0.25"


def followed() -> Lines:
    """The time to an event, with ever more rows."""
    on_two(censored(200))  # compiles, or loads, the kernels
    times = {}
    for n_rows, repeats in SIZES.items():
        [times[n_rows]] = seconds([partial(on_two, censored(n_rows))], repeats // 2)
        yield f"seconds for {n_rows:,} rows", times[n_rows], ""
        if fewer := times.get(n_rows // 10):
            yield f"time of {n_rows:,} rows over {n_rows // 10:,}", times[n_rows] / fewer, "<= 12"


def large(folder: Path) -> Lines:
    """Each table's first training fold, and samples of it. The booster gets categories as codes."""
    data_sets = {name: data[next(folds(data))[0]] for name, data in tables(folder).items()}
    for n_threads, learn in (1, on_one), (2, on_two):
        ratios, cliffs = [], []
        for name, data in data_sets.items():
            order, times = np.random.default_rng(0).permutation(len(data)), []
            for n_rows in sorted({min(size, len(data)) for size in (*SAMPLES, len(data))}):
                sample = data[order[:n_rows]]
                with threadpool_limits(n_threads):
                    ours, theirs = seconds([partial(learn, sample), partial(boost, sample)], 5)
                cliffs += [earlier / ours for earlier in times]
                times.append(ours)
                ratios.append(ours / theirs)
                yield (
                    f"{name}, {n_rows:,} rows, {ours:.2f} s: over the booster's",
                    ratios[-1],
                    "<= 2",
                )
        mean = float(np.exp(np.log(ratios).mean()))
        yield f"their geometric mean, with n_jobs={n_threads}", mean, "<= 0.7"
        yield "the highest time over that of a larger sample", max(cliffs), "<= 1.5"


def stock() -> Lines:
    data, published = planted(1_000)[0], CN2EVCUnorderedLearner(refine=False, n_jobs=1)
    with threadpool_limits(1):
        ours, unrefined = seconds([partial(on_one, data), partial(published, data)], 9)
        [theirs] = seconds([partial(CN2UnorderedLearner(), data)], 1)
    yield "speed over the stock CN2, 1,000 rows", theirs / ours, ">= 60"
    yield "the same with refine=False", theirs / unrefined, ""


def booster() -> Lines:
    data = planted(100_000)[0]
    ours, theirs = seconds([partial(on_two, data), partial(boost, data)], 7)
    yield "time over the booster's, 100,000 rows", ours / theirs, "<= 1"


def number() -> Lines:
    """A numeric target: the planted rules' probability with noise, and Friedman's smooth one."""
    data, probability = planted(100_000)
    domain = Domain(data.domain.attributes, ContinuousVariable("y"))
    noisy = probability + np.random.default_rng(0).normal(0, 0.2, len(data))
    made = {
        "planted": (data.X, noisy),
        "Friedman's": make_friedman1(len(data), 20, noise=1, random_state=0),
    }
    for name, (X, y) in made.items():
        data = Table.from_numpy(domain, X, y)
        ours, theirs = seconds([partial(on_two, data), partial(boost, data)], 5)
        yield f"time over the booster's, 100,000 rows, {name}", ours / theirs, "<= 1"


def clusters() -> Lines:
    """They hold more rules than the model has room for, and the search never runs dry."""
    X, y = make_classification(100_000, n_informative=10, random_state=0)
    data = Table.from_numpy(planted(1)[0].domain, X, y)
    ours, theirs = seconds([partial(on_two, data), partial(boost, data)], 3)
    yield "time over the booster's, Gaussian clusters", ours / theirs, "<= 2"


def rows(picture: Path | None) -> Lines:
    times: dict[str, dict[int, float]] = {OURS: {}, PUBLISHED: {}, BOOSTER: {}}
    for n_rows, repeats in SIZES.items():
        data = planted(n_rows)[0]
        fits = [partial(on_two, data), partial(boost, data)]
        times[OURS][n_rows], times[BOOSTER][n_rows] = seconds(fits, repeats)
        yield f"seconds for {n_rows:,} rows", times[OURS][n_rows], ""
        if n_rows <= 100_000:
            published = partial(CN2EVCUnorderedLearner(refine=False, n_jobs=2), data)
            [times[PUBLISHED][n_rows]] = seconds([published], repeats // 2)
    ours, unrefined = times[OURS], times[PUBLISHED]
    yield "time of 100,000 rows over 10,000", ours[100_000] / ours[10_000], "<= 12"
    yield "the same with refine=False", unrefined[100_000] / unrefined[10_000], "<= 12"
    yield "time of 1,000,000 rows over 100,000", ours[1_000_000] / ours[100_000], "<= 12"
    if picture:
        data = planted(1_000)[0]
        times["stock CN2UnorderedLearner"] = {
            len(data): seconds([partial(CN2UnorderedLearner(), data)], 1)[0]
        }
        plot(times, picture)


def columns() -> Lines:
    narrow, wide = seconds([partial(on_two, planted(100_000, 0, n)[0]) for n in (20, 200)], 3)
    yield "time of 200 columns over 20, 100,000 rows", wide / narrow, "<= 12"


def classes() -> Lines:
    few, many = seconds([partial(on_two, staircase(3_000, 0, k)[0]) for k in (30, 300)], 3)
    yield "seconds for 300 classes, 3,000 rows", many, ""
    yield "time of 300 classes over 30", many / few, "about 10"


def threads() -> Lines:
    data = planted(100_000)[0]
    one, two = seconds([partial(on_one, data), partial(on_two, data)], 31)
    yield "speed of two threads over one, 100,000 rows", one / two, ">= 1.5"


def predict() -> Lines:
    data = planted(100_000)[0]
    model, boosted = on_two(data), boost(data)
    tasks = [partial(model, data, model.Probs), partial(boosted.predict_proba, data.X)]
    ours, theirs = seconds(tasks, 7)
    yield "time to predict over the booster's, 100,000 rows", ours / theirs, "<= 1"


def memory() -> Lines:
    """A fit's peak allocation. Kernels allocate nothing themselves."""
    data = planted(1_000_000)[0]
    tracemalloc.start()
    on_two(data)
    extra = tracemalloc.get_traced_memory()[1] / (data.X.nbytes + data.Y.nbytes)
    tracemalloc.stop()
    yield "extra memory over the table's, 1,000,000 rows", extra, "< 2"


def cancel() -> Lines:
    """The smaller table gets a reference, and the larger does not."""
    for n_rows in 5_000, 1_000_000:
        wait = slowest_cancel(planted(n_rows)[0])
        yield f"seconds to cancel, at worst, {n_rows:,} rows", wait, "<= 1"


def slowest_cancel(data: Table) -> float:
    """The longest time between two chances to cancel, plus the longest time to stop."""
    calls = [time.perf_counter()]
    on_two(data, lambda *_: calls.append(time.perf_counter()))
    stops = []
    for share in np.linspace(0.05, 0.65, 4):
        deadline = time.perf_counter() + share * (calls[-1] - calls[0])

        def interrupt(*_: object, deadline: float = deadline) -> None:
            if time.perf_counter() > deadline:
                raise InterruptedError(time.perf_counter())

        try:
            on_two(data, interrupt)
        except InterruptedError as cancelled:
            stops.append(time.perf_counter() - cancelled.args[0])
    return float(np.diff(calls).max() + max(stops))


def first() -> Lines:
    """The first fit of a new process: with an empty cache, and then with that one filled."""
    with tempfile.TemporaryDirectory() as cache:
        command, environment = [sys.executable, "-c", FIRST_FIT], {"NUMBA_CACHE_DIR": cache}
        run = partial(subprocess.run, env=os.environ | environment, capture_output=True, check=True)
        yield "seconds for the first fit after installing", float(run(command).stdout), "about 10"
        yield "seconds for the first fit of a later process", float(run(command).stdout), ""


def plot(times: dict[str, dict[int, float]], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, by_rows in times.items():
        axes.loglog(list(by_rows), list(by_rows.values()), "o-", label=name)
    axes.set(xlabel="rows", ylabel="seconds to learn")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper center")
    figure.savefig(path, dpi=100)


PARTS = {
    part.__name__: part
    for part in (
        field, large, stock, booster, clusters, rows, columns, classes, threads, predict, memory,
        cancel, first, amounts, number, survival, followed,
    )
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    with_folder = "field", "large", "amounts", "survival"
    for name in with_folder:
        parser.add_argument(f"--{name}", type=Path, metavar="FOLDER")
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="of the part `rows`")
    arguments = parser.parse_args()
    folders = {name: getattr(arguments, name) for name in with_folder}
    chosen = arguments.parts or [name for name in PARTS if folders.get(name, True)]
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"No part {', '.join(unknown)}. There are: {', '.join(PARTS)}.")
    for name, folder in folders.items():
        if (name in chosen) != bool(folder):
            parser.error(f"The part {name} and --{name} FOLDER go together.")
    if arguments.plot and "rows" not in chosen:
        parser.error("--plot needs the part rows.")
    paths = folders | {"rows": arguments.plot}
    parts = PARTS | {name: partial(PARTS[name], path) for name, path in paths.items()}
    on_two(planted(200)[0])  # compiles, or loads, the kernels
    with threadpool_limits(2):
        for part in chosen:
            for name, figure, bound in parts[part]():
                print(f"{part:10}{name:58}{figure:8.2f}   {bound}", flush=True)


if __name__ == "__main__":
    main()
