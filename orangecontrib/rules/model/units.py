"""What preprocessors did to a column's units."""

from Orange.data import Variable
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom
from Orange.preprocess.transformation import Identity, Normalizer

from .unknown_codes import UnknownCodes

#: These impute another value in each row.
GUESS_VALUES = (ReplaceUnknownsModel, ReplaceUnknownsRandom)
#: These leave every known value as it is.
KEEP_VALUES = (Identity, UnknownCodes, ReplaceUnknowns, *GUESS_VALUES)


def source(variable: Variable) -> Variable | None:
    """The one column that this one is computed from, if there is such."""
    return getattr(variable.compute_value, "variable", None)


def is_rescaled(variable: Variable) -> bool:
    """Whether the column has the name of another, but not its units."""
    while (earlier := source(variable)) is not None and earlier.name == variable.name:
        if isinstance(variable.compute_value, Normalizer) and earlier.is_continuous:
            return True
        variable = earlier
    return False


def rescalings(original: Variable, variable: Variable) -> list[Normalizer] | None:
    """The steps from `original`'s numbers to `variable`'s; None unless they keep the order."""
    steps: list[Normalizer] = []
    while variable != original:
        step = variable.compute_value
        if isinstance(step, Normalizer) and step.factor > 0:
            steps.insert(0, step)
        elif not isinstance(step, KEEP_VALUES):
            return None
        variable = step.variable
    return steps
