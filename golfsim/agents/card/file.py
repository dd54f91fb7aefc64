"""Reading and writing card.toml, and finding the cards that ship. Nothing here loads Numba."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from golfsim.agents.card.numbers import UNKNOWN_COUNTS, Card, Cost, Numbers, keys_for, misfits
from golfsim.errors import GolfError, check_format, option, quoted, unknown, whole_number
from golfsim.files import StrPath
from golfsim.rules.fields import table, tidy_word
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import PRESETS, Rules, from_keys, preset
from golfsim.rules.syntax import read_toml
from golfsim.rules.wording import as_options, changes_as_toml, listed, nearest_preset, standard_title, title
from golfsim.shell import command_line

CARD_FORMAT = 1
SHIPPED = Path(__file__).with_name("shipped")
SHIPPED_SIZES = (2, 4)
_OTHER_KEYS = ("format", "players", "rules", "cost")

T = TypeVar("T")


def to_toml(card: Card) -> str:
    """A file with each number's meaning, which reads back as the same card."""
    lines = [
        f"# A strategy card for {standard_title(card.rules)}. To play it, give this file's path as an agent.",
        f"format = {CARD_FORMAT}",
        f"players = {card.players}",
    ]
    for key in keys_for(card.rules):
        value = getattr(card.numbers, key)
        setting = f"# {key} is not on this card" if value is None else f"{key} = {json.dumps(value)}"
        lines += ["", f"# {Numbers.model_fields[key].description}", setting]
    lines += ["", "[rules]", f'preset = "{nearest_preset(card.rules)}"', *changes_as_toml(card.rules)]
    if card.cost:
        lines += ["", "# As measured when the card was made. It no longer holds if you change a number.", "[cost]"]
        lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in vars(card.cost).items()]
    return "\n".join(lines) + "\n"


def read_card(path: StrPath) -> Card:
    return read_toml(path, "card", _from_keys)


def _tidy(key: object) -> str:
    return str(tidy_word(str(key))).replace("-", "_")


def _from_keys(typed: Mapping[str, Any]) -> Card:
    keys = table(typed, _tidy)
    check_format(keys.pop("format", CARD_FORMAT), CARD_FORMAT)
    if not keys.keys() & Numbers.model_fields.keys():
        raise GolfError("It holds no strategy card. A rule file goes after --rules, and golfsim card makes a card.")
    for key, value in keys.items():
        if key not in (*Numbers.model_fields, *_OTHER_KEYS):
            raise unknown("key of a card", key, [*Numbers.model_fields, *_OTHER_KEYS])
        for entry in value if isinstance(value, Mapping) else ():
            if _tidy(entry) in Numbers.model_fields:
                raise GolfError(f"{entry} comes after the [{key}] heading, so it is read as part of it. Move it above.")
    stated = keys.pop("rules", None)
    if not isinstance(stated, str | Mapping):
        raise GolfError('It does not say which rules it is for. Add a line such as: rules = "six-card"')
    rules = from_keys({"preset": stated} if isinstance(stated, str) else stated)
    players = _validated(int, keys.pop("players", MIN_PLAYERS), "players")
    cost = _validated(Cost, table(keys.pop("cost"), _tidy), "cost") if "cost" in keys else None
    numbers = _validated(Numbers, keys)
    meant = keys_for(rules)
    if idle := [key for key in numbers.model_dump(exclude_defaults=True) if key not in meant]:
        raise GolfError(f"{idle[0]} means nothing under {title(rules)}. Remove it.")
    if missing := [key for key in (*UNKNOWN_COUNTS, "offset") if key in meant and key not in keys]:
        raise GolfError(f"{missing[0]} is missing. Add it.")
    return Card(rules, whole_number("players", players, MIN_PLAYERS, MAX_PLAYERS), numbers, cost)


def _validated(kind: type[T], value: Any, name: str = "") -> T:
    """With pydantic's first complaint as a sentence."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = ".".join(filter(None, [name, *map(str, error["loc"][:1])]))
    if isinstance(cause := error.get("ctx", {}).get("error"), GolfError):
        raise GolfError(f"{key}: {cause}")
    if error["type"] == "missing":
        raise GolfError(f"{key} is missing. Add it.")
    raise GolfError(f"{key} {error['msg'].removeprefix('Input ').partition(',')[0]}, not {quoted(error['input'])}.")


def shipped_path(name: str, players: int) -> Path:
    return SHIPPED / f"{name}.{players}.toml"


@functools.cache
def shipped_card(rules: Rules, players: int) -> Card | None:
    """The card of the preset whose holes are played as these are. Tables of 3 or more use the one for 4."""
    size = SHIPPED_SIZES[players > MIN_PLAYERS]
    paths = (shipped_path(name, size) for name in PRESETS if not misfits(preset(name), rules))
    return next((read_card(path) for path in paths if path.exists()), None)


def making_command(rules: Rules, players: int) -> str:
    return command_line("card", *as_options(rules), "--players", str(players), "--out", "mine")


def check_fit(card: Card, name: str, rules: Rules, players: int) -> None:
    if keys := misfits(card.rules, rules):
        raise GolfError(
            f"{name} is a card for {title(card.rules)}, and these rules differ in {listed(keys)}.",
            "Give its rules with " + option("rules") + f", or make a card with: {making_command(rules, players)}",
        )
