"""A program written against a release keeps working, and its seeded results stay. Never edit the stored files."""

import json
from pathlib import Path

import pytest

from tests.release import surface

RELEASE = {path.stem: json.loads(path.read_text()) for path in Path(__file__).with_name("0.2.0").glob("*.json")}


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


def test_names_and_arguments():
    assert breaks(RELEASE["names"], surface.python_names()) == []


def test_results_attributes_and_methods(folder):
    assert breaks(RELEASE["objects"], surface.python_objects()) == []


def test_commands_and_flags():
    assert breaks(RELEASE["flags"], surface.flags()) == []


@pytest.mark.parametrize("command", RELEASE["fields"])
def test_json_fields(folder, command):
    assert set(RELEASE["fields"][command]) - set(surface.json_fields(command)) == set()


@pytest.mark.parametrize("preset", surface.RELEASED_PRESETS)
@pytest.mark.parametrize("agent", ["greedy", "expert", "learned-v1"])
def test_seeded_play(folder, agent, preset):
    assert surface.seeded_play(agent, preset) == RELEASE["play"][agent][preset]


@pytest.mark.parametrize("preset", surface.RELEASED_PRESETS)
def test_seeded_environment(preset):
    assert surface.seeded_environment(preset) == RELEASE["environment"][preset]
