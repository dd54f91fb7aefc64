"""A program written against a release keeps working, and its seeded results stay. Never edit the stored files."""

import json
from pathlib import Path

import pytest

from tests.release import surface


def stored(name):
    """What each release gave, oldest first."""
    return [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob(f"*/{name}.json"))]


def pinned(name):
    """Seeded results never change, so each is stored only by the first release that had it."""
    return {key: result for release in stored(name) for key, result in release.items()}


def breaks(released, current, path=""):
    """What was there and is now missing or different. Anything may be added, or cease to be required."""
    if isinstance(released, dict):
        missing = [f"{path} {key} is gone" for key in released if key not in current]
        required = [
            f"{path} {key} is newly required" for key in current if key not in released and _needed(current[key])
        ]
        changed = [breaks(released[key], current[key], f"{path} {key}") for key in released if key in current]
        return missing + required + [fault for faults in changed for fault in faults]
    same = released[:-1] == current[:-1] if _needed(released) else released == current
    return [] if same else [f"{path} was {released}, and is {current}"]


def _needed(entry):
    return isinstance(entry, list) and entry[-1] == "required"


def test_a_break_is_noticed():
    released = {"f": {"a": [0, "required"], "b": [None, "2"]}}
    assert breaks(released, {"f": {"a": [0, "None"], "b": [None, "2"], "c": [None, "1"]}, "g": {}}) == []
    assert len(breaks(released, {"f": {"a": [1, "required"], "c": [None, "required"]}})) == 3


@pytest.mark.parametrize(
    ("name", "describe"),
    [("names", surface.python_names), ("objects", surface.python_objects), ("flags", surface.flags)],
)
def test_names_arguments_attributes_and_flags(folder, name, describe):
    current = describe()
    assert [fault for released in stored(name) for fault in breaks(released, current)] == []


@pytest.mark.parametrize("command", surface.COMMANDS)
def test_json_fields(folder, command):
    released = {field for fields in stored("fields") for field in fields.get(command, ())}
    assert released
    assert released - set(surface.json_fields(command)) == set()


PLAY = {
    (agent, preset): result
    for release in stored("play")
    for agent, presets in release.items()
    for preset, result in presets.items()
}


@pytest.mark.parametrize(("agent", "preset"), PLAY)
def test_seeded_play(folder, agent, preset):
    assert surface.seeded_play(agent, preset) == PLAY[agent, preset]


def test_greedy_and_expert_are_pinned_under_every_released_preset():
    assert {(agent, preset) for agent in ("greedy", "expert") for preset in surface.RELEASED_PRESETS} <= PLAY.keys()


@pytest.mark.parametrize("name", surface.RELEASED_CARDS)
def test_a_released_card_plays_as_it_did(folder, name):
    assert surface.seeded_play_of_file(name) == pinned("cards")[name]


@pytest.mark.parametrize("ply", [0, 1])
@pytest.mark.parametrize("name", surface.RELEASED_WEIGHTS)
def test_released_weights_play_as_they_did(folder, name, ply):
    assert surface.seeded_play_of_file(name, f":ply={ply}") == pinned("weights")[f"{name}:ply={ply}"]


@pytest.mark.parametrize("preset", surface.RELEASED_PRESETS)
def test_seeded_environment(preset):
    assert surface.seeded_environment(preset) == pinned("environment")[preset]
