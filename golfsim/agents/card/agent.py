"""The agents that play a card: one from a file, `basic` and `casual`."""

from abc import abstractmethod

from golfsim.agents.base import CompiledAgent
from golfsim.agents.card import casual, moves
from golfsim.agents.card.file import check_fit, making_command, shipped_card
from golfsim.agents.card.numbers import Card, Numbers
from golfsim.agents.card.settings import settings_for
from golfsim.engine.policy import Policy
from golfsim.engine.sight import OTHERS, UNCOUNTED
from golfsim.errors import GolfError
from golfsim.rules.model import Rules
from golfsim.rules.understood import ORIGINAL_KEYS, TURN_KEYS, check_understood
from golfsim.rules.wording import title

UNDERSTOOD = ORIGINAL_KEYS | TURN_KEYS | {"closer_scores_zero"}


class PlaysNumbers(CompiledAgent):
    default_holes = 2_000_000

    @abstractmethod
    def numbers(self, rules: Rules, players: int) -> Numbers: ...

    def compile(self, rules: Rules, players: int) -> Policy:
        check_understood(rules, UNDERSTOOD, self.name)
        settings = settings_for(self.numbers(rules, players), rules)
        return Policy(moves.decide, settings, OTHERS | UNCOUNTED, opens_blind=True, cost=4)


class CardPlayer(PlaysNumbers):
    """Plays one card, under the rules that it was made for."""

    name = "the card"

    def __init__(self, card: Card) -> None:
        super().__init__()
        self.card = card

    def numbers(self, rules: Rules, players: int) -> Numbers:
        if rules is not self.card.rules:
            check_fit(self.card, self.name, rules, players)
        return self.card.numbers


class Basic(PlaysNumbers):
    def numbers(self, rules: Rules, players: int) -> Numbers:
        if card := shipped_card(rules, players):
            return (card.shortened() if self.parameters["short"] else card).numbers
        raise GolfError(
            f"basic has cards for the presets, but none for {title(rules)}. Give mine/card.toml in its place, after "
            f"running: {making_command(rules, players)}"
        )


class Casual(PlaysNumbers):
    forget = casual.FORGETS

    def numbers(self, rules: Rules, players: int) -> Numbers:
        return casual.folk_numbers(rules, players)
