"""Rules as the page holds them and names them: one of the games that it offers, and the changes to it."""

from typing import Annotated, Self

from pydantic import Field

from golfsim.errors import GolfError
from golfsim.rules.model import PRESETS, Rules, preset, with_changes
from golfsim.rules.syntax import parse_setting
from golfsim.rules.wording import as_settings, nearest_preset
from golfsim.web.inputs import Strict
from golfsim.web.limits import MOST_SETTINGS

GAME_NAMES = {
    "six-card": "Six-card Golf",
    "six-card-knock": "Six-card Golf with knocking",
    "four-card": "Four-card Golf",
    "four-card-blind": "Four-card Golf, all face down",
    "nine-card": "Nine-card Golf",
    "nine-card-lines": "Nine-card Golf with lines",
    "skyjo": "Skyjo",
    "play-nine": "Play Nine",
    "four-card-open": "Four-card Golf, all in the open",
}
_LONGEST_SETTING = 300

Settings = Annotated[list[Annotated[str, Field(max_length=_LONGEST_SETTING)]], Field(max_length=MOST_SETTINGS)]


class RuleChoice(Strict):
    """A preset, and changes to it as `--set` takes them."""

    preset: str
    settings: Settings = Field(default_factory=list)

    @classmethod
    def of(cls, rules: Rules) -> Self:
        name = nearest_preset(rules)
        return cls(preset=name, settings=as_settings(rules, name))

    def rules(self) -> Rules:
        """Not by `Rules.load`, to which a name may be a file."""
        if self.preset not in PRESETS:
            raise GolfError("There is no such game. Choose one from the list.")
        try:
            return with_changes(preset(self.preset), map(parse_setting, self.settings))
        except GolfError:
            raise GolfError("These house rules do not go together. Go back to the usual ones.") from None


def game_name(rules: Rules) -> str:
    name = nearest_preset(rules)
    return GAME_NAMES[name] + (", house rules" if rules != preset(name) else "")


def check_table(rules: Rules, players: int) -> None:
    try:
        rules.counts(players)
    except GolfError:
        raise GolfError(f"That is not the right number of cards for {players} players. Change the packs.") from None
