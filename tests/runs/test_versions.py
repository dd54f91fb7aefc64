"""A checkpoint is refused only if something that its run uses has changed, and play never changes unannounced."""

import hashlib
import json
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import pytest

import golfsim
from golfsim import GolfError, Rules, load_agent
from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.fingerprint import fingerprint, what_plays
from golfsim.agents.spec import Spec, parse_agent
from golfsim.engine.view import View
from tests.release.stored import UNFINISHED
from tests.solver.games import SMALL
from tests.support import SAMPLES, figures

PINS = Path(__file__).with_name("versions.json")
RULES = [
    *map(Rules.load, ("six-card", "six-card-knock", "skyjo", "nine-card-lines")),
    Rules.load(jokers=2),
    Rules.load(placed="down", flip_on_discard="optional", turn_cap=12),
    Rules.load("four-card", peek_cost=1, knock="instead-of-turn", penalty="double", matches="anywhere"),
    Rules.load("four-card-open", penalty="worst", closer_bonus=-5, square_bonus=-8),
]
# Each agent, for how many holes, and under which rules.
PLAYED = {
    "random": (200, RULES),
    "greedy": (200, RULES),
    "greedy:knock_at=5,epsilon=0.1,forget=0.2": (200, RULES),
    "expert": (200, RULES),
    "basic": (200, RULES[:4]),
    "basic:short=true": (200, RULES[:4]),
    "casual": (200, RULES),
    "learned": (40, RULES[:5]),
    "learned:ply=2": (2, RULES[1:2]),
    "learned-v1": (40, RULES[:4]),
    "learned-v2": (40, RULES[:2]),
    "optimal": (200, [SMALL]),
    "montecarlo:agent=greedy,rollouts=64": (2, [RULES[1], RULES[6]]),
}


@pytest.mark.filterwarnings("ignore:knock_at has no effect")
@pytest.mark.parametrize("agent", PLAYED)
def test_play_changes_only_with_its_version(agent):
    holes, tables = PLAYED[agent]
    seated = [agent, "greedy"] if agent == "optimal" else [agent, "greedy", "greedy"]
    results = [golfsim.simulate(seated, rules=rules, holes=holes, seed=1, threads=1) for rules in tables]
    strokes = [result.distribution.drop(columns=["agent", "share"]).to_numpy().tolist() for result in results]
    digest = hashlib.sha256(repr(strokes).encode()).hexdigest()[:16]
    key = f"{agent}, version {max(what_plays(parse_agent(agent)).versions.values())}"
    pins = json.loads(PINS.read_text())
    assert key in pins, f'Add to {PINS.name}: "{key}": "{digest}"'
    assert pins[key] == digest, f"{agent} now plays differently. Raise its version in catalogue.py, and edit no pin."


def test_every_built_in_agent_is_pinned():
    assert set(BUILT_IN) == {agent.partition(":")[0] for agent in PLAYED}


def stopped(function, *arguments, **options):
    """Begins a run, and gives the call that carries it on."""
    options |= {"seed": 1, "threads": 1, "out": "run"}
    with pytest.raises(KeyboardInterrupt):
        function(*arguments, **options, progress=lambda *_: signal.raise_signal(signal.SIGINT))
    return lambda: function(*arguments, **options)


class Wrapper:
    def __init__(self):
        self.inner, self.rules, self.kind = load_agent("expert:epsilon=0.1"), Rules.load(), View

    def act(self, view):
        return self.inner.act(view)


def file_that_loads_expert():
    Path("mine.py").write_text(
        "import golfsim\nEXPERT = golfsim.load_agent('expert')\ndef act(view): return EXPERT.act(view)"
    )
    return "mine.py"


@pytest.mark.parametrize("make", [lambda: "expert", Wrapper, lambda: "montecarlo:rollouts=64", file_that_loads_expert])
def test_a_change_to_an_agent_that_a_run_uses_is_named(folder, monkeypatch, make):
    carry_on = stopped(golfsim.compare, make(), "greedy", holes=4)
    monkeypatch.setitem(BUILT_IN, "casual", replace(BUILT_IN["casual"], version=99))
    with monkeypatch.context() as patch:
        patch.setitem(BUILT_IN, "expert", replace(BUILT_IN["expert"], version=99))
        with pytest.raises(GolfError, match=r"has changed expert\. To finish it"):
            carry_on()
    assert carry_on().holes == 4


def test_a_run_of_0_2s_learned_is_finished_by_learned_v1(folder):
    shutil.copytree(SAMPLES / "unfinished-format-1" / "learned", "run")
    with pytest.raises(GolfError, match="began with learned-v1 and greedy, and this one has changed learned"):
        golfsim.compare("learned", "greedy", rules="four-card", holes=1000, out="run")
    assert figures(UNFINISHED["learned"](out="run")) == figures(UNFINISHED["learned"](seed=7))


@pytest.mark.parametrize("imports", ["import settings\ndef act(view):\n", "def act(view):\n    import settings\n"])
def test_an_edit_to_a_module_that_an_agent_imports_makes_another_run(folder, imports):
    Path("mine.py").write_text(f"{imports}    return view.legal.argmax(axis=1) * settings.ONE\n")
    Path("settings.py").write_text("ONE = 1\n")
    carry_on = stopped(golfsim.simulate, "mine.py", holes=500)
    Path("settings.py").write_text("ONE = 2\n")
    with pytest.raises(GolfError, match=r"a module or a value that mine\.py uses has changed"):
        carry_on()
    Path("settings.py").write_text("ONE = 1  # as it was\n")
    assert carry_on().holes == 500


FIRST = 0


def takes_the_first(view):
    return view.legal.argmax(axis=1) + FIRST


def test_a_change_to_a_global_makes_another_run(folder, monkeypatch):
    carry_on = stopped(golfsim.simulate, takes_the_first, holes=500)
    monkeypatch.setitem(globals(), "FIRST", 1)
    with pytest.raises(GolfError, match="a value that takes_the_first uses has changed"):
        carry_on()


def test_a_fingerprint_does_not_depend_on_golfsims_own_code(monkeypatch):
    before = fingerprint(Spec(Wrapper()))
    for kind in (type(load_agent("expert")), type(load_agent("expert:epsilon=0.1")), View):
        monkeypatch.setattr(kind, "new_method", lambda self: 1, raising=False)
    renamed = Wrapper()
    renamed.inner.__class__ = type("Renamed", (type(renamed.inner),), {"__module__": "golfsim.elsewhere"})
    assert fingerprint(Spec(renamed)) == before
    changed = Wrapper()
    changed.inner = load_agent("expert:epsilon=0.2")
    assert fingerprint(Spec(changed)) != before
