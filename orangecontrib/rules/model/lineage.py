"""The way back through preprocessors: what a column was made from, and by which steps."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from Orange.data import Variable
from Orange.data.util import SharedComputeValue
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom
from Orange.preprocess.transformation import Identity, Normalizer
from Orange.projection import cur
from Orange.projection.base import ComputeValueProjector

from .unknown_codes import UnknownCodes

#: These impute another value in each row.
GUESS_VALUES = (ReplaceUnknownsModel, ReplaceUnknownsRandom)
#: These leave every known value as it is.
KEEP_VALUES = (Identity, UnknownCodes, ReplaceUnknowns, *GUESS_VALUES)
# By name: these classes are in widgets' modules, and importing those would bring in Qt.
_FORMULA = "FeatureFunc"
_RETYPED = ("ToContinuousTransform", "ReparseTimeTransform")


def source(variable: Variable) -> Variable | None:
    """The one column that this one is computed from, if there is such."""
    earlier = getattr(variable.compute_value, "variable", None)
    return earlier if isinstance(earlier, Variable) else None


def lineage(variable: Variable, until: Callable[[Variable], Any] | None = None) -> list[Variable]:
    """The column, its source, and so on. It ends at the first column for which `until` holds."""
    columns = [variable]
    while not (until and until(columns[-1])) and (earlier := source(columns[-1])):
        columns.append(earlier)
    return columns


def origin(variable: Variable, until: Callable[[Variable], Any] | None = None) -> Variable:
    """The last column of its `lineage`."""
    return lineage(variable, until)[-1]


def keeps_order(step: Any) -> bool:
    """Whether the step leaves known numbers in their order."""
    return bool(step.factor > 0) if isinstance(step, Normalizer) else isinstance(step, KEEP_VALUES)


def rescalings(original: Variable, variable: Variable) -> list[Normalizer] | None:
    """The steps from `original`'s numbers to `variable`'s; None unless they keep the order."""
    *made, first = lineage(variable, until=lambda column: column == original)
    steps = [column.compute_value for column in reversed(made)]
    if first != original or not all(map(keeps_order, steps)):
        return None
    return [step for step in steps if isinstance(step, Normalizer)]


def is_rescaled(variable: Variable) -> bool:
    """Whether the column has the name of another, but not its units."""
    for column, earlier in pairwise(lineage(variable)):
        if earlier.name != column.name:
            break
        if isinstance(column.compute_value, Normalizer) and earlier.is_continuous:
            return True
    return False


def change_of_meaning(variable: Variable) -> str | None:
    """What was done to the column, if its name no longer says what its values mean."""
    for column in lineage(variable):
        match column.compute_value:
            case ComputeValueProjector():
                return "made by another projection"
            case Normalizer():
                return "rescaled"
            case Discretizer():
                return "discretized"
            case Identity(variable=earlier) if earlier.is_discrete and column.is_continuous:
                return "turned into the indices of its categories"
    return None


def inputs(variable: Variable) -> Sequence[Variable] | None:
    """The columns that it is computed from; None if its recipe does not say."""
    step = variable.compute_value
    if step is None:
        return ()
    if isinstance(step, ReplaceUnknownsModel):
        return [step.variable, *step.model.domain.attributes]
    if is_chosen_by_cur(variable):
        return [step.projection.domain[step.feature]]
    if isinstance(step, SharedComputeValue):
        projection = getattr(step.compute_shared, "projection", None)
        return getattr(getattr(projection, "pre_domain", None), "attributes", None)
    if earlier := source(variable):
        return [earlier]
    if type(step).__name__ == _FORMULA:
        return [argument for _, argument in step.args]
    return getattr(step, "inputs", None)


def is_chosen_by_cur(variable: Variable) -> bool:
    """Such a column is a copy of its one input, and Orange fails to compute it for new rows."""
    return isinstance(variable.compute_value, cur.Projector)


def is_retyped(variable: Variable) -> bool:
    """Whether Edit Domain made this numeric or date column out of another type."""
    return type(variable.compute_value).__name__ in _RETYPED


def family(variables: Iterable[Variable]) -> list[Variable]:
    """These columns, and all that they were computed from."""
    waiting = list(variables)
    found: dict[int, Variable] = {}
    while waiting:
        if id(variable := waiting.pop()) not in found:
            found[id(variable)] = variable
            waiting += inputs(variable) or ()
    return list(found.values())


def family_names(variables: Iterable[Variable]) -> set[str]:
    return {variable.name for variable in family(variables)}
