from pathlib import Path

from rcp_runner.testing.scaffold import write_package

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/rcp-pettingzoo"


def test_following_the_tutorial_gives_the_example_package(tmp_path, monkeypatch):
    tutorial = (ROOT / "docs/writing-adapters.md").read_text()
    assert f"```python\n{(EXAMPLE / 'rcp_pettingzoo.py').read_text()}```" in tutorial

    # Under another name, as the example may be installed.
    monkeypatch.chdir(tmp_path)
    written = (write_package("zoo") / "pyproject.toml").read_text().replace("zoo", "pettingzoo")
    [dependencies] = [line for line in tutorial.splitlines() if line.startswith("dependencies")]
    edited = written.replace('dependencies = ["rcp-runner"]', dependencies)
    assert edited == (EXAMPLE / "pyproject.toml").read_text()
