"""From a game's name to exactly that game.

Ludii's own loader matches names by suffix, and answers a wrong ruleset or option with the default
game. So it is given only full paths, and only options that the game is known to have.
"""

from collections import OrderedDict
from pathlib import Path, PurePosixPath
from typing import Any

from rcp_adapters.jvm.game_files import GameFiles
from rcp_adapters.jvm.machine import JavaError, Loader, java, java_errors
from rcp_runner import SetupError, unknown_name

# Compiling takes 0.1 s for most games and many seconds for a few, which are also the largest.
_GAMES_KEPT = 16


class Games:
    """A name is `GAME; CHOICE; ...`: a listed game or a .lud file, then rulesets and options."""

    def __init__(self, ludii: Loader) -> None:
        self._ludii = ludii
        self._files = GameFiles()
        self._compiled: OrderedDict[str, Any] = OrderedDict()
        paths = ludii["main.FileHandling"].listGames()
        self.listed = dict(sorted((PurePosixPath(path).stem, str(path)) for path in paths))

    def get(self, name: str) -> Any:
        """The compiled game."""
        if name not in self._compiled:
            self._compiled[name] = self._load(name)
            if len(self._compiled) > _GAMES_KEPT:
                self._compiled.popitem(last=False)
        self._compiled.move_to_end(name)
        return self._compiled[name]

    def forget(self, name: str) -> None:
        self._compiled.pop(name, None)

    def digest(self, name: str) -> str | None:
        """A digest of a user's file. The jar's own games are covered by the jar's."""
        source, _ = _split(name)
        return self._files.digest(source, [_path(source)]) if _is_file(source) else None

    def _load(self, name: str) -> Any:
        source, choices = _split(name)
        if source not in self.listed and not (_is_file(source) and _path(source).is_file()):
            if not _is_file(source):
                raise unknown_name("game", source, self.listed)
            stem = _path(source).stem
            hint = f" For Ludii's own game, write {stem!r}." if stem in self.listed else ""
            raise SetupError(f"There is no game file {_path(source).absolute()}.{hint}")
        self.digest(name)
        game = self._compile(source, [])
        if not choices:
            return game
        options = _options_for(game, source, choices)
        game = self._compile(source, options)
        if not set(options) <= set(game.getOptions() or ()):
            raise SetupError(f"Ludii cannot apply {'; '.join(options)} to {source}.")
        return game

    def _compile(self, source: str, options: list[str]) -> Any:
        loader, chosen = self._ludii["other.GameLoader"], java("java.util.ArrayList")(options)
        try:
            with java_errors():
                if source in self.listed:
                    return loader.loadGameFromName(self.listed[source], chosen)
                file = java("java.io.File")(str(_path(source).absolute()))
                return loader.loadGameFromFile(file, chosen)
        except JavaError as error:
            raise SetupError(f"Ludii cannot compile {source}: {error.summary}") from None


def _split(name: str) -> tuple[str, list[str]]:
    source, *choices = (part.strip() for part in name.split(";"))
    return source, [choice for choice in choices if choice]


def _is_file(source: str) -> bool:
    return source.lower().endswith(".lud")


def _path(source: str) -> Path:
    return Path(source).expanduser()


def _options_for(game: Any, source: str, choices: list[str]) -> list[str]:
    """Spell rulesets out as options, and refuse whatever Ludii would ignore."""
    description = game.description()
    category_of = {
        "/".join(option.menuHeadings()): number
        for number, category in enumerate(description.gameOptions().categories())
        for option in category.options()
    }
    rulesets = {str(each.heading()): list(each.optionSettings()) for each in description.rulesets()}
    known = {option: [option] for option in category_of} | rulesets
    by_category: dict[int | None, str] = {}
    for choice in choices:
        if choice not in known:
            raise SetupError(f"{source}: {unknown_name('option or ruleset', choice, known)}")
        if not known[choice]:
            raise SetupError(f"{source}: Ludii lists {choice!r} but does not implement it.")
        for option in known[choice]:
            other = by_category.setdefault(category_of.get(option), option)
            if other != option:
                raise SetupError(f"{source}: {other!r} and {option!r} exclude each other.")
    return list(by_category.values())
