"""The user's GVGAI checkout: its classes, its games and their levels."""

import csv
import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rcp_adapters.gvgai.tracks import SINGLE_PLAYER, TWO_PLAYER, Track
from rcp_adapters.jvm.classpath import Classpath
from rcp_runner import SetupError, unknown_name

MACHINE = "tracks.ArcadeMachine"

_GAME_LIST = SINGLE_PLAYER.game_list
_SOURCE = "https://github.com/GAIGResearch/GVGAI"
# Where javac, IntelliJ, Eclipse, Ant, Gradle and Maven put classes, then where jars are left.
_OUTPUTS = (
    *("out", "out/production/*", "bin", "build", "build/classes", "build/classes/java/main"),
    *("target/classes", "classes", "src"),
    *("*.jar", "out/artifacts/*/*.jar", "build/libs/*.jar", "dist/*.jar", "target/*.jar"),
)


@dataclass(frozen=True)
class GameSource:
    rules: Path
    levels: dict[int, Path]


def is_own_file(game: str) -> bool:
    return game.lower().endswith(".txt")


class Checkout:
    def __init__(self, setting: Path | None, track: Track = SINGLE_PLAYER) -> None:
        named = setting or os.environ.get("GVGAI_HOME")
        if not named:
            raise SetupError(
                f"No GVGAI checkout was named. Get one from {_SOURCE}, compile it, and name its "
                "folder with --set home=FOLDER or GVGAI_HOME."
            )
        self._home = Path(named).expanduser().absolute()
        if not (self._home / _GAME_LIST).is_file():
            raise SetupError(
                f"{self._home} is not a GVGAI checkout: it has no {_GAME_LIST}. Set home or "
                f"GVGAI_HOME to the top folder of a copy of {_SOURCE}."
            )
        self.classes = Classpath([self._find_classes(), *sorted(self._home.glob("gson*.jar"))])
        self.games = self._listed(track)
        other_track = TWO_PLAYER if track is SINGLE_PLAYER else SINGLE_PLAYER
        self._other_tracks_games = self._listed(other_track)

    def source(self, game: str, levels: Iterable[int]) -> GameSource:
        """The files of a game or a user's .txt file, with those of `levels` that it has."""
        rules = self.games.get(game) or self._unlisted(game)
        if not rules.is_file():
            raise SetupError(f"There is no game file {rules}.")
        files = {level: rules.with_stem(f"{rules.stem}_lvl{level}") for level in levels}
        missing = [file for file in files.values() if not file.is_file()]
        if len(missing) == len(files) or (missing and game in self.games):
            raise SetupError(f"{game} has no level file {missing[0]}. Add it, or change `levels`.")
        return GameSource(rules, {n: file for n, file in files.items() if file not in missing})

    def _listed(self, track: Track) -> dict[str, Path]:
        """The folders also hold generated and unfinished games, so only these are offered."""
        if not (listing := self._home / track.game_list).is_file():
            return {}
        with listing.open(encoding="utf-8-sig", newline="") as file:
            paths = [self._home / row[-1].strip() for row in csv.reader(file) if len(row) > 1]
        return {path.stem: path for path in paths}

    def _unlisted(self, game: str) -> Path:
        if is_own_file(game):
            return Path(game).expanduser().absolute()
        # Six of the RCP paper's games lie beside the listed ones without being on the list.
        folders = sorted({path.parent for path in self.games.values()})
        beside = {
            level.name.removesuffix("_lvl0.txt"): folder
            for folder in folders
            for level in folder.glob("*_lvl0.txt")
        }
        # The other track's games are found too, so that they are turned down for the true reason.
        known = self._other_tracks_games | {name: at / f"{name}.txt" for name, at in beside.items()}
        if game not in known:
            raise unknown_name("game", game, [*self.games, *beside])
        return known[game]

    def _find_classes(self) -> Path:
        places = [place for output in _OUTPUTS for place in sorted(self._home.glob(output))]
        for place in (*places, self._home):
            if (place.is_dir() or zipfile.is_zipfile(place)) and MACHINE in Classpath([place]):
                return place
        raise SetupError(
            f"The GVGAI checkout {self._home} is not compiled: {MACHINE} is not in out, bin, "
            "build, target/classes, src or a jar. Compile its sources into one of those."
        )
