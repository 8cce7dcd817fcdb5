"""A table as the arrays that induction reads."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Table, Variable

from ..induction.runtime.workers import Workers
from ..induction.table.evidence import Evidence, may_be_counts
from ..model import Rule
from ..model.endpoints import with_event
from ..model.links import LOG_ODDS
from ..model.matching.columns import Columns, dense_column
from ..model.outcomes import Survival, outcome_of
from ..model.rule_model import row_weights
from .kinds import KINDS
from .sampling import Sampling, TableEvidence


class Training:
    """The rows of a table that have a known target and a weight. The table is not copied.

    Attributes
    ----------
    given_domain
        The table's domain before the learner's preprocessors, in whose units users type.
    kept
        The indices of those rows in the table; None if they are all of them.
    y, weights, class_counts
        Their encoded targets, their weights, and their tally.
    kind
        What learning does for this kind of outcome.
    present
        The targets that a rule may have: the class values that have rows, or lower and higher.
    strays
        The indices of the rows left out for their target: a number that is infinite or wild, or
        with `skips_lone`, the only row of a class.
    sampling
        What the weights mean, and which rows belong together.
    """

    def __init__(
        self,
        data: Table,
        workers: Workers,
        given: Domain | None = None,
        sampling: Sampling | None = None,
        skips_lone: bool = False,
    ) -> None:
        data = with_event(data)
        self.data, self.domain, self.workers = data, data.domain, workers
        self.sampling = sampling or Sampling()
        self.given_domain = data.domain if given is None else given
        outcome = outcome_of(self.domain)
        targets = y = dense_column(data.Y, 0) if data.Y.ndim == 2 else data.Y
        if isinstance(outcome, Survival):
            targets = np.column_stack([data.get_column(variable) for variable in outcome.ends])
            y = outcome.encode(targets)[:, 0]
        weights = row_weights(data)
        if not np.isfinite(y).any():
            names = " together with ".join(f"'{v.name}'" for v in self.domain.class_vars)
            raise ValueError(
                f"No row has a known value of the target {names}. "
                "Fill it in, or choose another target with Select Columns."
            )
        usable = np.isfinite(y) & (weights > 0)
        if not usable.any():
            raise ValueError("Every row with a known target has weight 0. Give some a weight.")
        self.kind = KINDS[type(outcome)](self)
        # A whole weight may count several rows.
        may_count = (weights == np.round(weights)) & (self.sampling.weights != "importance")
        sizes = np.where(may_count, weights, 1)[usable]
        usable[usable] = ~self.kind.strays(y[usable], sizes, skips_lone)
        self.strays = np.flatnonzero(~usable & ~np.isnan(y) & (weights > 0))
        self._stray_targets = y[self.strays]
        workers.check()
        self.kept = None if usable.all() else np.flatnonzero(usable)
        rows = slice(None) if self.kept is None else self.kept
        self.y, self.weights = outcome.encode(targets[rows]), np.array(weights[rows])
        workers.check()
        self.class_counts = outcome.tally(self.y, self.weights)
        self.outcome = outcome_of(self.domain, self.class_counts)
        if isinstance(outcome, Survival) and not outcome.events(self.class_counts):
            raise ValueError(
                f"No row has the event, {outcome.event(0)}: all are censored. Add rows that have "
                "it, or check which value is the event (target_class)."
            )
        self.present = self.kind.present
        self.X = sp.csc_matrix(data.X) if sp.issparse(data.X) else data.X
        self.columns = Columns(self.domain, self.X, self.kept)
        #: Medians and modes found so far. One fit may finish a model of every size.
        self.typical: dict[Variable, float] = {}

    @property
    def priors(self) -> np.ndarray:
        return self.class_counts / self.class_counts.sum()

    @property
    def lone(self) -> list[int]:
        """The class values whose only row was left out."""
        return np.unique(self._stray_targets).astype(int).tolist()

    @property
    def present_y(self) -> np.ndarray:
        """Each row's class as an index into `present`; 0 for a number."""
        return self.kind.strata

    @cached_property
    def rows_per_weight(self) -> float:
        """1 for weights that are counts. Others may have any scale, and their mean is one row."""
        may_count = self.sampling.weights == "counts" or may_be_counts(
            self.kind.labels, self.weights
        )
        if may_count and self.evidence.are_counts:
            return 1.0
        return len(self.y) / float(self.weights.sum())

    @cached_property
    def as_rows(self) -> np.ndarray:
        """The weights scaled to rows, so that they compare with limits such as `min_coverage`."""
        return self.weights if self.rows_per_weight == 1 else self.weights * self.rows_per_weight

    @cached_property
    def weighed(self) -> TableEvidence:
        rows, check = self.kept, self.workers.check
        return TableEvidence(self.data, self.kind.labels, self.weights, self.sampling, rows, check)

    @property
    def evidence(self) -> Evidence:
        return self.weighed.found

    @property
    def features(self) -> list[Variable]:
        """Induction's columns, sorted by their contents, so the table's order plays no part."""
        return self.weighed.features

    def transformed(self, domain: Domain) -> "Training":
        """The same rows and groups, in other columns."""
        groups = self.weighed.groups
        if groups is not None and groups not in domain:
            domain = Domain(domain.attributes, domain.class_vars, [self.domain[groups]])
        sampling = self.sampling._replace(groups=groups)
        return Training(self.data.transform(domain), self.workers, sampling=sampling)

    def counted(self, rule: Rule, literal: bool = False) -> Rule:
        check = self.workers.check
        return rule.counted(self.columns, self.y, self.weights, literal, check, self.outcome)

    def sample(self, size: int) -> np.ndarray:
        """Indices of rows, drawn by weight. Their order in the table plays no part."""
        cumulative = np.bincount(self.evidence.places, self.weights).cumsum()
        marks = (np.arange(size) + 0.5) / size * cumulative[-1]
        drawn = self.evidence.rows[np.searchsorted(cumulative, marks)]
        return np.random.default_rng(0).permutation(drawn)

    def intercepts(self, of_present: np.ndarray) -> np.ndarray:
        """Intercepts for all class values, as the log probabilities when no rule fires.

        A class with no rows gets about 0.01/N, and one whose only row was left out 1/N.
        """
        rare = 0.01 / self.as_rows.sum()
        intercepts = np.full(len(self.class_counts), np.log(rare))
        intercepts[self.lone] = np.log(100 * rare)
        intercepts[self.present] = LOG_ODDS.normalized(of_present)
        return intercepts
