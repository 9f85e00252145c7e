"""Finding the user's Ludii jar."""

import os
import zipfile
from pathlib import Path

from rcp_adapters.jvm.classpath import Classpath
from rcp_runner import SetupError

_DOWNLOAD = "Download it from https://ludii.games/download.php"
_NEEDED = ("other.GameLoader", "search.minimax.AlphaBetaSearch", "search.mcts.MCTS")


def find_jar(setting: Path | None) -> Path:
    """The jar that the setting names, else the one in LUDII_JAR, else the one in this folder."""
    named = setting or os.environ.get("LUDII_JAR")
    if not named:
        return _in_this_folder()
    jar, source = Path(named).expanduser(), "the jar setting" if setting else "LUDII_JAR"
    if not jar.is_file():
        raise SetupError(f"There is no file {jar}, which {source} names as Ludii. {_DOWNLOAD}")
    if not _is_ludii(jar):
        raise SetupError(f"{jar}, which {source} names, is not a Ludii 1.3 jar. {_DOWNLOAD}")
    return jar


def _in_this_folder() -> Path:
    candidates = sorted(Path().glob("[Ll]udii*.jar"))
    jars = [jar for jar in candidates if _is_ludii(jar)]
    if len(jars) > 1:
        raise SetupError(
            f"This folder holds several Ludii jars ({', '.join(map(str, jars))}). "
            "Choose one with --set jar=FILE."
        )
    if jars:
        return jars[0]
    found = f"{candidates[0]} is not a Ludii 1.3 jar" if candidates else "No Ludii jar was found"
    raise SetupError(
        f"{found}. {_DOWNLOAD} into this folder, or name it with --set jar=FILE or LUDII_JAR."
    )


def _is_ludii(jar: Path) -> bool:
    if not zipfile.is_zipfile(jar):
        return False
    classes = Classpath([jar])
    return all(name in classes for name in _NEEDED)
