"""What a program can rely on, as plain data. The files beside this one hold what each release gave."""

import contextlib
import hashlib
import inspect
import io
import json
import sys
import tempfile
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np
import typer

import golfsim
import golfsim.envs
from golfsim.cli.app import app, main
from tests.solver.games import OPTIONS as SMALL_GAME_OPTIONS
from tests.solver.games import SMALL as SMALL_GAME
from tests.support import SAMPLES

RELEASED_PRESETS = [
    "six-card",
    "six-card-knock",
    "four-card",
    "four-card-blind",
    "four-card-open",
    "nine-card",
    "nine-card-lines",
    "skyjo",
    "play-nine",
]
# Cards and weights that 0.3.0 shipped. Later releases may ship better ones, but a user's copy plays as it did.
RELEASED_CARDS = sorted(path.name for path in (SAMPLES / "shipped-0.3.0").glob("*.toml"))
RELEASED_WEIGHTS = sorted(path.name for path in (SAMPLES / "shipped-0.3.0").glob("*.safetensors"))
_SMALL = ["--rules", "four-card", "--seed", "1"]
_STUDY = ["--agent", "greedy", "--holes", "1500", "--seed", "1"]
_POSITION = ["--me", "5 ? ? / K ? ?", "--opponent", "9 3 ? / ? ? ?", "--top", "4", "--seconds", "0.01", "--seed", "1"]
# Each makes its own input, with the commands before the last.
COMMANDS = {
    "simulate": [["simulate", "--holes", "10", *_SMALL]],
    "simulate games": [["simulate", "--games", "3", *_SMALL]],
    "compare": [["compare", "expert", "greedy", "--precision", "1", *_SMALL]],
    "compare games": [["compare", "expert", "greedy", "--games", "4", *_SMALL]],
    "tournament": [["tournament", "expert", "greedy", "--holes", "10", *_SMALL]],
    "sweep": [["sweep", "jokers=0,2", "--holes", "10", *_SMALL]],
    "study knock": [["study", "knock", "--rules", "four-card", *_STUDY]],
    "study source": [["study", "source", *_STUDY]],
    "study table": [["study", "table", *_STUDY]],
    "study claims": [["study", "claims", "--agent", "greedy", "--holes", "300", "--seed", "1"]],
    "card": [["card", "--rules", "four-card", *_STUDY]],
    "score": [["score", "5 K 7 / 5 3 7"]],
    "advise": [["advise", *_POSITION, "--set", "jokers=5", "--totals", "3 4", "--holes-left", "0"]],
    "replay": [["simulate", "--holes", "1", "--record", "r.jsonl", *_SMALL], ["replay", "r.jsonl"]],
    "review": [
        ["simulate", "random", "--holes", "3", "--record", "r.jsonl", *_SMALL],
        ["review", "r.jsonl", "--mistakes", "1", "--seed", "1"],
    ],
    "train": [["train", "--holes", "300", "--layers", "8", "--out", "w.safetensors", *_SMALL]],
    "exploit": [["exploit", "greedy", "--minutes", "0.001", "--holes", "100", *_SMALL]],
    "rules": [["rules"]],
    "rules of one": [["rules", "skyjo"]],
    "agents": [["agents"]],
    "check": [["check", "greedy", "--rules", "four-card", "--players", "2"]],
    "solve": [["solve", "greedy", *SMALL_GAME_OPTIONS, "--holes", "100", "--seed", "1"]],
    "benchmark": [["benchmark", "greedy", "--only", "six-card", "--holes", "100"]],
    "collect": [["collect", "greedy", "--holes", "2", "--out", "s.parquet", *_SMALL]],
}


def arguments(function):
    """Each by name: its place if it has one, and its default if that is a plain value."""
    found = {}
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        positional = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        plain = isinstance(parameter.default, str | int | float | None)
        default = "required" if parameter.default is parameter.empty else repr(parameter.default) if plain else "other"
        found[parameter.name] = [place if positional else None, default]
    return found


def members(thing):
    """Its public attributes, with the arguments of those that are golfsim's own methods."""
    found = {}
    for name in dir(thing):
        member = inspect.getattr_static(thing, name, None)
        function = getattr(member, "__func__", member)
        if not name.startswith("_") and not name.startswith("model_"):
            is_ours = inspect.isfunction(function) and function.__module__.startswith("golfsim")
            found[name] = arguments(function) if is_ours else {}
    return found


def python_names():
    names = {}
    for module in (golfsim, golfsim.envs):
        for name in module.__all__:
            thing = getattr(module, name)
            names[f"{module.__name__}.{name}"] = arguments(thing) if inspect.isfunction(thing) else {}
    classes = (golfsim.Deal, golfsim.Games, golfsim.Hole, golfsim.Situation)
    for kind in (*classes, golfsim.envs.GolfEnv, golfsim.envs.GolfVectorEnv):
        names[f"{kind.__name__}()"] = arguments(kind)
    for kind in (golfsim.Action, golfsim.Phase):
        names[f"{kind.__name__} values"] = {member.name: member.value for member in kind}
    return names


def python_objects():
    """What the public functions give. It writes in the working folder."""
    small, hole = {"rules": "four-card", "seed": 1}, golfsim.Hole(seed=1)
    things = {
        "simulate": golfsim.simulate(holes=2, record="r.jsonl", **small),
        "compare": golfsim.compare("expert", "greedy", holes=2, **small),
        "tournament": golfsim.tournament(["expert", "greedy"], holes=4, **small),
        "sweep": golfsim.sweep("jokers", [0, 2], holes=2, **small),
        "study": golfsim.study("source", agent="greedy", holes=100, **small),
        "advise": golfsim.advise("5 ? ? / K ? ?", "9 3 ? / ? ? ?", top="4", seconds=0.001, agent="greedy"),
        "review": golfsim.review("r.jsonl", mistakes=0),
        "load_records": golfsim.load_records("r.jsonl"),
        "exploit": (found := golfsim.exploit("greedy", minutes=0.001, holes=4, **small)),
        "train": found.training,
        "solve": golfsim.solve(rules=SMALL_GAME),
        "benchmark": golfsim.benchmark("greedy", only="six-card", holes=100),
        "collect": golfsim.collect("greedy", holes=2, out="s.parquet", **small),
        "Games": golfsim.Games(1, seed=1),
        "Hole": hole,
        "View": hole.view(),
        "Situation": golfsim.Situation(hole.view(), 0),
        "Field": golfsim.envs.observation_layout()["cards"],
    }
    described = {name: members(thing) for name, thing in things.items()}
    own = {
        "Rules": (golfsim.Rules.load(), [*golfsim.Rules.model_fields, "load", "slots", "ranks", "openable", "counts"]),
        "agent": (golfsim.load_agent("greedy"), ["act", "name"]),
        "GolfEnv": (golfsim.envs.GolfEnv(), ["rules", "players", "action_masks", "set_opponents", "reset", "step"]),
    }
    return described | {name: {key: members(thing)[key] for key in keys} for name, (thing, keys) in own.items()}


def flags():
    """For each command: its options by every spelling, and its arguments by place."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        places = iter(range(len(command.params)))
        found[name] = {
            spelling if spelling.startswith("-") else f"argument {next(places)}": [
                parameter.multiple or parameter.nargs == -1,
                "required" if parameter.required else repr(parameter.default),
            ]
            for parameter in command.params
            for spelling in parameter.opts
        }
    return found


def json_fields(name):
    """The path of every field that a command prints. It writes in the working folder."""
    for words in COMMANDS[name]:
        printed = io.StringIO()
        with (
            mock.patch.object(sys, "argv", ["golfsim", *words, "--json"]),
            contextlib.redirect_stdout(printed),
            contextlib.suppress(SystemExit),
        ):
            main()
    return sorted(set(_paths(json.loads(printed.getvalue()), "")))


def _paths(value, path):
    if isinstance(value, dict) and not path.endswith((".deck", ".values", ".multi_match", ".after_stock")):
        for key, entry in value.items():
            yield from _paths(entry, f"{path}.{key}")
    elif isinstance(value, list):
        for entry in value:
            yield from _paths(entry, f"{path}[]")
    yield path


def _digest(parts):
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def seeded_play(agent, preset):
    sizes = {2: {"holes": 300}, 3: {"games": 4}, 5: {"holes": 40}, 8: {"holes": 20}}
    return {f"{players} players": _play(agent, preset, players, **size) for players, size in sizes.items()}


def seeded_play_of_file(name, parameters=""):
    """For a released card or weights file, whose name is its rules and then the table sizes that it is for."""
    preset, table_sizes, _ = name.split(".")
    rules = preset
    if preset == "house-rules":
        rules = golfsim.Rules.load("six-card-knock", jokers=2, penalty="double")
    agent = f"{SAMPLES / 'shipped-0.3.0' / name}{parameters}"
    return {f"{players} players": _play(agent, rules, int(players), holes=60) for players in table_sizes.split("-")}


def _play(agent, rules, players, **size):
    """Strokes in compiled play, and a digest of every deal and move. It writes in the working folder."""
    options = {"rules": rules, "players": players, "seed": 2024, **size}
    result = golfsim.simulate(agent, **options)
    golfsim.simulate(agent, record="r.jsonl", overwrite=True, **options)
    holes = [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]
    kept = [[hole[key] for key in ("deal", "starter", "grids", "discard", "moves", "strokes")] for hole in holes]
    strokes = (result.summary["strokes"] * result.holes).round().astype(int).tolist()
    return {"strokes": strokes, "moves": _digest([json.dumps(kept).encode()])}


def seeded_environment(preset):
    """Digests of all that `Golf-v0` gives, for a learner that makes arbitrary legal moves."""
    cases = {
        "plain": {},
        "games": {"players": 3, "opponents": "expert", "episode": "game", "reward": "strokes"},
        "wayward": {"opponents": ["random", "greedy:forget=0.3", "greedy"], "reward": "win", "seat": 2},
        "same step": {"autoreset_mode": "SameStep", "opponents": "random"},
        "house rules": {"rules": golfsim.Rules.load(preset, peek_cost=1, jokers=1 - (preset == "skyjo"), turn_cap=9)},
    }
    return {name: _played({"rules": preset} | options) for name, options in cases.items()}


def _played(options):
    env = gymnasium.make_vec("golfsim.envs:Golf-v0", 70, **options)
    observations, info = env.reset(seed=2024)
    parts = [env.single_observation_space.low, env.single_observation_space.high, observations]
    for step in range(150):
        masks = info["action_mask"]
        preferences = (np.arange(masks.size).reshape(masks.shape) * 7919 + step * 104729) % 101 + 1
        *results, info = env.step((masks * preferences).argmax(axis=1))
        parts += [*results, *(info[key] for key in ("action_mask", "seat", "strokes", "capped"))]
    return _digest(np.ascontiguousarray(part).tobytes() for part in parts)


def _in_a_new_folder(describe, *arguments):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return describe(*arguments)


if __name__ == "__main__":
    found = {"names": python_names(), "objects": _in_a_new_folder(python_objects), "flags": flags()}
    found["fields"] = {command: _in_a_new_folder(json_fields, command) for command in COMMANDS}
    (release := Path(__file__).with_name(golfsim.__version__)).mkdir()
    for name, content in found.items():
        lines = [f"{json.dumps(key)}: {json.dumps(entry)}" for key, entry in sorted(content.items())]
        (release / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
