"""Writes a comparison into a folder."""

import json
from pathlib import Path
from tempfile import TemporaryFile

from rcp_runner.replay import results
from rcp_runner.replay.comparison import Comparison
from rcp_runner.support.errors import SetupError
from rcp_runner.support.files import writing
from rcp_runner.tables.text import write_csv


def prepare_folder(folder: Path, table: Path) -> None:
    """Called before the runs, so that they are not wasted on a folder that will not do."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SetupError(
            f"{folder} cannot be written: {error.strerror}. Choose another --output."
        ) from None
    if table.resolve() in [(folder / f"{name}.csv").resolve() for name in results.TABLES]:
        raise SetupError(f"The results would replace {table}. Choose another --output.")


def write_folder(folder: Path, comparison: Comparison, figure_format: str) -> None:
    from rcp_runner.replay.figures import FIGURES, save_figure

    document = results.as_json(comparison)
    with writing(folder / "replay.json") as file:
        file.write(json.dumps(document, indent=1) + "\n")
    for name in results.TABLES:
        with writing(folder / f"{name}.csv") as file:
            write_csv(file, document[name][0], (row.values() for row in document[name]))
    for name in FIGURES:
        save_figure(name, comparison, folder / f"{name}.{figure_format}")
