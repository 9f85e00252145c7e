"""Files that are not plain CSV tables, as rows of cells: JSON, PGN and Ludii's raw results."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from rcp_runner.support.errors import SetupError
from rcp_runner.support.wording import counted
from rcp_runner.tables import numbers
from rcp_runner.tables.header import fold, named
from rcp_runner.tables.text import escape

log = logging.getLogger(__name__)

Rows = Iterator[tuple[int, list[str]]]
"""The line that each row starts on, and its cells."""

PGN_HEADER = ["game", "agent", "opponent", "seat", "reward"]
LUDII_HEADER = PGN_HEADER[1:]

_LONGEST_OBJECT = 2_000_000
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_TAG = re.compile(r'\s*\[\s*(\w+)\s+"(.*?)"\s*\](?=\s*(?:[\[;{\d*]|$))')
_COMMENT_MARK = re.compile(r"[{};]")
_WHITE_REWARDS = {"1-0": "1", "0-1": "0", "1/2-1/2": "0.5", "½-½": "0.5"}
_LUDII_AGENTS = re.compile(r"\('(.*)'\)")


def is_arff(lines: list[str]) -> bool:
    return _first_line(lines, comments="%").casefold().startswith("@relation")


def is_pgn(lines: list[str]) -> bool:
    return bool(_TAG.match(_first_line(lines, comments="%;")))


def is_json(lines: list[str]) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$', "".join(lines[:10])))


def is_ludii(header: list[str]) -> bool:
    return {"agents", "utilities"} <= set(map(fold, header))


def _first_line(lines: list[str], comments: str) -> str:
    return next((text for text in map(str.strip, lines) if text and text[0] not in comments), "")


def json_rows(path: Path, lines: Iterator[str]) -> tuple[list[str], Rows]:
    """A list of objects, or one object a line. The first one's keys are the header."""
    objects = _json_objects(path, lines)
    if (first := next(objects, None)) is None:
        raise SetupError(f"{path}: it is empty.")
    keys = first[1].keys()

    def rows() -> Rows:
        for line, values in chain([first], objects):
            if extra := values.keys() - keys:
                raise SetupError(
                    f"{path}, line {line}: the first object lacks the key {min(extra)!r}. "
                    "Give every object the same keys."
                )
            yield line, [_as_cell(values.get(key)) for key in keys]

    return list(map(escape, keys)), rows()


def _json_objects(path: Path, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Decodes one at a time, since `json.load` would need a whole match log in memory."""
    decoder, text, start, line = json.JSONDecoder(), "", 0, 1
    while True:
        gap = _BETWEEN_OBJECTS.match(text, start)
        end = gap.end() if gap else start
        line, start = line + text.count("\n", start, end), end
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            text, start = text[start:], 0
            if len(text) < _LONGEST_OBJECT and (more := _read_over(len(text), lines)):
                text += more
                continue
            if not text:
                return
            value = None
        if not isinstance(value, dict):
            raise SetupError(
                f"{path}, line {line}: this is not a whole JSON object. Give a list of objects, "
                "one for each row."
            )
        yield line, value
        line, start = line + text.count("\n", start, end), end


def _read_over(size: int, lines: Iterator[str]) -> str:
    taken = []
    while size >= 0 and (line := next(lines, "")):
        taken.append(line)
        size -= len(line)
    return "".join(taken)


def _as_cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = value.encode(errors="replace").decode()  # JSON can spell half a character.
    return text if text == text.strip() and numbers.is_numeric(text) else escape(text)


def pgn_rows(path: Path, lines: Iterable[str], game: str | None) -> Rows:
    """A row for each finished game, from White's side. Moves are not read."""
    unfinished = 0
    for line, tags in _pgn_tags(lines):
        for tag in ("White", "Black", "Result"):
            if tags.get(tag, "?") in ("", "?"):
                raise SetupError(
                    f"{path}, line {line}: the game's {tag} tag is missing or unknown. "
                    "Fill it in or remove the game."
                )
        if (result := tags["Result"]) == "*":
            unfinished += 1
            continue
        if result not in _WHITE_REWARDS:
            raise SetupError(
                f"{path}, line {line}: the game's result {result[:80]!r} is none of 1-0, 0-1, "
                "1/2-1/2 and *. Correct it or remove the game."
            )
        variant = tags.get("Variant", "")
        names = [game or ("chess" if fold(variant) in ("", "standard") else variant)]
        names += [tags["White"], tags["Black"]]
        yield line, [*map(escape, names), "0", _WHITE_REWARDS[result]]
    if unfinished:
        log.warning("%s: left out %s with no result.", path, counted(unfinished, "game"))


def _pgn_tags(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The first line and the tags of each game."""
    tags: dict[str, str] = {}
    first, in_moves, in_comment = 0, False, False
    for number, line in enumerate(lines, 1):
        text, position = line.lstrip("\ufeff"), 0
        if text.startswith("%") and not in_comment:
            continue
        while not in_comment and (tag := _TAG.match(text, position)):
            if tags and (in_moves or tag[1] in tags.keys() & {"Event", "White", "Black"}):
                yield first, tags
                tags = {}
            first = first if tags else number
            tags[tag[1]] = re.sub(r'\\(["\\])', r"\1", tag[2]).strip()
            position, in_moves = tag.end(), False
        in_moves = in_moves or text[position:].lstrip()[:1] not in ("", ";", "[")
        for mark in _COMMENT_MARK.findall(text, position):
            if mark == ";" and not in_comment:
                break
            in_comment = mark != "}"
    if tags:
        yield first, tags


def ludii_rows(path: Path, header: list[str], rows: Rows) -> Rows:
    """Ludii lists a match's agents and their utilities, from -1 to 1, in the order of seats."""
    columns = [named(header, name)[0] for name in ("agents", "utilities")]
    for line, row in rows:
        cells = [row[column] for column in columns]
        listed = _LUDII_AGENTS.fullmatch(cells[0].strip())
        agents = listed[1].split("' / '") if listed else []
        utilities = cells[1].split(";")
        if len(agents) != 2 or len(utilities) != 2:
            raise SetupError(
                f"{path}, line {line}: this is not two agents and their two utilities. "
                "Ludii's raw results are read for two-player games only."
            )
        try:
            first, second = (numbers.plain(utility) for utility in utilities)
        except ValueError:
            first = second = 2
        if max(abs(first), abs(second)) > 1:
            raise SetupError(
                f"{path}, line {line}: {cells[1][:80]!r} is not two utilities from -1 to 1. "
                "Correct it or remove the row."
            )
        # By the difference, a match that both sides win or both lose is a draw.
        yield line, [*map(escape, agents), "0", str(0.5 + (first - second) / 4)]
