import shutil

import pytest

from rcp_adapters.gvgai.checkout import Checkout
from rcp_runner import RcpError, SetupError
from tests.adapters.jvm.support import Player, compile_java, engine

SAMPLE = "tracks.singlePlayer.simple.doNothing"


def agent(package, act="", start="", end=""):
    return f"""package {package};
    import core.game.StateObservation; import ontology.Types.ACTIONS; import tools.ElapsedCpuTimer;
    public class Agent extends core.player.AbstractPlayer {{
        public Agent(StateObservation state, ElapsedCpuTimer timer) {{ {start} }}
        public ACTIONS act(StateObservation state, ElapsedCpuTimer timer) {{
            if (state.getGameTick() == 3) {{ {act} }}
            return ACTIONS.ACTION_NIL;
        }}
        public void result(StateObservation state, ElapsedCpuTimer timer) {{ {end} }}
        int down() {{ return down() + 1; }}
    }}"""


def burn(milliseconds):
    return f"while (timer.elapsedMillis() < {milliseconds}) {{}}"


def throw(message, when="true"):
    return f'if ({when}) throw new IllegalStateException("{message}");'


def helper(text):
    return f'package util; public class Helper {{ public static String text = "{text}"; }}'


TUNED = """package tuned;
    import core.game.StateObservation; import ontology.Types.ACTIONS; import tools.ElapsedCpuTimer;
    public class Agent extends core.player.AbstractPlayer {
        public static class Parameters { public int quitAt = 5; public double unused = 0.5; }
        final int quitAt;
        public Agent(StateObservation s, ElapsedCpuTimer t, Parameters p) { quitAt = p.quitAt; }
        public ACTIONS act(StateObservation state, ElapsedCpuTimer timer) {
            return state.getGameTick() == quitAt ? ACTIONS.ACTION_ESCAPE : ACTIONS.ACTION_NIL;
        }
    }"""


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    gvgai = Checkout(engine("GVGAI_HOME")).classes
    twin = agent("twin", "throw new Error(util.Helper.text);")
    compile_java(
        folder / "v1",
        agent("slow", burn(60)),
        agent("tardy", f"{burn(41)} return ACTIONS.ACTION_UP;"),
        agent("punctual", "return ACTIONS.ACTION_UP;"),
        agent("asleep", "try { Thread.sleep(200); } catch (Exception e) {}"),
        agent("watchful", "System.nanoTime();"),
        TUNED,
        agent("late", start=burn(1010)),
        agent("lingering", end=burn(110)),
        agent("clumsy", throw("dropped it")),
        agent("bottomless", "down();"),
        agent("picky", start=throw("no camels", "state.getAvailableActions().size() == 4")),
        agent("stillborn", start=throw("no weights")),
        agent("quitter", "return ACTIONS.ACTION_ESCAPE;"),
        agent("needy", "new lib.Missing();"),
        agent(SAMPLE, throw("modified")),
        "package lib; public class Missing {}",
        "package odd; public class Stranger {}",
        """package odd; public class Bare extends core.player.AbstractPlayer {
            public ontology.Types.ACTIONS act(
                core.game.StateObservation s, tools.ElapsedCpuTimer t) { return null; } }""",
        twin,
        helper("v1"),
        against=gvgai.paths,
    )
    shutil.rmtree(folder / "v1/lib")
    (folder / "v1/odd/Damaged.class").write_bytes(b"not a class")
    compile_java(folder / "v2", twin, helper("v2"), against=gvgai.paths)
    with Player("gvgai", folder, classpath=["v1", "v2"]) as worker:
        yield worker


@pytest.mark.parametrize(
    ("name", "status", "ticks", "reason"),
    [
        ("slow", -100, 3, "disqualified"),
        ("lingering", -100, 1000, "disqualified"),
        ("late", -1, 0, "constructor overran"),
        ("clumsy", -1, 3, "threw java.lang.IllegalStateException: dropped it"),
        ("bottomless", -1, 3, "threw java.lang.StackOverflowError"),
        ("picky", -1, 0, "threw java.lang.IllegalStateException: no camels"),
    ],
)
def test_an_agents_fault_is_a_flagged_forfeit(worker, name, status, ticks, reason):
    """Doing nothing wins this game, so only the fault can lose it."""
    played = worker.play("intersection", *worker.select("agent", f"{name}.Agent"))
    assert (played["reward"], played["forfeit"]) == (0, True)
    assert (played["status"], played["ticks"]) == (status, ticks)
    assert reason in played["reason"]


def test_the_known_answer_for_an_overrun(worker):
    played = worker.play("aliens", "slow.Agent")
    assert [played["status"], played["score"], played["ticks"]] == [-100, -1000, 3]


def test_an_action_that_is_a_little_late_becomes_nil(worker):
    def fourth_action(name):
        return worker.play("camelRace", name, keep_record=True)["record"].splitlines()[4]

    assert fourth_action("punctual.Agent") == "ACTION_UP"
    assert fourth_action("tardy.Agent") == "ACTION_NIL"


def test_time_off_the_cpu_matters_only_to_an_agent_that_reads_the_wall_clock(worker):
    played = worker.play("camelRace", "asleep.Agent")
    assert (played["forfeit"], played["ticks"], played["timed"]) == (False, 79, False)
    assert worker.play("camelRace", "watchful.Agent")["timed"]


def test_a_forfeits_record_holds_the_moves_up_to_it(worker):
    record = worker.play("camelRace", "clumsy.Agent", seed=9)["record"]
    assert record.splitlines() == ["9 0 0.0 3", *["ACTION_NIL"] * 3]


def test_parameters_reach_the_constructor(worker):
    names = worker.select("agent", "tuned.Agent", "tuned.Agent:quitAt=9", "tuned.Agent@v1:quitAt=2")
    assert [worker.play("camelRace", name)["ticks"] for name in names] == [5, 9, 2]
    assert [row[0] for row in worker.agent_keys()["tuned.Agent"]] == ["quitAt", "unused"]


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("sampleMCTS", "tracks.singlePlayer.advanced.sampleMCTS.Agent", True),
        ("tuned.Agent", "tuned.Agent@v1:quitAt=5", True),
        ("tuned.Agent:quitAt=1,unused=2", "tuned.Agent:unused=2.0, quitAt=1", True),
        ("tuned.Agent", "tuned.Agent:quitAt=6", False),
        ("twin.Agent@v1", "twin.Agent@v2", False),
        ("doNothing", f"{SAMPLE}.Agent", False),
    ],
)
def test_two_spellings_of_one_agent_are_noticed(worker, one, other, are_same):
    canonical = worker.canonical_agents([one, other])
    assert (canonical[one] == canonical[other]) == are_same


def test_giving_up_is_a_plain_loss(worker):
    played = worker.play("intersection", "quitter.Agent")
    assert (played["reward"], played["forfeit"], played["status"]) == (0, False, -1)


def test_a_missing_library_is_a_failure_and_not_a_forfeit(worker):
    with pytest.raises(RcpError, match=r"lib.Missing"):
        worker.play("camelRace", "needy.Agent")


def test_classes_of_one_name_stay_apart_with_their_helpers(worker):
    for version in ("v2", "v1"):
        assert f"Error: {version}" in worker.play("camelRace", f"twin.Agent@{version}")["reason"]
    digests = worker.fingerprint(agents=["twin.Agent@v1", "twin.Agent@v2"])
    assert digests["agent twin.Agent@v1"] != digests["agent twin.Agent@v2"]


def test_a_modified_sample_meets_its_original(worker):
    assert "modified" in worker.play("camelRace", f"{SAMPLE}.Agent")["reason"]
    assert not worker.play("camelRace", "doNothing")["forfeit"]


def test_a_bundled_copy_of_gvgai_does_not_replace_the_engine(worker, tmp_path):
    bundle = shutil.copytree(f"{worker.spec.folder}/v1", tmp_path / "bundle")
    (bundle / "core/game").mkdir(parents=True)
    (bundle / "core/game/Game.class").write_bytes(b"another engine")
    with Player("gvgai", tmp_path, classpath=[bundle]) as bundled:
        assert bundled.play("camelRace", "quitter.Agent")["ticks"] == 3
        with pytest.raises(SetupError, match="would hide yours"):
            bundled.select("agent", f"{SAMPLE}.Agent")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("samplemcts", r"Did you mean 'sampleMCTS'"),
        ("nobody.Agent", r"Unknown agent 'nobody.Agent'.*set `classpath`"),
        ("odd.Stranger", r"must extend core.player.AbstractPlayer"),
        ("odd.Bare", r"needs a public constructor \(core.game.StateObservation, tools.Elapsed"),
        ("odd.Damaged", r"cannot be loaded: java.lang.ClassFormatError"),
        ("stillborn.Agent", r"cannot be created: .*no weights"),
        ("tuned.Agent:quitat=1", r"Did you mean 'quitAt'"),
        ("tuned.Agent:quitAt=soon", r"quitAt = 'soon'.*integer"),
        ("sampleMCTS:depth=3", r"sampleMCTS takes no parameters"),
        ("twin.Agent", r"Write twin.Agent@v1 or twin.Agent@v2"),
    ],
)
def test_an_agent_that_cannot_be_loaded_is_a_mistake(worker, name, message):
    with pytest.raises(SetupError, match=message):
        worker.select("agent", name)
