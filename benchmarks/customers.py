"""Simulates the three months of customers that ship with the add-on.

From July on, a rival courts the north, high bills hurt sooner, and invoices no longer matter.
"""

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)
from scipy.special import expit

from orangecontrib.rules.datasets import FOLDER

MONTHS, N_ROWS, SEED = ("june", "july", "august"), 2500, 0


def labelled(variable: Variable, label: str, unit: str = "") -> Variable:
    variable.attributes |= {"label": label} | ({"unit": unit} if unit else {})
    return variable


def customers(month: int) -> Table:
    rng = np.random.default_rng([SEED, month])
    tenure, calls = rng.geometric(1 / 24, N_ROWS), rng.poisson(1.1, N_ROWS)
    bill = rng.gamma(9, 6.5, N_ROWS).round()
    contract, region, payment = (rng.integers(count, size=N_ROWS) for count in (2, 4, 3))
    odds = -3.3 + 1.1 * (contract == 0) + 2.0 * (calls >= 3) + 0.9 * (tenure <= 6)
    if month == 0:
        odds += 1.0 * (bill > 80) + 0.9 * (payment == 2)
    else:
        odds += 1.0 * (bill > 70) + 1.6 * (region == 0) * (contract == 0)
    features = [
        labelled(ContinuousVariable("tenure", 0), "Time as a customer", "months"),
        labelled(ContinuousVariable("bill", 0), "Monthly bill", "EUR"),
        labelled(ContinuousVariable("calls", 0), "Number of support calls"),
        labelled(DiscreteVariable("contract", ("monthly", "yearly")), "Contract"),
        labelled(DiscreteVariable("region", ("north", "east", "south", "west")), "Region"),
        labelled(DiscreteVariable("payment", ("card", "debit", "invoice")), "Payment"),
    ]
    target = labelled(DiscreteVariable("cancelled", ("no", "yes")), "Cancelled")
    domain = Domain(features, target, [StringVariable("customer")])
    X = np.column_stack([tenure, bill, calls, contract, region, payment])
    names = np.array([[f"C{month * N_ROWS + row + 1}"] for row in range(N_ROWS)], dtype=object)
    table = Table.from_numpy(domain, X, rng.random(N_ROWS) < expit(odds), names)
    table.attributes = {
        "Name": f"Customers in {MONTHS[month].title()} (simulated)",
        "Description": f"{N_ROWS:,} simulated customers of a phone company, and whether they "
        "cancelled in that month. No row is a real person. The months differ by design.",
    }
    return table


if __name__ == "__main__":
    for index, name in enumerate(MONTHS):
        customers(index).save(str(FOLDER / f"customers-{name}.tab"))
