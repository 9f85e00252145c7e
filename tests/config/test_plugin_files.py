import pytest

from rcp_runner import SetupError
from rcp_runner.config.keys import Config
from rcp_runner.config.plan import Request, make_plan
from rcp_runner.workers.local import usable_cores

ADAPTER = """
import rcp_runner
class Mine(rcp_runner.Adapter):
    name = {name!r}
"""
HOOK = "@rcp_runner.hookimpl\ndef register_adapters(): return [Mine]\n"


@pytest.fixture
def plugin(tmp_path):
    def write(folder, text):
        (path := tmp_path / folder / "plugin.py").parent.mkdir()
        path.write_text(text)
        return str(path)

    return write


def test_two_files_of_one_name_are_both_loaded(plugin):
    files = [plugin(name, ADAPTER.format(name=name) + HOOK) for name in ("one", "two")]
    together = make_plan(Request({"framework": "one", "plugins": files}))
    stored = Config(framework="one", plugins=files[:1])
    in_turn = make_plan(Request({"plugins": files[1:]}), stored)
    for plan in (together, in_turn):
        assert {"one", "two"} <= set(plan.registry.adapters) and plan.spec.plugins == files


def test_a_new_copy_of_a_plugin_replaces_the_stored_one(plugin, tmp_path):
    old, new = (plugin(name, ADAPTER.format(name="one") + HOOK) for name in ("old", "new"))
    for before in (old, str(tmp_path / "gone" / "plugin.py")):
        stored = Config(framework="one", plugins=[before])
        assert make_plan(Request({"plugins": [new]}), stored).spec.plugins == [new]
    with pytest.raises(SetupError, match="the name 'one' is taken"):
        make_plan(Request({"framework": "one", "plugins": [old, new]}))


def test_a_file_may_be_there_only_to_be_imported(plugin):
    file = plugin("game", "from rcp_runner import Adapter\nimport colorsys")
    assert make_plan(Request({"plugins": [file]})).spec.plugins == [file]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ADAPTER.format(name="one"), r"register_adapters that returns \[Mine\]"),
        ("def register_allocators(): return []", "register_allocators is not marked"),
    ],
)
def test_a_forgotten_hook_is_named(plugin, text, message):
    with pytest.raises(SetupError, match=message):
        make_plan(Request({"plugins": [plugin("mine", text)]}))


def test_slurm_can_only_lower_the_number_of_cores(monkeypatch):
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    cores = usable_cores()
    for granted, expected in (("1", 1), ("9999", cores), ("0", cores), ("", cores), ("x", cores)):
        monkeypatch.setenv("SLURM_CPUS_PER_TASK", granted)
        assert usable_cores() == expected
