"""The strategy card of a table, where one ships for its rules."""

import functools

from golfsim.agents.card.file import shipped_card
from golfsim.errors import GolfError
from golfsim.rules.model import Rules
from golfsim.rules.wording import nearest_preset, title
from golfsim.studies.card_page import page_of, stylesheet

__all__ = ["card_address", "card_page", "stylesheet"]


def card_address(rules: Rules, players: int) -> str | None:
    card = shipped_card(rules, players)
    return None if card is None else f"card?preset={nearest_preset(card.rules)}&players={card.players}"


@functools.cache
def card_page(rules: Rules, players: int) -> str:
    """The page allows no inline style, so the card names its stylesheet."""
    rules.counts(players)
    if (card := shipped_card(rules, players)) is None:
        raise GolfError(f"There is no strategy card for {title(rules)}.")
    return page_of(card).html(stylesheet="card.css")
