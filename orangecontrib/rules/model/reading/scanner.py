"""The words and signs of a typed rule, and a line that is being read."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..text import RESCALED
from .names import Names, loose


def _words(*words: str) -> str:
    """Any of these words, where it does not touch a name."""
    choices = "|".join(word.replace(" ", r"\s+") for word in words)
    return rf"(?<![\w./+%-])(?:{choices})(?![\w./+%-])"


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


def _before(*patterns: re.Pattern[str] | str) -> re.Pattern[str]:
    choices = (p if isinstance(p, str) else p.pattern for p in patterns)
    return _pattern(f"(?={'|'.join(choices)}|$)")


IF = _pattern(r"(?:else\s*|el)?if(?![\w./+%-])")
AND = _pattern(_words("and"), "&&?", r"[∧^]", r",(?=\s|[^\W\d])")
OR = _pattern(_words("or"), r"\|\|?", "∨")
# Word turns --> and ==> into the last two.
THEN = _pattern(_words("then"), "[-–—]-? ?>", "==?>", "[→⇒⟶⟹➔➡\uf0e0\uf0e8]")
ELSE = _pattern(
    _words("else", "otherwise", "default rule", "default") + r"(?::| \(no other rule[^)]*\))?"
)
TRUE = _pattern(_words("true"), r"\{\s*\}", r"\(\s*\)")
COMMENT = _pattern("#", "//")
MARK = _pattern(re.escape(RESCALED))
QUOTED = _pattern(
    r'"(?:[^"\\]|\\.)*"',
    r'"[^"]*["”]',
    '[“„”][^“”"]*[“”"]',
    "['‘‚’][^'‘’]*['‘’]",
    "«[^»]*»",
    "`[^`]*`",
)
#: In the order in which they are tried, by the spelling that rules print.
OPERATORS = {
    "is missing": _pattern(_words("is missing", "is not known")),
    "is known": _pattern(_words("is known", "is not missing")),
    "not in": _pattern(_words("is not in", "not in"), "∉|∈\u0338"),
    "in": _pattern(_words("is in", "in"), "∈"),
    "between": _pattern(_words("is between", "between")),
    "≠": _pattern("≠|=\u0338", "[!~] ?=", "< ?>", "=/=", _words("is not", "isn['’]t")),
    "≤": _pattern("[≤⩽≦]", "< ?=", "=<"),
    "≥": _pattern("[≥⩾≧]", "> ?=", r"=>(?=\s*[-−+.]?\d)"),
    "<": _pattern("[<＜]"),
    ">": _pattern("[>＞]"),
    "=": _pattern("==?", "＝", _words("is")),
}
OPERATOR = _pattern(*(pattern.pattern for pattern in OPERATORS.values()))
#: These are no `OPERATORS`, since titles and names may hold them.
RAMP = _pattern(_words("rises", "falls"))
FROM, TO = _pattern(r"from(?![^\W\d])"), _pattern(r"(?<![^\W\d])to(?![^\W\d])")

# The places at which a name or a number may end.
COLUMN_END = _before(OPERATOR, RAMP, MARK, AND, THEN, r"\)")
VALUE_END = _before(AND, OR, THEN, r"\)", r"(?<=\s)#")
START_END = _before(TO, VALUE_END)
MEMBER_END = _before(r"[,;})\]]", THEN)
CLASS_END = _before(COMMENT, r"[.;,()\[\t]")
_WORD_END = _before(r"(?<=\w)(?![-./]\w)\W")
_SPACE = re.compile(r"\s*")


class Scanner:
    """A line, and the farthest place at which some way of reading it has failed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.failure: tuple[int, int, Callable[[], str]] = -1, 0, str

    def fail(self, start: int, end: int, reason: str | Callable[[], str]) -> None:
        """A reason that takes long to word is given as a function."""
        if start > self.failure[0]:
            self.failure = start, end, reason if callable(reason) else lambda: reason

    def expected(self, at: int, what: str) -> None:
        start = self.skip(at)
        word = "".join(self.text[start : start + 40].split()[:1])
        where = f"in place of '{word}'" if word else "at the end"
        self.fail(start, start + len(word), f"Expected {what} {where}.")

    def skip(self, at: int) -> int:
        return self.take(_SPACE, at, skip=False) or at

    def take(self, pattern: re.Pattern[str], at: int, skip: bool = True) -> int | None:
        """Where the pattern ends, if it comes next."""
        match = pattern.match(self.text, self.skip(at) if skip else at)
        return match.end() if match else None

    def words(self, at: int, ends: re.Pattern[str], longest: int) -> Iterator[tuple[str, int]]:
        """Each text that could stand here, and its end: quoted ones, then the shortest first."""
        start = self.skip(at)
        if quoted := QUOTED.match(self.text, start):
            inner = quoted[0][1:-1]
            unescaped = inner
            with suppress(ValueError):
                unescaped = json.loads(f'"{inner}"')
            for word in dict.fromkeys([unescaped, inner]):
                yield word, quoted.end()
        for end in ends.finditer(self.text, start):
            word = self.text[start : end.start()].rstrip()
            if word:
                yield word, start + len(word)
            if len(loose(word)) > longest:
                return

    def names(
        self, at: int, names: Names, ends: re.Pattern[str], unknown: Callable[[str], str] | None
    ) -> list[tuple[int, int]]:
        """The index and the end of each name that stands here. `unknown` words a failure."""
        start = self.skip(at)
        words = list(self.words(start, ends, names.longest))
        matches = [(names.find(word), word, end) for word, end in words]
        found = [(indices[0], end) for indices, _, end in matches if len(indices) == 1]
        if found or unknown is None:
            return found
        for indices, word, end in matches:
            if indices:
                choices = " or ".join(f"'{names.names[index]}'" for index in indices[:5])
                self.fail(start, end, f"'{word}' could be {choices}. Type it exactly, in quotes.")
        if not words or self.take(THEN, start) or self.take(AND, start):
            self.fail(start, start, lambda: unknown(""))
            return []
        word, end = words[0]
        self.fail(start, end, lambda: unknown(shortened(word)))
        # After a real name, what follows it is at fault, and the caller knows what it expects.
        begun = [(names.find(w), w, e) for w, e in self.words(start, _WORD_END, names.longest)]
        return [
            (indices[0], after)
            for indices, name, after in reversed(begun)
            if len(indices) == 1 and after < end and not names.is_misspelt(word, name)
        ][:1]


def shortened(word: str) -> str:
    return word if len(word) <= 60 else word[:60] + "…"
