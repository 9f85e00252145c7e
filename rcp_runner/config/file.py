"""Reads a config file."""

import re
from pathlib import Path

from rcp_runner.config.keys import Config
from rcp_runner.support.errors import SetupError
from rcp_runner.support.settings import parse_settings, plain_key
from rcp_runner.support.yaml_text import MAX_DEPTH, read_yaml

MAX_FILE_BYTES = 1_000_000
_LISTS = ("games", "agents", "sweeps", "where", "plugins", "learn_from")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_PARAMETER = re.compile(r"\s*[\w.-]+\s*=")


def read_file(path: Path) -> Config:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SetupError(f"The config file {path} cannot be read: {error.strerror}.") from None
    if len(text) > MAX_FILE_BYTES:
        raise SetupError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Use patterns for long lists.")
    typed = read_yaml(text, str(path))
    if not isinstance(typed, dict):
        raise SetupError(f"{path} must hold lines of `key: value`, such as `framework: ludii`.")
    # Config's own types convert text, and a game named `2048` or `no` must stay as it is typed.
    as_text = read_yaml(text, str(path), typed=False)
    values = {
        key: value if plain_key(key) in ("settings", "executor") else as_text.get(key, value)
        for key, value in typed.items()
        if value is not None
    }
    for key, value in values.items():
        if plain_key(key) in _LISTS:
            _check_list(f"{path}: {key}", value, has_parameters=plain_key(key) != "where")
    return parse_settings(Config, values, str(path))


def _check_list(where: str, value: object, *, has_parameters: bool) -> None:
    """Commas part the items of a list, and also a name's parameters. YAML cannot tell which."""
    if isinstance(value, str):
        first, *others = _outside_brackets(value).split(",")
        if not all("=" in first and _PARAMETER.match(other) for other in others):
            raise SetupError(
                f"{where}: {value!r:.80} would be read as one item. For a list, write [a, b, c]. "
                'For one name that holds a comma, write ["a, b"].'
            )
    items = [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
    for position, item in enumerate(items):
        if not item.strip():
            raise SetupError(f"{where}: item {position + 1} is empty. Fill it in or remove it.")
        before = items[position - 1] if position and has_parameters else ""
        if _PARAMETER.match(item) and re.search(r"[:(].*=", _outside_brackets(before)):
            raise SetupError(
                f"{where}: {before!r} and {item!r} would be read as two items. "
                "Put quotes around a name that holds a comma."
            )


def _outside_brackets(text: str) -> str:
    for _ in range(MAX_DEPTH):
        text = _BRACKETED.sub("", text)
    return text
