"""What the main learner says of its model: why it has no rules, or none for some class."""

import math
from dataclasses import replace
from typing import Any

from ...induction.fit.pool import Candidate, Pool
from ...induction.fit.problem import Problem
from ...induction.fit.selection import LEAST_GAIN, Stage
from ...induction.published.candidates import covering_rules, strongest_rules
from ...induction.refined.signal import seed_rules
from ...model import RuleModel
from ...model.matching.names import name_list
from ...model.privacy import may_be_names
from ...model.text import spell_name
from ..search_table import SearchTable


def notes_on(
    model: RuleModel, table: SearchTable, problem: Problem, stage: Stage, refine: bool
) -> list[str]:
    outcome = model.outcome
    names = [spell_name(outcome.targets[target]) for target in table.training.present]
    notes = [_why_weightless(model, index) for index, r in enumerate(model.rules) if not r.weight]
    if all(rule.is_kept for rule in stage.rules) and len(stage.rules) != problem.settings.max_rules:
        if constant := outcome.why_constant():
            reason = constant
        elif not problem.targets:
            reason = "no row is in the target class (target_class). Choose another."
        elif model.rules:
            reason = "no other adds enough to them."
        else:
            reason = _why_empty(table, problem.measured(), refine)
        return [f"{'Only the kept rules' if model.rules else 'No rules'}: {reason}", *notes]
    with_rules = {rule.target for rule in stage.rules}
    bare = [names[target] for target in problem.targets if target not in with_rules]
    # Of two classes, a rule for one is a rule against the other.
    if bare and len(names) > 2:
        notes.append(
            f"No rule for {name_list(bare)}: the intercepts and the rules of the other "
            f"classes give {'its' if len(bare) == 1 else 'their'} probability."
        )
    if stage.at_limit:
        notes.append(
            f"Stopped at the limit of {problem.settings.max_rules} (max_rules), "
            "though more rules would still gain."
        )
    return notes


def _why_weightless(model: RuleModel, index: int) -> str:
    rule = model.rules[index]
    observed, _, base = model.outcome.summary(rule)
    if not rule.coverage:
        reason = "it covers no row"
    elif model.outcome.sign(rule.target) * (observed - base) <= 0:
        reason = model.outcome.no_effect
    else:
        reason = "the other rules already explain its rows"
    return f"Rule {index + 1} is kept at weight 0: {reason}."


def _gaining(problem: Any) -> list[Candidate]:
    """Covering's rules that the published method would take as its first."""
    pool = Pool(problem.binned, problem.workers)
    pool.extend(covering_rules(problem, briefly=False))
    gains = pool.gains(problem.first_stage().fit)
    return [rule for rule, gain in zip(pool.candidates, gains) if gain >= LEAST_GAIN]


def _why_empty(table: SearchTable, problem: Problem, refine: bool) -> str:
    lenient = replace(problem, settings=problem.settings._replace(rule_sig=1.0))
    found = seed_rules(lenient) if refine else _gaining(lenient)
    best = min(found or strongest_rules(problem), key=lambda rule: rule.log_chance, default=None)
    if best is None:
        reason = (
            "no condition picks out rows that differ from the rest, so a higher significance "
            "level (rule_sig) would let none in."
        )
        if problem.settings.limits.min_coverage > 1:
            reason += " Try fewer rows per rule (min_coverage)."
    else:
        p, rule = math.exp(best.log_chance), table.rule(best.terms, best.target)
        # The note is saved with the model, and must not list people.
        has_names = may_be_names((c.variable for c in rule.conditions), len(table.training.y))
        said = "has" if has_names else f"is {rule}, with"
        reason = f"none is significant. The best {said} a chance probability of {p:.2g}. "
        is_class = table.training.domain.has_discrete_class
        needed = min(math.ceil(100 * p * problem.chances) / 100, 1)
        if p >= 0.5:
            shuffled = "classes" if is_class else "targets"
            reason += (
                f"Shuffled {shuffled} do as well, so no significance level (rule_sig) lets it in."
            )
        elif found and needed > problem.settings.rule_sig:
            reason += (
                f"As chance has {problem.chances} tries, one for each "
                f"{table.training.outcome.output_title} and rule length, "
                f"it takes a significance level of {needed:g} (rule_sig={needed:g}) to let it in."
            )
        else:
            reason += "No level lets it in alone: try rule_sig=1 with att_sig=1 and min_improved=1."
    return reason
