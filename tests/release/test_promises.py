"""A program written against a release keeps working, and its seeded results stay. Never edit the stored files."""

import json
from pathlib import Path

import pytest

from tests.release import surface


def stored(name):
    """What each release gave, oldest first. Seeded results never change, so only the first has them."""
    return [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob(f"*/{name}.json"))]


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


@pytest.mark.parametrize("preset", surface.RELEASED_PRESETS)
@pytest.mark.parametrize("agent", ["greedy", "expert", "learned-v1"])
def test_seeded_play(folder, agent, preset):
    assert surface.seeded_play(agent, preset) == stored("play")[0][agent][preset]


@pytest.mark.parametrize("preset", surface.RELEASED_PRESETS)
def test_seeded_environment(preset):
    assert surface.seeded_environment(preset) == stored("environment")[0][preset]
