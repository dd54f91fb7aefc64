"""Reading and writing card.toml, and finding the cards that ship. Nothing here loads Numba."""

import functools
import json
import textwrap
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from golfsim.agents.card.chart import Chart, Short, chart_keys, columns_of_limits, short_keys
from golfsim.agents.card.form import Form
from golfsim.agents.card.formula import UNKNOWN_COUNTS, Formula, formula_keys
from golfsim.agents.card.numbers import Card, Cost, Wins, misfits
from golfsim.errors import GolfError, check_format, option, quoted, unknown, whole_number
from golfsim.files import StrPath
from golfsim.rules.fields import table, tidy_key
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import PRESETS, Rules, from_keys, preset
from golfsim.rules.syntax import read_toml
from golfsim.rules.wording import as_options, changes_as_toml, listed, nearest_preset, standard_title, title
from golfsim.shell import command_line

CARD_FORMAT = 2
SHIPPED = Path(__file__).with_name("shipped")
SHIPPED_SIZES = (2, 4)
_WITH_JOKERS = ("six-card", "six-card-knock")
_OTHER_KEYS = ("format", "players", "rules", "short", "cost", "wins")
_NEEDED = (*UNKNOWN_COUNTS, "offset", "limits", "last_take_up_to")  # wherever they mean something
_COMMENT_WIDTH = 118

T = TypeVar("T")
F = TypeVar("F", bound=Form)


def to_toml(card: Card) -> str:
    """A file with each number's meaning, which reads back as the same card."""
    rules = card.rules
    lines = [
        f"# A strategy card for {standard_title(rules)}. To play it, give this file's path as an agent.",
        f"format = {CARD_FORMAT}",
        f"players = {card.players}",
        *_explained(card.chart, chart_keys(rules)),
    ]
    if card.short:
        lines += ["", "# To play the short card, add :short=true to the path.", "[short]"]
        lines += _explained(card.short, short_keys(rules))
    lines += ["", "[rules]", f'preset = "{nearest_preset(rules)}"', *changes_as_toml(rules)]
    if card.cost:
        lines += ["", "# As measured when the card was made. It no longer holds if you change a number."]
        lines += ["[cost]", *_measured(card.cost)]
    for wins in card.wins:
        lines += ["", "[[wins]]", *_measured(wins)]
    return "\n".join(lines) + "\n"


def _explained(numbers: Form, keys: list[str]) -> list[str]:
    lines = []
    for key in keys:
        meaning = " ".join(str(type(numbers).model_fields[key].description).split())
        lines += ["", *(f"# {line}" for line in textwrap.wrap(meaning, _COMMENT_WIDTH))]
        value = getattr(numbers, key)
        if key == "limits":
            lines += ["limits = [", *(f"    {json.dumps(row)}," for row in value), "]"]
        else:
            lines.append(f"# {key} is not on this card" if value is None else f"{key} = {json.dumps(value)}")
    return lines


def _measured(figures: Cost | Wins) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in vars(figures).items()]


def read_card(path: StrPath) -> Card:
    return read_toml(path, "card", _from_keys)


def _from_keys(typed: Mapping[str, Any]) -> Card:
    keys = table(typed, tidy_key)
    stated_format = keys.pop("format", CARD_FORMAT if "cover_up_to" in keys else 1)
    check_format(stated_format, CARD_FORMAT)
    form = Formula if float(stated_format) == 1 else Chart
    _check_keys(keys, form)
    stated = keys.pop("rules", None)
    if not isinstance(stated, str | Mapping):
        raise GolfError('It does not say which rules it is for. Add a line such as: rules = "six-card"')
    rules = from_keys({"preset": stated} if isinstance(stated, str) else stated)
    players = whole_number("players", _validated(int, keys.pop("players", 2), "players"), MIN_PLAYERS, MAX_PLAYERS)
    cost = _validated(Cost, table(keys.pop("cost"), tidy_key), "cost") if "cost" in keys else None
    won = _validated(list[Any], keys.pop("wins", []), "wins")
    wins = tuple(_validated(Wins, table(each, tidy_key), "wins") for each in won)
    short = _short(table(keys.pop("short"), tidy_key), rules) if "short" in keys else None
    if form is Formula:
        return Card(rules, players, _numbers(Formula, keys, formula_keys(rules), _NEEDED, rules), short, cost, wins)
    chart = _numbers(Chart, keys, chart_keys(rules), _NEEDED, rules)
    _check_limits(chart, rules)
    return Card(rules, players, chart, short, cost, wins)


def _check_keys(keys: Mapping[str, Any], form: type[Form]) -> None:
    if not keys.keys() & {*Chart.model_fields, *Formula.model_fields}:
        raise GolfError("It holds no strategy card. A rule file goes after --rules, and golfsim card makes a card.")
    other_format, other = (2, Chart) if form is Formula else (1, Formula)
    for key, value in keys.items():
        if key not in (*form.model_fields, *_OTHER_KEYS):
            if key in other.model_fields:
                raise GolfError(f"{key} belongs to a card of format {other_format}. Remove it, or mend the format.")
            raise unknown("key of a card", key, [*form.model_fields, *_OTHER_KEYS])
        belonging = Short.model_fields if key == "short" else ()
        for entry in value if isinstance(value, Mapping) else ():
            if tidy_key(entry) in form.model_fields and tidy_key(entry) not in belonging:
                raise GolfError(f"{entry} comes after the [{key}] heading, so it is read as part of it. Move it above.")


def _short(keys: Mapping[str, Any], rules: Rules) -> Short:
    for key in keys:
        if key not in Short.model_fields:
            raise unknown("key of a short card", key, Short.model_fields)
    return _numbers(Short, keys, short_keys(rules), Short.model_fields, rules, "short")


def _numbers(
    form: type[F], keys: Mapping[str, Any], meant: list[str], needed: Collection[str], rules: Rules, heading: str = ""
) -> F:
    numbers = _validated(form, keys, heading)
    prefix = f"{heading}." * bool(heading)
    if idle := [key for key in numbers.model_dump(exclude_defaults=True) if key not in meant]:
        raise GolfError(f"{prefix}{idle[0]} means nothing under {title(rules)}. Remove it.")
    if missing := [key for key in needed if key in meant and key not in keys]:
        raise GolfError(f"{prefix}{missing[0]} is missing. Add it.")
    return numbers


def _check_limits(chart: Chart, rules: Rules) -> None:
    if "limits" not in chart_keys(rules):
        return
    rows = len(chart.their_totals) + 1
    if len(chart.limits) != rows:
        raise GolfError(f"limits needs one row more than their_totals has numbers: {rows}, not {len(chart.limits)}.")
    columns = columns_of_limits(chart, rules)
    for number, row in enumerate(chart.limits, 1):
        if len(row) != columns:
            raise GolfError(f"Row {number} of limits needs a number for each column: {columns}, not {len(row)}.")


def _validated(kind: type[T], value: Any, name: str = "") -> T:
    """With pydantic's first complaint as a sentence."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = ".".join(filter(None, [name, *map(str, error["loc"][:1])]))
    if isinstance(cause := error.get("ctx", {}).get("error"), GolfError):
        raise GolfError(f"{key}: {cause}" if key else str(cause))
    if error["type"] in ("tuple_type", "list_type"):
        raise GolfError(f"{key} takes numbers in square brackets, not {quoted(error['input'])}.")
    if error["type"] == "too_long":
        raise GolfError(f"{key} has at most {error['ctx']['max_length']} numbers.")
    if error["type"] == "missing":
        raise GolfError(f"{key} is missing. Add it.")
    raise GolfError(f"{key} {error['msg'].removeprefix('Input ').partition(',')[0]}, not {quoted(error['input'])}.")


@functools.cache
def shipped_games() -> dict[str, Rules]:
    """By the name of their cards' files."""
    with_jokers = {f"{name}-jokers": Rules.load(name, jokers=2) for name in _WITH_JOKERS}
    return {name: preset(name) for name in PRESETS} | with_jokers


def shipped_path(name: str, players: int) -> Path:
    return SHIPPED / f"{name}.{players}.toml"


@functools.cache
def shipped_card(rules: Rules, players: int) -> Card | None:
    """The card of the game whose holes are played as these are. Tables of 3 or more use the one for 4."""
    size = SHIPPED_SIZES[players > MIN_PLAYERS]
    paths = (shipped_path(name, size) for name, game in shipped_games().items() if not misfits(game, rules))
    return next((read_card(path) for path in paths if path.exists()), None)


def making_command(rules: Rules, players: int) -> str:
    return command_line("card", *as_options(rules), "--players", str(players), "--out", "mine")


def check_fit(card: Card, name: str, rules: Rules, players: int) -> None:
    if keys := misfits(card.rules, rules):
        raise GolfError(
            f"{name} is a card for {title(card.rules)}, and these rules differ in {listed(keys)}.",
            "Give its rules with " + option("rules") + f", or make a card with: {making_command(rules, players)}",
        )
