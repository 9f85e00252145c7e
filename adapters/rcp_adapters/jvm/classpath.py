"""Jars and folders of classes, read without a JVM: what they hold, and what a class depends on."""

import hashlib
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from rcp_adapters.jvm.class_files import names_in
from rcp_runner import SetupError

_CLASS_NAME = re.compile(r"[\w$]+(\.[\w$]+)*")
_MAX_NAME = 250


class Entry:
    """One jar or folder."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        try:
            self._jar = None if self.path.is_dir() else zipfile.ZipFile(self.path)
        except (OSError, zipfile.BadZipFile) as error:
            reason = getattr(error, "strerror", "It is not a jar")
            raise SetupError(
                f"The classpath entry {path} cannot be read: {reason}. "
                "Name a jar, or the folder that holds a class's top package."
            ) from None

    def read(self, name: str) -> bytes | None:
        """The file of the class called `name`, if it is here."""
        if len(name) > _MAX_NAME or not _CLASS_NAME.fullmatch(name):
            return None
        file = name.replace(".", "/") + ".class"
        try:
            return self._jar.read(file) if self._jar else (self.path / file).read_bytes()
        except (KeyError, FileNotFoundError, NotADirectoryError):
            return None

    def labels(self) -> list[str]:
        """The words that may stand for this entry after an `@`, the most telling first."""
        path = self.path.resolve()
        return [self.path.stem if self._jar else path.name, *reversed(path.parts[1:])]


class Classpath:
    """Entries in the order in which Java would search them."""

    def __init__(self, entries: Iterable[Path | Entry]) -> None:
        made = (entry if isinstance(entry, Entry) else Entry(entry) for entry in entries)
        self.entries = list({entry.path.resolve(): entry for entry in made}.values())

    def __add__(self, other: "Classpath") -> "Classpath":
        return Classpath([*self.entries, *other.entries])

    def __contains__(self, name: str) -> bool:
        return self.read(name) is not None

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(entry.path for entry in self.entries)

    def read(self, name: str) -> bytes | None:
        return next(filter(None, (entry.read(name) for entry in self.entries)), None)

    def locate(self, agent: str) -> tuple[str, "Classpath | None"]:
        """Split `CLASS` or `CLASS@ENTRY` into the class and a classpath that starts at its entry.

        Java would silently take the first of several classes of one name, so that is refused.
        """
        name, at, label = agent.partition("@")
        holders = [entry for entry in self.entries if entry.read(name)]
        if not holders:
            return agent, None
        chosen = [entry for entry in holders if not at or label in entry.labels()]
        if len(chosen) != 1:
            choices = " or ".join(f"{name}@{_own_label(entry, holders)}" for entry in holders)
            raise SetupError(
                f"{agent!r} does not pick one entry of the classpath. Write {choices}."
            )
        return name, Classpath([*chosen, *self.entries])

    def reachable(self, name: str, short_of: Iterable[str] = ()) -> dict[str, bytes]:
        """The class called `name` and those here that it leads to, never entering `short_of`."""
        found: dict[str, bytes] = {}
        waiting, seen = [name], {name, *short_of}
        while waiting:
            if code := self.read(current := waiting.pop()):
                found[current] = code
                new = set(names_in(code)) - seen
                seen |= new
                waiting += new
        return found


def digest(parts: Iterable[bytes]) -> str:
    """A short digest of `parts`, in any order."""
    each = sorted(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(b"".join(each)).hexdigest()[:16]


def _own_label(entry: Entry, holders: list[Entry]) -> str:
    taken = {label for other in holders if other is not entry for label in other.labels()}
    return next((label for label in entry.labels() if label not in taken), entry.labels()[0])
