"""How Extract Rules grows with the rows, beside its tree: `extract_speed [ROWS]`."""

import sys
from time import process_time

from Orange.classification import TreeLearner

from orangecontrib.rules import ExtractedRulesLearner

from .planted import planted


def main(n_rows: int) -> None:
    tree = TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5, max_depth=100)
    learners = {"the tree": tree, "Extract Rules": ExtractedRulesLearner(tree)}
    learners["Extract Rules"](planted(500)[0])  # compiles
    tables = [planted(size)[0] for size in (n_rows // 10, n_rows)]
    for name, learner in learners.items():
        seconds = []
        for data in tables:
            start = process_time()
            learner(data)
            seconds.append(process_time() - start)
        small, large = seconds
        print(f"{name:14} {small:6.2f} s, then {large:6.2f} s: {large / small:.0f} times")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
