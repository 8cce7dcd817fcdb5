"""Finding a column or a value by a name that was typed loosely."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from ..text import spell_name

_LOOKALIKES = str.maketrans({"≤": "<=", "≥": ">=", "–": "-", "−": "-", "’": "'", "‘": "'"})
_LISTED = 8


def loose(name: str) -> str:
    """The name without its letter case, spacing and typography."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).translate(_LOOKALIKES)


class Names:
    """The names of some columns, or of a column's values."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._alike: dict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(names):
            self._alike[loose(name)].append(index)
        #: No text whose loose form is longer than this is one of the names.
        self.longest = max(map(len, self._alike), default=0)

    def find(self, typed: str) -> list[int]:
        """The index of the exact name, or else those of all that match loosely."""
        alike = self._alike.get(loose(typed), [])
        return [index for index in alike if self.names[index] == typed] or alike

    def is_misspelt(self, typed: str, beginning: str) -> bool:
        """Whether a text that begins with one name is rather a slip for a longer one."""
        near = get_close_matches(loose(typed)[:100], self._alike, 1, 0.8)
        return bool(near) and len(near[0]) > len(loose(beginning))

    def advice(self, typed: str) -> str:
        """Sentences that name the nearest real name, or all of a few if none is near."""
        key = loose(typed)[:100]
        begun = [other for other in self._alike if other.startswith(key)] if key else []
        near = get_close_matches(key, self._alike, 1) or begun
        if near:
            return f"Did you mean {self._spelled(near[0])}?"
        if len(self.names) <= _LISTED:
            return f"Choose from: {', '.join(map(spell_name, self.names))}."
        return f"The nearest is {self._spelled(get_close_matches(key, self._alike, 1, 0)[0])}."

    def _spelled(self, key: str) -> str:
        name = self.names[self._alike[key][0]]
        return f"'{name}'" if spell_name(name) == name else spell_name(name)
