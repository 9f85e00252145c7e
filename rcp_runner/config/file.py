"""Reads a config file."""

from pathlib import Path

from rcp_runner.config.keys import Config
from rcp_runner.support.errors import SetupError
from rcp_runner.support.settings import parse_settings, plain_key
from rcp_runner.support.yaml_text import read_yaml

MAX_FILE_BYTES = 1_000_000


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
    return parse_settings(Config, values, str(path))
