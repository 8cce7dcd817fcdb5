"""What a column was computed from, as far as Orange's compute values tell."""

from collections.abc import Iterable, Sequence

from Orange.data import Variable
from Orange.data.util import SharedComputeValue
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknownsModel
from Orange.preprocess.transformation import Identity, Normalizer
from Orange.projection import cur
from Orange.projection.base import ComputeValueProjector

# By name: these classes are in widgets' modules, and importing those would bring in Qt.
_FORMULA = "FeatureFunc"
_RETYPED = ("ToContinuousTransform", "ReparseTimeTransform")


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
    if isinstance(getattr(step, "variable", None), Variable):
        return [step.variable]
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


def change_of_meaning(variable: Variable) -> str | None:
    """What was done to the column, if its name no longer says what its values mean."""
    while (step := variable.compute_value) is not None:
        if isinstance(step, ComputeValueProjector):
            return "made by another projection"
        source = getattr(step, "variable", None)
        if not isinstance(source, Variable):
            break
        if isinstance(step, Normalizer):
            return "rescaled"
        if isinstance(step, Discretizer):
            return "discretized"
        if isinstance(step, Identity) and source.is_discrete and variable.is_continuous:
            return "turned into the indices of its categories"
        variable = source
    return None
