"""Sweeps and conditions, as far as they need no engine."""

import pytest

from rcp_runner import SetupError
from rcp_runner.config.plan import Request, make_plan
from rcp_runner.config.where import Condition

HEX = {"players": 2, "stochastic": False, "category": "board/space/connection", "Size": 0.5}


def agents(file=None, **flags):
    return make_plan(Request(flags, file)).config.agents


def test_a_sweep_adds_plain_names():
    assert agents(
        agents=["random"], sweeps=["mcts: exploration = 0.1|0.6 ,playout=random|mast"]
    ) == [
        "random",
        "mcts:exploration=0.1,playout=random",
        "mcts:exploration=0.1,playout=mast",
        "mcts:exploration=0.6,playout=random",
        "mcts:exploration=0.6,playout=mast",
    ]
    assert agents(sweeps=["a|b:depth=1|1", "c"]) == ["a:depth=1", "b:depth=1", "c"]


def test_agent_flags_override_a_files_sweeps_too(tmp_path):
    (file := tmp_path / "c.yaml").write_text("agents: [a]\nsweeps: b:x=1|2,y=3")
    assert agents(file) == ["a", "b:x=1,y=3", "b:x=2,y=3"]
    assert agents(file, agents=["c"]) == ["c"]
    assert agents(file, sweeps=["d|e"]) == ["a", "d", "e"]


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("mcts:depth=1||2", "empty choice"),
        ("mcts:depth=1,2", "NAME:KEY=VALUE"),
        ("depth=1|2", "NAME:KEY=A"),
        ("mcts:" + ",".join(f"k{n}=0|1" for n in range(200)), "over the limit of 2,000,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_sweep_is_refused(sweep, message):
    with pytest.raises(SetupError, match=message):
        agents(sweeps=[sweep])


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("players=2", True),
        ("players == 2.0", True),
        ("players=1|3", False),
        ("players!=1|3", True),
        ("players<2", False),
        ("players<=2", True),
        ("size>.25", True),
        ("stochastic=false", True),
        ("Stochastic=Yes", False),
        ("stochastic=0", True),
        ("category=board/space/*", True),
        ("category=board/space", False),
        ("category!=*/Connection", False),
        ("absent=1", False),
        ("absent>0", False),
        ("absent!=1", True),
    ],
)
def test_conditions(text, holds):
    assert Condition.parse(text).holds(HEX) is holds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("players", "FEATURE=VALUE"),
        ("players=", "FEATURE=VALUE"),
        ("players=2,stochastic=false", "one FEATURE=VALUE at a time"),
        ("players>two", "takes one number"),
        ("players=two", "is a number"),
        ("stochastic=maybe", "true or false"),
        ("category<3", "is text"),
    ],
)
def test_a_bad_condition_is_refused(text, message):
    with pytest.raises(SetupError, match=message):
        Condition.parse(text).holds(HEX)
