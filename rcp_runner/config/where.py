"""Conditions on games' features, such as `players=2` or `category=board/space/*`."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from rcp_runner.support.errors import SetupError
from rcp_runner.support.names import matching

Value = float | bool | str

_FORM = re.compile(r"([^=!<>]+)(==?|!=|<=?|>=?)([^=<>]+)")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


@dataclass(frozen=True)
class Condition:
    feature: str
    comparison: str
    choices: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = _FORM.fullmatch(text.strip())
        choices = tuple(choice.strip() for choice in parts[3].split("|")) if parts else ()
        if not parts or not all(choices):
            raise SetupError(
                f"--where {text!r}: write one FEATURE=VALUE at a time, with =, !=, <, <=, > or >=. "
                "In a shell, put quotes around it."
            )
        if parts[2] in _ORDERS and (len(choices) > 1 or _number(choices[0]) is None):
            raise SetupError(f"--where {text!r}: {parts[2]} takes one number.")
        return cls(parts[1].strip(), parts[2].replace("==", "="), choices)

    def __str__(self) -> str:
        return f"{self.feature}{self.comparison}{'|'.join(self.choices)}"

    def value_in(self, features: Mapping[str, Value]) -> Value | None:
        """Letter case matters only where two features differ by nothing else."""
        if self.feature in features:
            return features[self.feature]
        folded = self.feature.casefold()
        return next((value for name, value in features.items() if name.casefold() == folded), None)

    def holds(self, features: Mapping[str, Value]) -> bool:
        """A game that lacks the feature meets only `!=`."""
        value = self.value_in(features)
        if value is None:
            return self.comparison == "!="
        if self.comparison not in _ORDERS:
            is_equal = any(self._equals(value, choice) for choice in self.choices)
            return is_equal == (self.comparison == "=")
        if isinstance(value, str):
            raise SetupError(f"--where {self}: that feature is text, as in {value!r}. Use = or !=.")
        return bool(_ORDERS[self.comparison](value, _number(self.choices[0]) or 0.0))

    def _equals(self, value: Value, choice: str) -> bool:
        if isinstance(value, str):
            return bool(matching(choice.casefold(), [value.casefold()]))
        if (number := _TRUTHS.get(choice.lower(), _number(choice))) is None:
            wanted = "true or false" if isinstance(value, bool) else "a number"
            raise SetupError(f"--where {self}: that feature is {wanted}, not {choice!r}.")
        return value == number


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) else None
