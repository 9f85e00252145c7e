import pytest

from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.reader import open_table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    def run(content, name="table.csv", **options):
        with open_table(saved(content, name), TableOptions(**options)) as table:
            return table.shape, list(table)

    return run
