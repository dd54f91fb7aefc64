"""Setting the table: the rules and the players, as they were last left and as the form shows them."""

from typing import Annotated, Any

from pydantic import Field

from golfsim.agents.catalogue import BUILT_IN
from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import DEFAULT_PRESET, PRESETS, preset
from golfsim.rules.wording import as_settings, describe
from golfsim.solver.scope import solves_readily
from golfsim.web.house_rules import GAME_NAMES, RuleChoice, Settings
from golfsim.web.inputs import Strict
from golfsim.web.limits import LONGEST_NAME, LONGEST_RULES_NAME
from golfsim.web.questions import answered, questions

KEPT = "kept "  # and a name, in place of a preset's
STRONGEST = ""  # in place of an agent's name
_OPPONENTS = {
    STRONGEST: "The strongest",
    "casual": "A casual player",
    "greedy": "A beginner (greedy)",
    "expert": "A good player (expert)",
    "basic": "The strategy card (basic)",
    "montecarlo": "A slow thinker (montecarlo)",
    "random": "Random moves",
    "learned": "The network (learned)",
    "learned-v1": "An older network",
    "learned-v2": "The benchmark's network",
    "optimal": "Perfect, in a solved game",
}

Names = Annotated[list[Annotated[str, Field(max_length=LONGEST_NAME)]], Field(max_length=MAX_PLAYERS - 1)]
RuleSets = dict[str, RuleChoice]  # by name


class Seating(Strict):
    game: str = DEFAULT_PRESET  # a preset, or a set of rules that is kept
    players: int = Field(default=MIN_PLAYERS, ge=MIN_PLAYERS, le=MAX_PLAYERS)
    seat: int = Field(default=0, ge=0, lt=MAX_PLAYERS)
    names: Names = Field(default_factory=list)
    agents: Names = Field(default_factory=list)


class Setup(Seating):
    drafts: dict[str, Settings] = Field(default_factory=dict)  # each game's house rules, so that none is ever lost

    def unchanged(self, kept: RuleSets) -> RuleChoice:
        if self.game in PRESETS:
            return RuleChoice(preset=self.game)
        return kept[self.game.removeprefix(KEPT)]

    def choice(self, kept: RuleSets) -> RuleChoice:
        start = self.unchanged(kept)
        return RuleChoice(preset=start.preset, settings=self.drafts.get(self.game, start.settings))


class Change(Seating):
    """Only the fields that are given count."""

    answer: tuple[str, str] | None = Field(default=None, strict=False)  # a question, and a choice
    settings: Settings | None = None  # all of the game's house rules


def changed(setup: Setup, change: Change, kept: RuleSets) -> Setup:
    games = [*PRESETS, *(KEPT + name for name in kept)]
    setup = setup.model_copy(update=change.model_dump(include=set(Seating.model_fields), exclude_unset=True))
    setup.game = setup.game if setup.game in games else DEFAULT_PRESET
    setup.seat = min(setup.seat, setup.players - 1)
    setup.drafts = {game: settings for game, settings in setup.drafts.items() if game in games}
    if change.settings is not None:
        setup.drafts[setup.game] = change.settings
    if change.answer:
        choice = setup.choice(kept)
        rules = answered(choice.rules(), preset(choice.preset), *change.answer)
        setup.drafts[setup.game] = as_settings(rules, choice.preset)
    return setup


def setup_screen(setup: Setup, kept: RuleSets) -> dict[str, Any]:
    choice = setup.choice(kept)
    screen = setup.model_dump(exclude={"drafts"}) | {
        "games": [*((KEPT + name, name) for name in kept), *GAME_NAMES.items()],
        "sizes": list(range(MIN_PLAYERS, MAX_PLAYERS + 1)),
        "opponents": [*_OPPONENTS.items(), *((name, name) for name in BUILT_IN if name not in _OPPONENTS)],
        "longest_name": LONGEST_NAME,
        "longest_rules_name": LONGEST_RULES_NAME,
        "choice": choice.model_dump(),
        "unchanged": setup.unchanged(kept).settings,
        "kept_as": None if setup.game in PRESETS else setup.game.removeprefix(KEPT),
    }
    try:
        rules = choice.rules()
    except GolfError as error:
        return screen | {"problem": str(error), "questions": {}, "paragraphs": [], "is_solved_first": False}
    asked = {
        heading: [
            {"text": question.text, "choices": choices, "chosen": question.chosen(rules)}
            for question in group
            if len(choices := question.offered(rules)) > 1
        ]
        for heading, group in questions(rules, preset(choice.preset)).items()
    }
    is_solved_first = solves_readily(rules, setup.players)
    return screen | {
        "problem": None,
        "questions": asked,
        "paragraphs": describe(rules, names_keys=False),
        "is_solved_first": is_solved_first,
    }
