"""Typed settings, and the `name:key=value,...` strings that carry them."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from rcp_runner.errors import SetupError, unknown_name


class Settings(BaseModel):
    """Base of every plugin's settings: a pydantic model that refuses unknown keys.

    A docstring under a field becomes its description in `rcp-run list`.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


SettingsT = TypeVar("SettingsT", bound=Settings)


def parse_settings(model: type[SettingsT], values: Mapping[str, Any], where: str) -> SettingsT:
    """Validate `values`. `where` names their source, to start an error message with."""
    for key in values:
        if key not in model.model_fields:
            raise SetupError(f"{where}: {unknown_name('key', str(key), model.model_fields)}")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = "; ".join(_describe(model, problem) for problem in error.errors()[:5])
        raise SetupError(f"{where}: {problems}") from None


def _describe(model: type[Settings], problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    if not key:
        return str(message)
    if problem["type"] == "missing":
        field = model.model_fields.get(key)
        return f"{key!r} is required. {field and field.description or ''}".strip()
    return f"{key} = {problem['input']!r:.80}: {message}"


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """Split `rcp:interval=jeffreys,alpha=0.1` into its name and its settings."""
    name, _, rest = spec.partition(":")
    values: dict[str, str] = {}
    for item in filter(str.strip, rest.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or key in values:
            raise SetupError(f"{spec!r}: write NAME:KEY=VALUE,KEY=VALUE, giving each key once.")
        values[key] = value
    return name.strip(), values
