"""What a sweep varies, checked before anything is played."""

import difflib
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from golfsim.agents.spec import Spec, parse_value
from golfsim.errors import GolfError, option, quoted
from golfsim.rules.cards import JOKER
from golfsim.rules.fields import tidy_word
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.limits import MIN_PLAYERS
from golfsim.rules.model import Rules, with_changes
from golfsim.rules.syntax import parse_setting
from golfsim.runs.config import RunConfig

MAX_VALUES = 1000
_NUMBER = r"\s*([+-]?(?:\d{1,9}(?:\.\d{1,9})?|\.\d{1,9}))\s*"


@dataclass(frozen=True)
class Point:
    value: Any
    config: RunConfig
    agent: Spec


def parse_range(text: str) -> tuple[str, list[Any]]:
    """`KEY=0..20`, `KEY=0..1:0.25` or `KEY=none,10,double`. A range includes both its ends."""
    key, _, values = text.partition("=")
    if ends := re.fullmatch(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?", values):
        start, stop, step = (Decimal(number or 1) for number in ends.groups())
        if step <= 0 or not 0 <= (stop - start) / step < MAX_VALUES:
            raise GolfError(f"{quoted(values)} must rise by a step above 0, through at most {MAX_VALUES:,} values.")
        return key.strip(), [parse_value(str(start + step * count)) for count in range(int((stop - start) / step) + 1)]
    if not key.strip() or not values.strip() or re.search(r"\.\.|:", values):
        raise GolfError(f"Write what to vary as KEY=0..20, KEY=0..1:0.25 or KEY=a,b,c, not {quoted(text)}.")
    listed = parse_setting(f"{key}=[{values}]")[1]
    return key.strip(), listed if isinstance(listed, list) else [parse_value(value) for value in values.split(",")]


def check_not_set(key: str, settings: Iterable[str]) -> None:
    """Refuses a `--set` that every value of the sweep would replace."""
    for setting in settings:
        if tidy_word(parse_setting(setting)[0]) == tidy_word(key):
            raise GolfError(f"The sweep varies {key}, so --set {setting} would do nothing. Leave it out.")


def points(config: RunConfig, agent: Spec, key: str, values: Iterable[Any]) -> list[Point]:
    """The setting and the agent for each value of a rule key, `players`, or a parameter of the agent."""
    if not isinstance(key, str):
        raise GolfError(f"A sweep's key is the name of a rule or a parameter, not {quoted(key)}.")
    if not isinstance(values, Iterable):
        raise GolfError(f"A sweep's values are a list or a range, not {quoted(values)}.")
    listed = [value.item() if hasattr(value, "item") else value for value in itertools.islice(values, MAX_VALUES + 1)]
    if not 1 <= len(listed) <= MAX_VALUES:
        raise GolfError(f"A sweep takes 1 to {MAX_VALUES:,} values.")
    name = key.strip().replace("-", "_")
    if name.lower() in BETWEEN_HOLES:
        cause = f"A sweep plays single holes, on which {key} has no effect."
        raise GolfError(cause, "Use compare with " + option("games") + ".")
    if name.lower() == "players":
        if config.players not in (MIN_PLAYERS, *listed):
            players = option("players", config.players)
            raise GolfError("The sweep varies players, so " + players + " would do nothing.", "Leave it out.")
        return [Point(n, config.under(players=n), agent) for n in listed]
    if name.partition(".")[0].lower() in Rules.model_fields:
        varied = [config.under(with_changes(config.rules, [(key, value)])) for value in listed]
        games = {
            other.rules if JOKER in other.rules.ranks else Rules.load(other.rules, values={JOKER: 0})
            for other in varied
        }
        if len(games) == 1 < len(listed):
            raise GolfError(f"Varying {key} changes nothing here. If it is about jokers, set jokers = 2 as well.")
        return [Point(value, other, agent) for value, other in zip(listed, varied, strict=True)]
    try:
        return [Point(value, config, agent.with_parameters(**{name: value})) for value in listed]
    except GolfError as error:
        similar = difflib.get_close_matches(name, Rules.model_fields, n=1, cutoff=0.8)
        raise GolfError(f"{error} Or did you mean the rule '{similar[0]}'?" if similar else str(error)) from None
