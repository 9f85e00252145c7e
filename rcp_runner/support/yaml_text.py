"""Reads users' YAML, refusing what would be misread silently or could explode."""

from typing import Any

import yaml

from rcp_runner.support.errors import SetupError

MAX_DEPTH = 20


def read_yaml(text: str | bytes, where: str, *, typed: bool = True) -> Any:
    """Parse one document. Unless `typed`, every scalar stays text, so `no` or `1.10` is a name."""
    try:
        _check_limits(text, where)
        _check_keys(yaml.compose(text, yaml.SafeLoader), where)
        return yaml.safe_load(text) if typed else yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = (
            "It holds non-breaking spaces, as text from a web page may: replace them with spaces."
            if "\xa0" in (text if isinstance(text, str) else text.decode(errors="replace"))
            else "Indent with spaces, and put quotes around text that has a colon or starts with "
            "*, [ or {."
        )
        raise SetupError(
            f"{where}, line {line}: this is not valid YAML ({error.problem}). {remedy}"
        ) from None
    except yaml.reader.ReaderError as error:
        raise SetupError(f"{where} is not text ({error.reason}). Save it as UTF-8.") from None
    except SetupError:
        raise
    except ValueError as error:  # From what looks like a date or a number and is not.
        raise SetupError(f"{where}: {error}. Put quotes around that value.") from None


def _check_limits(text: str | bytes, where: str) -> None:
    depth = 0
    for event in yaml.parse(text):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        place = f"{where}, line {event.start_mark.line + 1 if event.start_mark else 1}"
        if depth > MAX_DEPTH:
            raise SetupError(f"{place}: nested more than {MAX_DEPTH} deep.")
        if isinstance(event, yaml.AliasEvent):
            raise SetupError(f"{place}: aliases are not supported. Quote text that starts with *.")


def _check_keys(node: yaml.Node | None, where: str) -> None:
    """PyYAML lets the last of two equal keys win."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                line = key.start_mark.line + 1
                raise SetupError(f"{where}, line {line}: {key.value!r} is given twice. Keep one.")
            seen.add(str(key.value))
            _check_keys(value, where)
