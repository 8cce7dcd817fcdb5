"""The cells of the workbook. Names and values stand only in text cells, which formulas refer to."""

import unicodedata
from functools import partial
from math import isinf, isnan
from typing import NamedTuple

from xlsxwriter.utility import xl_col_to_name as letter

from ..outcomes import Survival
from ..rule import Rule
from ..rule_model import RuleModel
from ..standalone import (
    LEAST_PROBABILITY,
    SECONDS,
    SLACK,
    UNKNOWN,
    Column,
    Range,
    Test,
    is_date_like,
)
from .scoring import (
    alike_names,
    comparisons,
    decimal_formula,
    is_graded,
    other_readings,
    other_spellings,
    scorer_of,
    written,
)

#: Stands for the row's number in the formulas of Scores.
ROW = "§"
_DATA = "Data!$A:$XFD"
#: As spreadsheets number the days.
_DAY_OF_1970, _LAST_DAY = 25_569, 2_958_465


class Formula(NamedTuple):
    text: str
    #: What it gives while Data has no rows. Some programs show this until an input changes.
    result: str | int = ""


Cell = str | float | Formula | None


class Sheets:
    """The tables of a `plain` model.

    Attributes
    ----------
    rules, values
        The rows of the sheets Rules and Values.
    titles, formulas
        For each column of Scores, its title and the formula of its rows.
    """

    def __init__(self, model: RuleModel) -> None:
        self.scorer = scorer = scorer_of(model)
        self.rules = self._rules(model)
        self._first_class = len(self.rules[0]) - len(scorer.classes)
        self.values: list[list[Cell]] = [["column", "its place in Data"]]
        self.values += [[c.name, self._place(c, j)] for j, c in enumerate(scorer.columns)]
        self._names = f"Values!$A$2:$A${len(self.values)}"
        #: Those with a column of probabilities.
        self.classes = scorer.classes if scorer.has_classes else ()
        if self.classes:
            self._classes = self._listing("classes", [[name] for name in self.classes])
        self._unknown = self._listing("unknown values", [[text] for text in UNKNOWN])
        self._lookups: dict[Test, str] = {}

        n_columns = len(scorer.columns)
        self._probabilities = range(1, 1 + len(self.classes))
        self.state = self._probabilities.stop + (scorer.points is not None) + bool(scorer.credit)
        self._reads = range(self.state + 1 + n_columns, self.state + 1 + 2 * n_columns)
        self._firings = range(self._reads.stop, self._reads.stop + len(scorer.rules))
        self._read_of = {c.name: _cell(j) for c, j in zip(scorer.columns, self._reads)}
        reads = [self._read(c, _cell(self.state + 1 + j)) for j, c in enumerate(scorer.columns)]
        firings = ["*".join(map(self._test, rule.tests)) or "1" for rule in scorer.rules]
        steps, probabilities, prediction = self._resolved(dict(model.resolution.formula))
        ok = f'LEFT({_cell(self.state)},2)="ok"'
        columns = [
            ("prediction", f'IF({ok},{prediction},"")'),
            *((f"p_{name}", f'IF({ok},{p},"")') for name, p in zip(self.classes, probabilities)),
            *(("total_points", f'IF({ok},{total},"")') for total in self._total()),
            *(("credit_score", f'IF({ok},{score},"")') for score in self._credit_score(model)),
            ("state", self._state()),
            *((c.name, _pasted(j)) for j, c in enumerate(scorer.columns)),
            *((f"{c.name}, as read", _if_filled(r)) for c, r in zip(scorer.columns, reads)),
            *((f"rule {n}", f'IF({ok},{firing},"")') for n, firing in enumerate(firings, 1)),
            *((title, f'IF({ok},{step},"")') for title, step in steps),
        ]
        self.titles, self.formulas = zip(*columns)

    def state_title(self) -> Formula:
        """It warns when Data has more rows than Scores."""
        last = "COUNTA($B:$B)+1"
        rest = f"INDEX({_DATA},{last},1):INDEX({_DATA},ROWS({_DATA}),COLUMNS({_DATA}))"
        return Formula(f'IF(COUNTA({rest}),"MORE ROWS IN DATA: fill down","state")', "state")

    def _rules(self, model: RuleModel) -> list[list[Cell]]:
        scorer = self.scorer
        indices, has_points = range(len(scorer.classes)), model.points is not None
        head = ["rule", "class", "coverage", "accuracy", "corrected", "base rate"]
        if not scorer.has_classes:
            head = ["rule", model.outcome.output_title, "coverage", *model.outcome.titles]
        if isinstance(model.outcome, Survival):
            head[3:] = [f"{title} {model.outcome.by_horizon}" for title in head[3:]]
        head += ["points"] * has_points

        def line(text: str, name: str | None, numbers: list[Cell], facts: list[Cell]) -> list[Cell]:
            return [text, name, *facts, *[None] * (len(head) - 2 - len(facts)), *numbers]

        def facts(rule: Rule) -> list[Cell]:
            figures = rule.coverage, *model.outcome.summary(rule)
            return [None if isnan(figure) else figure for figure in figures]

        word = "probability of" if scorer.by_rule else "for" if scorer.by_total else "adds to"
        rows: list[list[Cell]] = [[*head, *(f"{word} {name}" for name in scorer.classes)]]
        for i, rule in enumerate(model.rules):
            weights = [rule.weight * (k == rule.output) for k in indices]
            numbers = scorer.by_rule[i] if scorer.by_rule else [] if scorer.by_total else weights
            points = [int(model.points[i])] if has_points else []
            rows.append(line(f"{i + 1}. {rule}", rule.class_name, [*numbers], facts(rule) + points))
        default = None if model.resolution.link else scorer.classes[scorer.default]
        start = scorer.by_rule[-1] if scorer.by_rule else scorer.intercepts
        if scorer.by_total:
            rows.append(line("Values has the probabilities of each total", None, [], []))
        else:
            rows.append(line("when no rule fires", default, [*start], []))
        if not scorer.has_classes:
            return rows
        order = scorer.candidates()[::-1]
        ranks: list[Cell] = [order.index(k) + 1 if k in order else 0 for k in indices]
        rows.append(line("in a tie, the higher wins", None, ranks, []))
        if scorer.prior:
            rows.append(line("share in training", None, [*scorer.prior], []))
        if model.event_by and not scorer.by_total:
            rows.append(line("sign in the log hazard", None, [-1, 1], []))
        if scorer.threshold is not None:
            least, target = scorer.threshold
            cut: list[Cell] = [least if k == target else None for k in indices]
            rows.append(line("cut-off", scorer.classes[target], cut, []))
        return [row + [None] * (len(rows[0]) - len(row)) for row in rows]

    def _listing(self, title: str, rows: list[list[Cell]], heads: tuple[str, ...] = ()) -> str:
        """Add a table to Values. Returns the range of its first column."""
        self.values += [[], [title, *heads], *rows]
        return f"Values!$A${len(self.values) - len(rows) + 1}:$A${len(self.values)}"

    def _place(self, column: Column, index: int) -> Formula:
        header, name = f"INDEX({_DATA},1,0)", f"$A{index + 2}"
        exact, alike = f"EXACT({header},{name})", f"EXACT({_folded(header)},{_folded(name)})"
        place = '"absent, or there twice"'
        for found in [exact] if self.scorer.is_ambiguous(column.name) else [alike, exact]:
            where = f"SUMPRODUCT({found}*COLUMN({_DATA}))"
            place = f"IF(SUMPRODUCT(--{found})=1,{where},{place})"
        return Formula(place, index + 1)

    def _read(self, column: Column, cell: str) -> str:
        """A number, or "" if it is unknown; for a category, its line in the column's table."""
        if column.kind == "category":
            return self._category(column, cell)
        number = f"{cell}*1"
        if column.kind == "date":
            days = f"{cell}-IF(AND({cell}>=0,{cell}<1),0,DATE(1970,1,1))"
            in_range = f"AND({cell}>={SECONDS[0]:.0f},{cell}<{SECONDS[1]:.0f})"
            seconds = f"IF({in_range},{cell},NA())"
            number = f"IF({cell}<={_LAST_DAY},ROUND(({days})*86400,3),{seconds})"
        if is_graded(self.scorer, column):
            number = decimal_formula(f"({number})", "INT", "IF({},{},{})".format, slack=2e-7)
        if others := other_readings(self.scorer, column):
            rows: list[list[Cell]] = [[n, "unknown" if r is None else r] for n, r in others.items()]
            listed = self._listing(column.name, rows, ("is read as",))
            # A lookup would compare more digits than a pasted number has.
            line = f"SUMPRODUCT(MAX(({listed}={number})*ROW({listed})))"
            read = f"INDEX(Values!$B:$B,{line})"
            number = f'IF({line},IF(ISTEXT({read}),"",{read}),{number})'
        is_unknown = f"SUMPRODUCT(--EXACT({self._unknown},{_folded(cell)}))"
        return f'IF(ISTEXT({cell}),IF({is_unknown},"",NA()),{number})'

    def _category(self, column: Column, cell: str) -> str:
        """Of the lines that match, the last counts."""
        texts, numbers = other_spellings(column)
        texts = {" ".join(name.lower().split()): name for name in texts.values()} | texts
        texts = {unicodedata.normalize("NFD", text): name for text, name in texts.items()} | texts
        numbers = {
            n / 86400 + _DAY_OF_1970 if is_date_like(v) else n: v for n, v in numbers.items()
        }
        whole = {
            n: name for n, name in numbers.items() if n.is_integer() and not is_date_like(name)
        }
        texts = {f"{n:.{d}f}": name for n, name in whole.items() for d in range(3)} | texts
        loose: list[tuple[str | float, str | None]] = [(text, None) for text in UNKNOWN]
        loose += [*numbers.items(), *texts.items()]
        spellings = loose + [(name, name) for name in column.categories]

        rules: dict[Test, list[str]] = {}
        for number, rule in enumerate(self.scorer.rules, 1):
            for test in rule.tests:
                if test.column == column.name:
                    rules.setdefault(test, []).append(str(number))
        rows: list[list[Cell]] = [["(any other)", *(test.otherwise for test in rules)]]
        rows += [[text, *(test.firing(name) for test in rules)] for text, name in spellings]
        self._listing(column.name, rows, tuple(f"rule {', '.join(n[:20])}" for n in rules.values()))
        last = len(self.values)
        first, middle = last - len(spellings), last - len(column.categories)
        for j, test in enumerate(rules, 1):
            self._lookups[test] = f"Values!${letter(j)}${first}:${letter(j)}${last}"

        near, exact = (f"Values!$A${a + 1}:$A${b}" for a, b in [(first, middle), (middle, last)])
        by_number = f'ISNUMBER({near})*({near}=IF(ISTEXT({cell}),"",{cell}*1))'
        trimmed = f"EXACT({exact},{_trimmed(cell)})*(SUMPRODUCT(--EXACT({exact},{cell}))=0)"
        matches = [
            (f"EXACT({near},{_folded(cell)})*(1-ISNUMBER({near}))", near),
            *[(by_number, near)] * bool(numbers),
            *[(f"EXACT({exact},{cell})", exact)] * bool(column.categories),
            *[(trimmed, exact)] * bool(alike_names(column)),
        ]
        lines = ",".join(f"SUMPRODUCT(MAX({found}*ROW({among})))" for found, among in matches)
        return f"MAX({first},{lines})-{first - 1}"

    def _test(self, test: Test) -> str:
        read = self._read_of[test.column]
        if test in self._lookups:
            return f"INDEX({self._lookups[test]},{read})"
        terms = [
            _within(read, values) + f"*{share!r}" * (share != 1)
            for values, share in test.cases
            if isinstance(values, Range)
        ]
        if test.ramp:
            low, high = test.ramp
            terms = [f"MIN(MAX(({read}-({low!r}))/({high - low!r}),0),1)".upper()]
        return f"IF(ISNUMBER({read}),{'+'.join(terms) or 0},{test.unknown!r})"

    def _total(self) -> list[str]:
        """A score card's one formula. Its points stand just before the classes' columns."""
        if not self.scorer.points:
            return [] if self.scorer.points is None else ["0"]
        c, last = letter(self._first_class - 1), len(self.scorer.rules) + 1
        return [f"ROUND(SUMPRODUCT(MMULT({_span(self._firings)},Rules!${c}$2:${c}${last})),0)"]

    def _credit_score(self, model: RuleModel) -> list[str]:
        """Its one formula, if the model has a credit score. The scale stands in Values."""
        if (scale := model.credit_scale) is None:
            return []
        names = "base", "odds of good at the base", "points that double the odds"
        self._listing("credit score", [[name, number] for name, number in zip(names, scale[1:])])
        base, odds, doubling = (f"Values!$B${len(self.values) - back}" for back in (2, 1, 0))
        others = [*map(_cell, self._probabilities)]
        sides = others.pop(scale.good), "+".join(others)
        good, bad = (f"MAX({p},{LEAST_PROBABILITY:.0E})" for p in sides)
        return [f"{base}+{doubling}*LN({good}/{bad}/{odds})/LN(2)"]

    def _state(self) -> str:
        state = '"ok"'
        for j, column in enumerate(self.scorer.columns):
            if column.kind == "category":
                state += f'&IF({self._read_of[column.name]}=1,", unseen "&Values!$A${j + 2},"")'
        if self._reads:
            reads = _span(self._reads)
            bad = f"SUMPRODUCT(MAX(ISERROR({reads})*COLUMN({reads})))"
            state = f'IF({bad},"cannot read "&INDEX({self._names},{bad}-{self._reads[0]}),{state})'
        return _if_filled(state)

    def _resolved(self, formula: dict[str, str]) -> tuple[list[tuple[str, str]], list[str], str]:
        """The last steps with their titles, each class's probability, and the prediction."""
        scorer, start = self.scorer, len(self.scorer.rules) + 2
        columns = [letter(self._first_class + k) for k in range(len(scorer.classes))]
        own = range(self._firings.stop, self._firings.stop + len(columns))
        firings, scores, ps = _span(self._firings), _span(own), _span(self._probabilities)

        def best(values: str) -> str:
            ranks = f"Rules!${columns[0]}${start + 1}:${columns[-1]}${start + 1}"
            leading = f"({values}>=SUMPRODUCT(MAX({values}*({ranks}>0)))*(1-{SLACK:.0E}))"
            return f"INDEX({self._classes},MATCH(SUMPRODUCT(MAX({leading}*{ranks})),{ranks},0))"

        def score(c: str) -> str:
            added = f"+SUMPRODUCT(MMULT({firings},Rules!${c}$2:${c}${start - 1}))"
            return f"Rules!${c}${start}" + added * bool(scorer.rules)

        def cells(k: int | None, name: str) -> str:
            """A name of the formula, for one class or for all. Its steps get no columns."""
            if name == "score":
                return scores if k is None else _cell(own[k])
            if name in ("prior", "sign"):
                ends = [columns[0], columns[-1]] if k is None else [columns[k]]
                return "Rules!" + ":".join(f"${c}${start + 2}" for c in ends)
            return written(formula[name], partial(operand, k), over_outputs, "EXP({})")

        def operand(k: int | None, name: str) -> str:
            return f"({cells(k, name)})" if name in formula else cells(k, name)

        def over_outputs(function: str, name: str) -> str:
            return f"{'MAX' if function == 'max' else 'SUMPRODUCT'}({cells(None, name)})"

        steps = [(f"score of {name}", score(c)) for name, c in zip(scorer.classes, columns)]
        if scorer.by_rule:
            first = f"IFERROR(MATCH(1,{firings},0),{start - 1})" if scorer.rules else "1"
            steps = [("first rule that fires", first)]
            prediction, *probabilities = (
                f"INDEX(Rules!${c}$2:${c}${start},{_cell(own[0])})" for c in ["B", *columns]
            )
        elif scorer.by_total:
            rows: list[list[Cell]] = [[total, *row] for total, row in enumerate(scorer.by_total)]
            self._listing("total points", rows, tuple(f"p_{name}" for name in scorer.classes))
            first_row, last_row = len(self.values) - len(rows) + 1, len(self.values)
            probabilities = [
                f"INDEX(Values!${c}${first_row}:${c}${last_row},{_cell(self._probabilities.stop)}+1)"
                for c in map(letter, self._probabilities)
            ]
            steps, prediction = [], best(ps)
        else:
            probabilities = [cells(k, [*formula][-1]).replace(" ", "") for k in range(len(own))]
            if not scorer.has_classes:
                return steps, [], probabilities[0]
            by_votes = f"IF(SUM({scores})>0,{best(scores)},Rules!$B${start})"
            prediction = by_votes if scorer.prior else best(ps)
        if scorer.threshold is not None:
            target, row = scorer.threshold[1], len(self.rules)
            reached = f"{_cell(1 + target)}>=Rules!${columns[target]}${row}-{SLACK:.0E}"
            prediction = f"IF({reached},Rules!$B${row},{best(ps)})"
        return steps, probabilities, prediction


def _cell(column: int) -> str:
    return f"${letter(column)}{ROW}"


def _span(columns: range) -> str:
    return f"{_cell(columns.start)}:{_cell(columns.stop - 1)}"


def _if_filled(formula: str) -> str:
    return f'IF(COUNTA(INDEX({_DATA},ROW(),0)),{formula},"")'


def _pasted(index: int) -> str:
    cell = f"INDEX({_DATA},ROW(),Values!$B${index + 2}*1)"
    return f'IF(ISNA({cell}),"",IF(ISBLANK({cell}),"",{cell}))'


def _trimmed(text: str) -> str:
    for space in '"\N{NO-BREAK SPACE}"', "CHAR(9)", "CHAR(10)":
        text = f'SUBSTITUTE({text},{space}," ")'
    return f"TRIM({text})"


def _folded(text: str) -> str:
    return f"LOWER({_trimmed(text)})"


def _within(cell: str, values: Range) -> str:
    ends = [f"({cell}{_compared(sign, cut)})" for sign, cut in comparisons(values)]
    return "*".join([*ends, *["1"] * (len(ends) < 2)])


def _compared(sign: str, cut: float) -> str:
    """Spreadsheets compare 15 digits, so a cut beside a short number goes onto that number."""
    if isinf(cut):
        return f"{sign}{'-' * (cut < 0)}9E+307"
    near = float(f"{cut:.15g}")
    if near != cut and near == float(f"{cut:.13g}"):
        is_met = near < cut if sign[0] == "<" else near > cut
        sign, cut = sign[0] + "=" * is_met, near
    return sign + repr(cut).removesuffix(".0").upper()
