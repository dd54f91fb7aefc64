"""The printed page, made from the same numbers that the agent plays."""

from dataclasses import dataclass

from golfsim.agents.card.numbers import Card
from golfsim.agents.card.wording import Step, steps
from golfsim.rules.wording import changes_as_toml, nearest_preset, title
from golfsim.studies.card_page.examples import MOST_EXAMPLE_WORDS, Example, worked_examples
from golfsim.studies.wording import TEMPLATES

MOST_WORDS = 250
_MOST_COST_WORDS = 10
_MOST_CHANGES_NAMED = 3


@dataclass(frozen=True)
class Page:
    title: str
    steps: list[Step]
    examples: list[Example]
    cost: str

    def html(self, stylesheet: str | None = None) -> str:
        """One page, which needs no other file unless the address of a stylesheet is given."""
        return TEMPLATES.get_template("card_page.html").render(page=self, stylesheet=stylesheet)


def page_of(card: Card) -> Page:
    return Page(title_of(card), steps(card.numbers, card.rules), worked_examples(card), cost_words(card))


def stylesheet() -> str:
    return TEMPLATES.get_template("card_page.css").render()


def title_of(card: Card) -> str:
    is_long = len(changes_as_toml(card.rules)) > _MOST_CHANGES_NAMED
    game = f"{nearest_preset(card.rules)} with house rules" if is_long else title(card.rules)
    return f"Basic strategy: {game}, {card.players} players"


def cost_words(card: Card) -> str:
    if card.cost is None:
        return ""
    margin, against = card.cost.margin, card.cost.against
    outcome = f"{'loses' if margin < 0 else 'gains'} about {abs(margin):.1f} strokes a hole"
    return f"Against {against}, this card {outcome if round(margin, 1) else 'comes out about level'}."


def is_too_long(card: Card) -> bool:
    parts = [title_of(card)]
    for step in steps(card.numbers, card.rules):
        parts += [step.heading, *step.sentences, *(cell for row in step.table for cell in row)]
    return len(" ".join(parts).split()) + MOST_EXAMPLE_WORDS + _MOST_COST_WORDS > MOST_WORDS
