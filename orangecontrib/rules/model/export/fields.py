"""Taking checked values out of parsed JSON, with errors that say where."""

import sys
from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

import numpy as np

from ..matching.names import name_list

Choice = TypeVar("Choice")
_LARGEST = sys.float_info.max


class Field:
    """A value of the JSON, and its path, such as `rules[2].weight`. None is an absent value."""

    def __init__(self, value: Any, path: str = "") -> None:
        self.value, self._path = value, path

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Field":
        return Field(self._of(dict, "an object").get(key), f"{self._path}.{key}".lstrip("."))

    def fail(self, problem: str) -> NoReturn:
        raise ValueError(f"The model is damaged: {self._path or 'it'} {problem}.")

    def only(self, *keys: str) -> None:
        """A misspelled key would otherwise change the model in silence."""
        if others := sorted(self._of(dict, "an object").keys() - keys):
            self.fail(f"cannot have {name_list([f'{key!r:.40}' for key in others], 3)}")

    def items(self, length: int | None = None) -> list["Field"]:
        values = self._of(list, "a list")
        if length not in (None, len(values)):
            self.fail(f"must have {length} entries, not {len(values)}")
        return [Field(value, f"{self._path}[{index}]") for index, value in enumerate(values)]

    def text(self) -> str:
        return self._of(str, "text")

    def name(self) -> str:
        return self.text() or self.fail("is empty")

    def names(self, length: int | None = None) -> list[str]:
        names = [item.text() for item in self.items(length)]
        if len(set(names)) < len(names):
            self.fail("lists a name twice")
        return names

    def flag(self) -> bool:
        return self._of(bool, "true or false")

    def whole(self, least: int, most: int) -> int:
        self.number(least, most)
        return self._of(int, "a whole number")

    def number(self, least: float = -_LARGEST, most: float = _LARGEST) -> float:
        if type(self.value) not in (int, float) or not least <= self.value <= most:
            span = "" if least == -_LARGEST else f" from {least:g}"
            self._refuse(f"a number{span}{'' if most == _LARGEST else f' to {most:g}'}")
        return float(self.value)

    def cut(self) -> float:
        return float(self.value) if self.value in ("inf", "-inf") else self.number()

    def numbers(self, length: int, least: float = -_LARGEST) -> np.ndarray:
        return np.array([item.number(least) for item in self.items(length)])

    def among(self, choices: Mapping[str, Choice]) -> Choice:
        if self.text() not in choices:
            self._refuse(f"one of {name_list(choices, 5)}")
        return choices[self.value]

    def _of(self, kind: type, words: str) -> Any:
        if type(self.value) is not kind:
            self._refuse(words)
        return self.value

    def _refuse(self, wanted: str) -> NoReturn:
        self.fail(f"must be {wanted}, not {self.value!r:.40}" if self else "is missing")
