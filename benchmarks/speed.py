"""Speed and memory of the main learner on planted data, as ratios from one run.

python -m benchmarks.speed [--plot FILE.png]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from Orange.classification import CN2UnorderedLearner
from Orange.data import Table
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.planted import planted
from orangecontrib.rules import CN2EVCUnorderedLearner

#: Rows, and how many times each fit is repeated.
SIZES = {1_000: 9, 10_000: 7, 100_000: 7, 1_000_000: 3}
OURS, PUBLISHED, BOOSTER = "CN2 EVC", "CN2 EVC, refine=False", "HistGradientBoostingClassifier"
STOCK = "stock CN2UnorderedLearner"
FIRST_FIT = """
import time
from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner
start = time.perf_counter()
CN2EVCUnorderedLearner()(Table("heart_disease"))
print(time.perf_counter() - start)
"""


def seconds(tasks: list[Callable[[], object]], repeats: int) -> list[float]:
    """Each task's median time. They take turns, so that a busy spell slows them alike."""
    times = np.empty((repeats, len(tasks)))
    for repeat, task in np.ndindex(times.shape):
        start = time.perf_counter()
        tasks[task]()
        times[repeat, task] = time.perf_counter() - start
    return np.median(times, axis=0).tolist()


def boost(data: Table) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(random_state=0).fit(data.X, data.Y)


def times_by_rows() -> dict[str, dict[int, float]]:
    times: dict[str, dict[int, float]] = {OURS: {}, PUBLISHED: {}, BOOSTER: {}, STOCK: {}}
    for n_rows, repeats in SIZES.items():
        data = planted(n_rows)[0]
        fits = [partial(CN2EVCUnorderedLearner(), data), partial(boost, data)]
        times[OURS][n_rows], times[BOOSTER][n_rows] = seconds(fits, repeats)
        if n_rows <= 100_000:
            published = partial(CN2EVCUnorderedLearner(refine=False), data)
            [times[PUBLISHED][n_rows]] = seconds([published], repeats // 2)
        if n_rows <= 1_000:
            [times[STOCK][n_rows]] = seconds([partial(CN2UnorderedLearner(), data)], 1)
    return times


def extra_memory(data: Table) -> float:
    """A fit's peak allocation over the table's size. Kernels allocate nothing themselves."""
    tracemalloc.start()
    CN2EVCUnorderedLearner()(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / (data.X.nbytes + data.Y.nbytes)


def slowest_cancel(data: Table) -> float:
    """The longest time between two chances to cancel, plus the longest time to stop."""
    calls = [time.perf_counter()]
    CN2EVCUnorderedLearner()(data, lambda *_: calls.append(time.perf_counter()))
    stops = []
    for share in np.linspace(0.05, 0.65, 4):
        deadline = time.perf_counter() + share * (calls[-1] - calls[0])

        def cancel(*_: object, deadline: float = deadline) -> None:
            if time.perf_counter() > deadline:
                raise InterruptedError(time.perf_counter())

        try:
            CN2EVCUnorderedLearner()(data, cancel)
        except InterruptedError as cancelled:
            stops.append(time.perf_counter() - cancelled.args[0])
    return float(np.diff(calls).max() + max(stops))


def first_fits() -> list[float]:
    """The first fit of a new process: with an empty cache, and then with that one filled."""
    with tempfile.TemporaryDirectory() as cache:
        command, environment = [sys.executable, "-c", FIRST_FIT], {"NUMBA_CACHE_DIR": cache}
        run = partial(subprocess.run, env=os.environ | environment, capture_output=True, check=True)
        return [float(run(command).stdout) for _ in range(2)]


def measure() -> tuple[dict[str, dict[int, float]], dict[str, float]]:
    """Seconds by learner and rows, and the other figures by name."""
    learn = CN2EVCUnorderedLearner()
    learn(planted(200)[0])  # compiles, or loads, the kernels
    times = times_by_rows()
    ours, data, large = times[OURS], planted(100_000)[0], planted(1_000_000)[0]
    threads = [partial(CN2EVCUnorderedLearner(n_jobs=n), data) for n in (1, 2)]
    one, two = seconds(threads, 31)
    narrow, wide = seconds([partial(learn, t) for t in (data, planted(100_000, 0, 200)[0])], 3)
    model, booster = learn(data), boost(data)
    predictions = [partial(model, data, model.Probs), partial(booster.predict_proba, data.X)]
    by_rules, by_booster = seconds(predictions, 7)
    # Gaussian clusters hold more rules than the model has room for, and the search never runs dry.
    clusters = Table.from_numpy(
        data.domain, *make_classification(100_000, n_informative=10, random_state=0)
    )
    full, boosted = seconds([partial(learn, clusters), partial(boost, clusters)], 3)
    compiling, loading = first_fits()
    return times, {
        "speed over the stock CN2, 1,000 rows": times[STOCK][1_000] / ours[1_000],
        "the same with refine=False": times[STOCK][1_000] / times[PUBLISHED][1_000],
        "time over the booster's, 100,000 rows": ours[100_000] / times[BOOSTER][100_000],
        "the same on Gaussian clusters, with 30 rules": full / boosted,
        "time of 100,000 rows over 10,000": ours[100_000] / ours[10_000],
        "the same, refine=False": times[PUBLISHED][100_000] / times[PUBLISHED][10_000],
        "time of 1,000,000 rows over 100,000": ours[1_000_000] / ours[100_000],
        "time of 200 columns over 20, 100,000 rows": wide / narrow,
        "speed of two threads over one, 100,000 rows": one / two,
        "time to predict over the booster's, 100,000 rows": by_rules / by_booster,
        "extra memory over the table's, 1,000,000 rows": extra_memory(large),
        "seconds to cancel, at worst, 1,000,000 rows": slowest_cancel(large),
        "seconds for the first fit after installing": compiling,
        "seconds for the first fit of a later process": loading,
    }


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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    times, figures = measure()
    for name, by_rows in times.items():
        print(f"{name:32}", *(f"{n:,} rows {t:.2f} s;" for n, t in by_rows.items()))
    for name, figure in figures.items():
        print(f"{name:52}{figure:8.2f}")
    if arguments.plot:
        plot(times, arguments.plot)


if __name__ == "__main__":
    main()
