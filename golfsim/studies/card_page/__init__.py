"""The printed page, made from the same numbers that the agent plays."""

import math
from dataclasses import dataclass

from golfsim.agents.card.numbers import Card, Wins
from golfsim.agents.card.short_wording import short_text
from golfsim.agents.card.wording import Step, steps
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.wording import changes_as_toml, listed, nearest_preset, title
from golfsim.studies.card_page.examples import Example, worked_examples
from golfsim.studies.wording import TEMPLATES

_MOST_CHANGES_NAMED = 3
_ERRORS_IN_INTERVAL = 1.96
_OPPONENTS = {"casual": "folk advice (casual)", "learned": "our strongest player (learned)"}


@dataclass(frozen=True)
class Page:
    title: str
    worth: str
    steps: list[Step]
    examples: list[Example]
    short: str
    short_worth: str
    small_print: str

    def html(self, stylesheet: str | None = None) -> str:
        """One page, which needs no other file unless the address of a stylesheet is given."""
        return TEMPLATES.get_template("card_page.html").render(page=self, stylesheet=stylesheet)


def page_of(card: Card, game: str | None = None) -> Page:
    """`game` is what the title calls the rules."""
    return Page(
        f"Basic strategy: {game or _game(card)}, {table_sizes(card)}",
        _worth(card, short=False),
        steps(card.chart, card.rules, card.players),
        worked_examples(card),
        short_text(card.short, card.rules) if card.short else "",
        _worth(card, short=True),
        _small_print(card),
    )


def stylesheet() -> str:
    return TEMPLATES.get_template("card_page.css").render()


def _game(card: Card) -> str:
    is_long = len(changes_as_toml(card.rules)) > _MOST_CHANGES_NAMED
    return f"{nearest_preset(card.rules)} with house rules" if is_long else title(card.rules)


def table_sizes(card: Card) -> str:
    """Two players play another game than more do, and need a card of their own."""
    return "2 players" if card.players == MIN_PLAYERS else f"{MIN_PLAYERS + 1} to {MAX_PLAYERS} players"


def _worth(card: Card, short: bool) -> str:
    measured = [wins for wins in card.wins if wins.short == short]
    if not measured:
        return ""
    rules = card.rules
    first, *others = (f"against {_OPPONENTS.get(wins.against, wins.against)}" for wins in measured)
    games = f"games to {rules.target}" if rules.target else f"{rules.game_holes}-hole games"
    shares = [f"{measured[0].win:.0%} of {games} {first}"]
    shares += [f"{wins.win:.0%} {against}" for wins, against in zip(measured[1:], others, strict=True)]
    if card.players == MIN_PLAYERS:
        return f"It wins {listed(shares)}."
    return f"At a table of {card.players}, where a fair share is {1 / card.players:.0%}, it wins {listed(shares)}."


def _small_print(card: Card) -> str:
    sentences = []
    if cost := card.cost:
        margin = f"{abs(cost.margin):.2f} ± {_ERRORS_IN_INTERVAL * cost.margin_se:.2f} strokes a hole"
        outcome = f"the full card {'loses' if cost.margin < 0 else 'gains'} {margin}"
        sentences.append(f"Against {cost.against}, {outcome} ({cost.holes:,} holes, seed {cost.seed}).")
    if card.wins:
        sentences.append(_precision(card.wins))
    return " ".join(sentences)


def _precision(measured: tuple[Wins, ...]) -> str:
    widest = max(_ERRORS_IN_INTERVAL * wins.win_se for wins in measured)
    games = f"Each share is of {min(wins.games for wins in measured):,} games or more"
    return f"{games}, and within ±{100 * widest:.1f} points." if math.isfinite(widest) else f"{games}."
