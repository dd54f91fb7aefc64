"""The rule set, and how one is built from a preset, a file and overrides."""

import functools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from pydantic import ValidationError

from golfsim.errors import GolfError, check_format, quoted, unknown, warn
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.rules.cards import JOKER, rule_rank
from golfsim.rules.fields import MatchKind, table, tidy_key, tidy_word
from golfsim.rules.keys import RuleKeys
from golfsim.rules.limits import MAX_STROKES
from golfsim.rules.syntax import parse_toml, read_toml

if TYPE_CHECKING:
    import pandas as pd

RULES_FORMAT = 1
DEFAULT_PRESET = "six-card"
PRESETS = (
    "six-card",
    "six-card-knock",
    "four-card",
    "four-card-blind",
    "nine-card",
    "nine-card-lines",
    "skyjo",
    "play-nine",
    "four-card-open",
)
_PRESET_FOLDER = Path(__file__).with_name("presets")
_TABLES = ("deck", "values", "match_values", "multi_match")
# Variants that people play, by a word of the key that they would try.
_UNSUPPORTED = {
    **dict.fromkeys(("power", "powercard", "action"), "cards with powers, such as a peek or a swap"),
    **dict.fromkeys(("wild", "wildcard"), "wild cards"),
    **dict.fromkeys(("suit", "colour", "color", "red", "black"), "a part for suits"),
    **dict.fromkeys(("shed", "shedding", "snap"), "shedding a card that matches the discard"),
}


class Rules(RuleKeys):
    """A complete, valid and unchangeable rule set. Make one with `Rules.load`."""

    # Copies and pickles leave these behind, and they play no part in equality. Another process hashes text another way.
    __slots__ = ("_hash", "_origin")

    @property
    def origin(self) -> "tuple[str, Rules] | None":
        """The name and the rules of the file or preset that a user started from, if it is known."""
        return getattr(self, "_origin", None)

    def _coming_from(self, origin: "tuple[str, Rules] | None") -> "Rules":
        object.__setattr__(self, "_origin", origin)
        return self

    def __hash__(self) -> int:
        """Kept, as every batch looks up its tables by its rules."""
        if not hasattr(self, "_hash"):
            object.__setattr__(self, "_hash", hash(tuple(vars(self).values())))
        return self._hash  # type: ignore[attr-defined, no-any-return]

    @classmethod
    def load(cls, source: "RulesLike" = DEFAULT_PRESET, /, **overrides: Any) -> "Rules":
        """The rules of `source` (a preset, a TOML file, a dict like that file, or a rule set), with `overrides`."""
        rules = _read(source)
        return _override(rules, overrides) if overrides else rules


RulesLike = Rules | StrPath | Mapping[str, Any]


def checked_table(source: RulesLike, players: int) -> tuple[Rules, int]:
    """The rules and the number of players, if that many can be dealt to."""
    rules = Rules.load(source)
    rules.counts(players)
    return rules, int(players)


def _read(source: RulesLike) -> Rules:
    if isinstance(source, Rules):
        return source
    if isinstance(source, str) and tidy_word(source) in PRESETS:
        return preset(tidy_word(source))
    if isinstance(source, Mapping):
        return from_keys(source)
    if not isinstance(source, str | os.PathLike):
        raise GolfError(f"rules must be a preset's name, a file, a dict or a Rules object, not {quoted(source)}.")
    if isinstance(source, str) and not re.search(r"[./\\]", source) and not os.path.exists(source):
        raise unknown("preset", source, PRESETS)
    rules = read_toml(source, "rule", _from_file)
    return rules._coming_from((Path(source).name, rules))


def with_changes(rules: Rules, settings: Iterable[tuple[str, Any]]) -> Rules:
    """Applies keys and their values. The key `TABLE.ENTRY` changes that entry alone."""
    changes: dict[str, Any] = {}
    given: dict[str, Any] = {}
    for path, value in settings:
        key, dot, entry = path.partition(".")
        key = _key_name(key)
        if dot and key not in _TABLES:
            raise GolfError(f"{key} is not a table, so {quoted(path)} means nothing. Write {key}=VALUE.")
        if dot or key == "values":
            entries = _rank_table(key, {entry.strip("\"' "): value} if dot else value)
            for rank, number in entries.items():
                _note_once(given, f"{key}.{rank}", number)
            before = changes.get(key, {} if key == "values" else getattr(rules, key))
            value = _rank_table(key, before) | entries
        else:
            _note_once(given, key, value)
        changes[key] = value
    return Rules.load(rules, **changes)


def _note_once(given: dict[str, Any], path: str, value: Any) -> None:
    """Refuses a setting that would undo an earlier one."""
    if given.setdefault(path, value) != value or any(other.startswith(f"{path}.") for other in given):
        raise GolfError(f"{path} is set twice, and the second would undo the first. Keep one.")


@functools.cache
def preset(name: str) -> Rules:
    keys = parse_toml(_preset_text(name))
    rules = _validated(keys) if name == DEFAULT_PRESET else from_keys(keys)
    return rules._coming_from((name, rules))


def preset_rows() -> list[dict[str, Any]]:
    """A preset's summary is the comment that heads its file."""
    summaries = {name: _preset_text(name).partition("\n")[0].removeprefix("# ") for name in PRESETS}
    return [
        {"name": name, "rows": preset(name).rows, "columns": preset(name).columns, "summary": summary}
        for name, summary in summaries.items()
    ]


def list_presets() -> "pd.DataFrame":
    """A row for each preset: its name, its grid and a summary."""
    return frame(preset_rows())


def _preset_text(name: str) -> str:
    return (_PRESET_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


def _from_file(keys: Mapping[str, Any]) -> Rules:
    if not keys:
        raise GolfError("It holds no rules. For a file to start from, run: golfsim rules six-card")
    return from_keys(keys)


def from_keys(typed: Mapping[str, Any]) -> Rules:
    """The one way that stored rules are read, from a rule file, a record, weights or a checkpoint."""
    keys = table(typed, lambda key: _key_name(key, "format", "preset"))
    check_format(keys.pop("format", RULES_FORMAT), RULES_FORMAT)
    names_a_preset = "preset" in keys
    name = tidy_word(keys.pop("preset", DEFAULT_PRESET))
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    rules = _override(preset(name), keys)
    return rules if names_a_preset else rules._coming_from(None)


def _key_name(key: object, *others: str) -> str:
    name = tidy_key(key)
    if name not in (known := [*Rules.model_fields, *others]):
        for word in name.split("_"):
            if variant := _UNSUPPORTED.get(word.removesuffix("s")):
                raise GolfError(f"The rule key {quoted(key)} asks for {variant}, which golfsim does not support.")
        raise unknown("rule key", key, known)
    return name


def _rank_table(key: str, entries: Any) -> dict[str, Any]:
    for entry in entries if isinstance(entries, Mapping) else ():
        if (name := tidy_key(entry)) == "jokers" and key == "values":
            raise GolfError("jokers is read as a value. For their number, move it above. For their value, write X.")
        if name in {*Rules.model_fields, "preset"} - {"jokers"}:
            raise GolfError(f"{entry} comes after the [{key}] heading, so it is read as part of it. Move it above.")
    try:
        return table(entries, rule_rank)
    except GolfError as error:
        raise error.within(f"{key}: ") from None


def _override(base: Rules, overrides: Mapping[str, Any]) -> Rules:
    changes = table(overrides, _key_name)
    changes |= {key: _rank_table(key, changes[key]) for key in _TABLES if key in changes}
    keys = dict(base) | changes
    printed = {rank: int(rank) for rank in keys["deck"] if not rank.isalpha() and abs(int(rank)) <= MAX_STROKES}
    inherited = preset(DEFAULT_PRESET).values | printed | base.values
    rules = _validated(keys | {"values": inherited | changes.get("values", {})})
    in_play = {rank: value for rank, value in rules.values.items() if rank in (*rules.deck, JOKER)}
    for rank, value in rules.values.items():
        # Leftovers are dropped, but a new value that could never count is a slip.
        if rank not in in_play and value != inherited.get(rank):
            raise GolfError(f"values has the rank {rank}, but deck does not: its ranks are {' '.join(rules.ranks)}.")
    if "deck" in changes and base.deck.keys() - changes["deck"].keys():
        _warn_of_inherited_values(rules, changes.get("values", {}))
    return _validated(dict(rules) | {"values": in_play})._coming_from(base.origin)


def _warn_of_inherited_values(rules: Rules, given: Mapping[str, Any]) -> None:
    """Whoever writes a whole new deck expects a 2 to be worth 2, and not what it was worth in the old one."""
    surprises = {
        rank: rules.values[rank]
        for rank in rules.deck
        if not rank.isalpha() and rank not in given and rules.values[rank] != int(rank)
    }
    if surprises:
        kept = " and ".join(f"the {rank} is still worth {value}" for rank, value in surprises.items())
        mended = ", ".join(f"{rank} = {rank}" for rank in surprises)
        remedy = f"If that is wrong, set values = {{{mended}}}."
        warn(f"The deck is new, but {kept}, as in the rules that it changes. {remedy}")


def _validated(keys: Any) -> Rules:
    """A rule set from every one of its keys, with pydantic's first complaint as a sentence."""
    try:
        return Rules.model_validate(keys)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = ".".join(part for part in error["loc"] if isinstance(part, str))
    if isinstance(cause := error.get("ctx", {}).get("error"), GolfError):
        raise GolfError(f"{key}: {cause}" if key else str(cause))
    if error["type"] == "literal_error":
        choices = get_args(MatchKind if key == "matches" else Rules.model_fields[key].annotation)
        raise unknown(f"value for {key}:", error["input"], choices)
    if error["type"] == "missing":
        raise GolfError(f"The rule {key} is missing.")
    if error["type"] == "extra_forbidden":
        raise unknown("rule key", key, Rules.model_fields)
    wanted = error["msg"].removeprefix("Input ").partition(",")[0]
    raise GolfError(f"{key or 'rules'} {wanted}, not {quoted(error['input'])}.")
