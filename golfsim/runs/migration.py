"""Reading the checkpoints of 0.2.0 and 0.3.0, which had format 1. Nothing else knows how they differed."""

import json
import os
import re
from pathlib import Path
from typing import Any

from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import DEFAULT_PRESET, PRESETS, Rules, from_keys, preset, with_changes
from golfsim.rules.wording import differences

_LEARNED = re.compile(r"(?:^|(?<=agent=))learned(?=$|[:,])")  # in an agent's name


def from_format_1(run: dict[str, Any], out: Path) -> dict[str, Any]:
    """Version 1 of each agent and study is that of 0.3.0, and a part with no version stored has version 1."""
    if "editions" in run:
        return run | {"versions": {}}
    changed = ["learned", *["expert"] * any(map(_is_far_from_every_preset, _tables(run)))]
    return run | {
        "versions": dict.fromkeys(changed, 0),
        "agents": [_LEARNED.sub("learned-v1", name) for name in run["agents"]],  # which is how it played then
        "own": sorted(set(os.listdir(out)) - set(run["found"])),
    }


def stage_from_format_1(total: dict[str, Any]) -> dict[str, Any]:
    """It had no lists, so `solve` kept each of its worst positions as JSON in the name of a sum."""
    worst = [name for name in total["sums"] if name.startswith("worst ")]
    sums = {name: array for name, array in total["sums"].items() if name not in worst}
    return total | {"sums": sums, "lists": {"worst": [json.loads(name.removeprefix("worst ")) for name in worst]}}


def _tables(run: dict[str, Any]) -> list[Rules]:
    rules = from_keys(run["rules"])
    swept = run.get("key", "").strip().lower().replace("-", "_").partition(".")[0]
    if swept not in Rules.model_fields:
        return [rules]
    return [with_changes(rules, [(run["key"], value)]) for value in run["values"]]


def _is_far_from_every_preset(rules: Rules) -> bool:
    """Where `expert` changed in 0.3.0: beyond every preset, and beyond a joker or two in the default game."""
    harmless = {DEFAULT_PRESET: {"jokers"} if rules.jokers <= 2 else set()}
    return all(differences(rules, preset(name)).keys() - BETWEEN_HOLES - harmless.get(name, set()) for name in PRESETS)
