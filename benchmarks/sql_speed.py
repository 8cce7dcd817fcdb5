"""How long DuckDB takes to score a table with the exported SQL: `sql_speed [ROWS]`.

It scores a tenth of the rows, then all of them, into a new table.
"""

import sys
from statistics import median
from time import perf_counter

import duckdb
import numpy as np
from Orange.data import Domain, table_from_frame

from orangecontrib.rules import GivenRulesLearner, to_sql

#: Ten numeric columns and two of text, with a value in twenty unknown.
COLUMNS = {f"x{j}": "round(random(), 4)" for j in range(10)} | dict.fromkeys(
    ("job", "region"), "'v' || CAST(floor(6 * random()) AS INTEGER)"
)
RULES = [
    *(f"x{j} > 0.{j % 5 + 3} AND x{(j + 3) % 10} ≤ 0.7 -> yes" for j in range(10)),
    "job in {v0, v1} AND x0 ≤ 0.5 -> yes",
    "region ≠ v2 AND job is missing -> no",
]


def make_table(connection: duckdb.DuckDBPyConnection, n_rows: int) -> None:
    columns = (f"CASE WHEN random() > 0.05 THEN {v} END AS {name}" for name, v in COLUMNS.items())
    connection.execute(
        f"CREATE OR REPLACE TABLE loans AS SELECT {', '.join(columns)} FROM range({n_rows})"
    )


def main(n_rows: int) -> None:
    connection = duckdb.connect()
    make_table(connection, 5000)
    label = "CASE WHEN coalesce(x0, 0.5) > random() THEN 'yes' ELSE 'no' END AS y"
    frame = connection.execute(f"SELECT *, {label} FROM loans").df()
    data = table_from_frame(frame.astype(dict.fromkeys(("job", "region", "y"), "category")))
    data = data.transform(Domain(data.domain.attributes[:-1], data.domain["y"]))
    model = GivenRulesLearner("\n".join(RULES), "naive-bayes")(data)
    sql = to_sql(model, "loans", "duckdb")

    seconds = []
    for size in n_rows // 10, n_rows:
        make_table(connection, size)
        runs = []
        for _ in range(3):
            connection.execute("DROP TABLE IF EXISTS scored")
            start = perf_counter()
            connection.execute(f"CREATE TABLE scored AS {sql}")
            runs.append(perf_counter() - start)
        seconds.append(median(runs))
        sample = connection.execute("SELECT * FROM scored USING SAMPLE 10000").df()
        error = np.abs(sample[["p_no", "p_yes"]].to_numpy() - model(sample, model.Probs)).max()
        print(f"{size:>12,} rows  {seconds[-1]:7.2f} s  off the model by at most {error:.0e}")
    print(f"Ten times the rows take {seconds[1] / seconds[0]:.1f} times as long; the goal is 12.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
