"""The rules as a form: what it offers, and what was chosen in it."""

from typing import Annotated, Any, get_args

from pydantic import Field

from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.default import default_agent
from golfsim.errors import unknown
from golfsim.rules.cards import JOKER
from golfsim.rules.fields import MatchKind
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import PRESETS, Rules, preset, preset_rows, with_changes
from golfsim.rules.syntax import parse_setting
from golfsim.rules.wording import describe, title
from golfsim.web.inputs import Strict
from golfsim.web.limits import LONGEST_NAME, MOST_SETTINGS
from golfsim.web.strategy import card_address

_LONGEST_SETTING = 300


class RuleChoice(Strict):
    """A preset, and changes to it as `--set` takes them."""

    preset: str
    settings: list[Annotated[str, Field(max_length=_LONGEST_SETTING)]] = Field([], max_length=MOST_SETTINGS)

    def rules(self) -> Rules:
        """Not by `Rules.load`, to which a name may be a file."""
        if self.preset not in PRESETS:
            raise unknown("preset", self.preset, PRESETS)
        return with_changes(preset(self.preset), map(parse_setting, self.settings))


def options() -> dict[str, Any]:
    return {
        "presets": [row | {"fields": _fields(preset(row["name"]))} for row in preset_rows()],
        "agents": list(BUILT_IN),
        "players": list(range(MIN_PLAYERS, MAX_PLAYERS + 1)),
        "longest_name": LONGEST_NAME,
    }


def described(rules: Rules, players: int) -> dict[str, Any]:
    rules.counts(players)
    strongest = default_agent(rules, players)
    card = card_address(rules, players)
    return {"title": title(rules), "paragraphs": describe(rules), "strongest": strongest, "card": card}


def _fields(rules: Rules) -> list[dict[str, Any]]:
    return [
        {"key": key, "help": Rules.model_fields[key].description} | _control(rules, key, value) for key, value in rules
    ]


def _control(rules: Rules, key: str, value: Any) -> dict[str, Any]:
    """How a key is entered, and its value as that control holds it."""
    if key in ("deck", "values"):
        ranks = rules.deck if key == "deck" else [*rules.deck, JOKER]
        return {"kind": "ranks", "value": [(rank, value[rank]) for rank in ranks]}
    if key == "matches":
        return {"kind": "several", "value": value, "choices": get_args(MatchKind)}
    choices = get_args(Rules.model_fields[key].annotation)
    if isinstance(value, str) and all(isinstance(choice, str) for choice in choices):
        return {"kind": "choice", "value": value, "choices": choices}
    if isinstance(value, bool):
        return {"kind": "flag", "value": value}
    if isinstance(value, dict):
        entries = ", ".join(f"{name} = {entry}" for name, entry in value.items())
        return {"kind": "text", "value": f"{{{entries}}}"}
    if isinstance(value, list):
        return {"kind": "text", "value": ", ".join(value) or "none"}
    return {"kind": "text" if choices else "number", "value": str(value)}
