"""A checkpoint is refused only if something that its run uses has changed, and play never changes unannounced."""

import hashlib
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import golfsim
from golfsim import GolfError, Rules, load_agent
from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.weights import SHIPPED_V1
from golfsim.agents.spec import Spec
from golfsim.engine.view import View
from golfsim.runs import editions
from golfsim.runs.editions import DEALS, HABITS, Change, edition
from golfsim.runs.fingerprint import fingerprint
from golfsim.runs.runner import Runner
from golfsim.studies import cast
from golfsim.studies.lab import Lab
from tests.release.stored import UNFINISHED
from tests.solver.games import SMALL
from tests.support import SAMPLES, figures

PINS = Path(__file__).with_name("editions.json")
RULES = {
    "six-card": Rules.load(),
    "six-card-knock": Rules.load("six-card-knock"),
    "skyjo": Rules.load("skyjo"),
    "lines": Rules.load("nine-card-lines"),
    "jokers": Rules.load(jokers=2),
    "face down": Rules.load(placed="down", flip_on_discard="optional", turn_cap=12),
    "paid looks": Rules.load("four-card", peek_cost=1, knock="instead-of-turn", penalty="double", matches="anywhere"),
    "endless": Rules.load("four-card-open", penalty="worst", closer_bonus=-5, square_bonus=-8),
}
PRESETS = list(RULES)[:4]
TABLES = RULES | {"small": SMALL}
# For each part: the agent that shows it, for how many holes, and under which rules.
PLAYED = {
    DEALS: ("random", 200, RULES),
    HABITS: ("greedy:knock_at=5,epsilon=0.1,forget=0.2", 200, RULES),
    "random": ("random", 200, RULES),
    "greedy": ("greedy", 200, RULES),
    "expert": ("expert", 200, RULES),
    "basic": ("basic", 200, PRESETS),
    "casual": ("casual", 200, RULES),
    "learned": ("learned", 40, PRESETS),
    "learned-v1": ("learned-v1", 40, PRESETS),
    "optimal": ("optimal", 200, ["small"]),
    "montecarlo": ("montecarlo:agent=greedy,rollouts=64", 2, ["six-card-knock", "paid looks"]),
}
STUDIED = {"knock": ["paid looks"], "card": ["paid looks"], "table": ["jokers"], "claims": ["six-card-knock"]}
STUDIED["source"] = ["six-card-knock", "lines"]
# Stages added at a study's end need no new edition, as an older checkpoint still fits those before them.
ADDED_STAGES = {"table": 2}


def check_pin(part, name, facts, others=(), variant=""):
    """A pin is for one edition of the part, and of the others that its sample relies on."""
    key = f"{part}{variant}, {name}, edition " + ".".join(
        str(edition(each, [TABLES[name]])) for each in (part, *others)
    )
    digest = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
    pins = json.loads(PINS.read_text())
    assert key in pins, f'Add to {PINS.name}: "{key}": "{digest}"'
    assert pins[key] == digest, f"{part} now plays differently. Add a Change to runs/editions.py, and edit no pin."


@pytest.mark.filterwarnings("ignore:knock_at has no effect")
@pytest.mark.parametrize(("part", "name"), [(part, name) for part, (*_, names) in PLAYED.items() for name in names])
def test_play_changes_only_with_its_edition(part, name, monkeypatch):
    monkeypatch.setattr(Learned, "folder", SHIPPED_V1)  # weights are told apart by their digests
    agent, holes, _ = PLAYED[part]
    seated = [agent, "greedy"] if part == "optimal" else [agent, "greedy", "greedy"]
    result = golfsim.simulate(seated, rules=TABLES[name], holes=holes, seed=1, threads=1)
    check_pin(part, name, result.distribution.drop(columns=["agent", "share"]).to_numpy().tolist(), [DEALS])


@pytest.mark.parametrize("name", ["six-card-knock", "lines", "paid looks"])
@pytest.mark.parametrize(("ply", "holes"), [(0, 100), (1, 100), (2, 3)])
def test_format_2_weights_play_as_their_edition_does(ply, holes, name):
    agent = f"{SAMPLES / 'weights-format-2.safetensors'}:ply={ply}"
    result = golfsim.simulate([agent, "greedy", "greedy"], rules=RULES[name], holes=holes, seed=1, threads=1)
    strokes = result.distribution.drop(columns=["agent", "share"]).to_numpy().tolist()
    check_pin("learned", name, strokes, [DEALS], variant=f" at ply {ply}")


def test_every_built_in_agent_is_pinned():
    assert set(BUILT_IN) <= set(PLAYED)


@pytest.mark.parametrize(("study", "name"), [(study, name) for study, names in STUDIED.items() for name in names])
def test_a_studys_stages_change_only_with_its_edition_and_its_cast_is_whole(study, name, monkeypatch):
    stages, played, declared = [], set(), set()
    add_up, run, seated_in = Runner.add_up, Lab._run, cast.seated_in

    def noting_sums(*arguments):
        sums = add_up(*arguments)
        stages.append(
            sorted((key, hashlib.sha256(str(np.ravel(sums[key]).tolist()).encode()).digest()) for key in sums)
        )
        return sums

    def noting_players(lab, work, deals, match):
        played.update((agent.name, match.config.rules, match.config.players) for agent in match.agents[1:])
        return run(lab, work, deals, match)

    def noting_cast(*arguments):
        declared.update((spec.name, config.rules, config.players) for spec, config in seated_in(*arguments))
        return seated_in(*arguments)

    monkeypatch.setattr(Runner, "add_up", noting_sums)
    monkeypatch.setattr(Lab, "_run", noting_players)
    monkeypatch.setattr(cast, "seated_in", noting_cast)
    options = {"rules": RULES[name], "agent": "greedy", "holes": 100, "seed": 1, "threads": 1}
    golfsim.card(**options) if study == "card" else golfsim.study(study, **options)
    assert played <= declared
    if added := ADDED_STAGES.get(study):
        check_pin(f"study {study}", name, stages[-added:], [DEALS], variant=", its last stages")
        del stages[-added:]
    check_pin(f"study {study}", name, stages, [DEALS, *["expert"] * (study in ("knock", "card"))])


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


@pytest.mark.parametrize(
    ("begin", "used"),
    [
        (lambda: stopped(golfsim.compare, "greedy", "random", holes=50), DEALS),
        (lambda: stopped(golfsim.compare, Wrapper(), "greedy", holes=50), "expert"),
        (lambda: stopped(golfsim.compare, "montecarlo:rollouts=64", "greedy", holes=2), "expert"),
        (lambda: stopped(golfsim.compare, "greedy:forget=0.1", "greedy", holes=50), HABITS),
        (lambda: stopped(golfsim.card, rules="four-card", holes=100), "learned"),
        (lambda: stopped(golfsim.card, rules="four-card", agent="greedy", holes=100), "study card"),
    ],
)
def test_a_change_to_what_a_run_uses_is_named(folder, monkeypatch, begin, used):
    carry_on = begin()
    others = [Change(part) for part in ("study knock", "learned-v1")] + [Change("greedy", lambda rules: rules.jokers)]
    monkeypatch.setattr(editions, "CHANGES", [*editions.CHANGES, *others, Change(used)])
    with pytest.raises(GolfError, match=f"has changed {used}\\. To finish it"):
        carry_on()
    editions.CHANGES.pop()
    if used == DEALS:
        assert carry_on().holes == 50


def test_a_run_of_learned_is_finished_by_learned_v1(folder):
    shutil.copytree(SAMPLES / "unfinished-format-1" / "learned", "run")
    with pytest.raises(GolfError, match=r"the weights of learned.*give learned-v1 in place of learned"):
        golfsim.compare("learned", "greedy", rules="four-card", holes=1000, out="run")
    assert figures(UNFINISHED["learned"](out="run")) == figures(UNFINISHED["learned"](seed=7))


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
