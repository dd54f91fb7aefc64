"""The expert's parameters: those tuned for each preset, and those to try under house rules."""

import functools
import math
import tomllib
from pathlib import Path

import numpy as np

from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import DEFAULT_PRESET, PRESETS, Rules, preset
from golfsim.rules.wording import differences

Style = dict[str, float]

TUNED_FILE = Path(__file__).with_name("tuned.toml")
_IN_STROKES = ("curiosity", "tempo", "worth_pairing", "take_bias", "close_at", "threat", "impatience", "trust")
# Fitted to drawn house rules under which a preset's style did not beat `greedy`, for cards like the default preset's.
_ALL_ROUND: Style = {
    "curiosity": -0.1,
    "tempo": 0.5,
    "hurry": -0.05,
    "pair_hope": 0.8,
    "worth_pairing": 5,
    "spite": 0.25,
    "take_bias": 0.1,
    "close_at": -4.5,
    "chase": 0.25,
    "threat": 3.2,
    "impatience": 0.2,
    "stakes": 0.9,
    "trust": 1,
    "suspicion": 0,
    "stack": 0,
    "weighs_every_draw": True,
}
# It makes no guess about later turns, closes only with a lead, and is slow to spoil its grid just to end the hole.
_PLAIN: Style = dict.fromkeys(_ALL_ROUND, 0) | {
    "close_at": -4,
    "chase": 1,
    "stakes": 0.5,
    "patience": 8,
    "weighs_every_draw": True,
}


@functools.cache
def _tuned() -> dict[str, dict[str, Style]]:
    return tomllib.loads(TUNED_FILE.read_text(encoding="utf-8"))


def tuned_style(name: str, players: int) -> Style:
    """A preset's parameters, at the nearest table size."""
    by_players = _tuned()[name]
    return by_players[min(by_players, key=lambda size: (abs(int(size) - players), -int(size)))]


def preset_played(rules: Rules) -> str | None:
    """The preset whose holes are played as these are, if any."""
    return next((name for name in PRESETS if differences(rules, preset(name)).keys() <= BETWEEN_HOLES), None)


def house_styles(rules: Rules, players: int) -> list[Style]:
    """Styles that may suit these rules, the likeliest first and the plainest last."""
    name = min(PRESETS, key=lambda name: _unlikeness(rules, preset(name)))
    borrowed = _rescaled(tuned_style(name, players), preset(name), rules, players)
    return [borrowed, *(_rescaled(style, preset(DEFAULT_PRESET), rules, players) for style in (_ALL_ROUND, _PLAIN))]


def _unlikeness(rules: Rules, other: Rules) -> tuple[bool, bool, int]:
    """Flips and knocks come first, as they decide what it is worth to see a card, and how a hole ends."""
    flips = (rules.flip_on_discard == "never") != (other.flip_on_discard == "never")
    knocks = (rules.knock == "never") != (other.knock == "never")
    return flips, knocks, len(differences(rules, other))


def _rescaled(style: Style, made_for: Rules, rules: Rules, players: int) -> Style:
    """The style for a deck of other values. Only whole doublings and whole strokes count, so a near deck keeps it."""
    old_mean, old_deviation = _card_strokes(made_for, players)
    mean, deviation = _card_strokes(rules, players)
    scale = 2.0 ** round(math.log2(deviation / old_deviation)) if deviation else 1.0
    scaled = style | {name: style[name] * scale for name in _IN_STROKES}
    scaled["close_at"] += (1 - style["chase"]) * rules.slots * math.trunc(mean / scale - old_mean) * scale
    return scaled


def _card_strokes(rules: Rules, players: int) -> tuple[float, float]:
    """The mean and the standard deviation of a card."""
    cards = np.repeat([rules.values[rank] for rank in rules.ranks], rules.counts(players))
    return float(cards.mean()), float(cards.std())
