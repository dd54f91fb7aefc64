"""The simplest kind of agent: `choose` sees one game, with cards by name, and returns a move.

    golfsim compare agents/low_cards.py greedy

It keeps any card that is clearly lower than its worst one, and makes a pair when it can.
"""

from golfsim import Situation


def choose(game: Situation, worth_taking: float = 4) -> str:
    """Keyword arguments become parameters: agents/low_cards.py:worth_taking=3."""
    if game.phase == "draw":
        return "take" if best_slot(game, game.top)[0] >= worth_taking else "stock"
    if game.phase == "place":
        saving, slot = best_slot(game, game.held)
        return "discard" if saving <= 0 and "discard" in game.legal else f"swap {slot}"
    if game.phase == "knock":
        return "knock" if sum(map(game.value, game.me.values())) <= 10 else "pass"
    return game.legal[0]  # to open or flip, any card will do


def best_slot(game: Situation, card: str | None) -> tuple[float, str]:
    """The most that a card could save, and where. An unknown card is None, and worth the unseen mean."""

    def column_strokes(grid: dict[str, str | None], letter: str) -> float:
        cards = [rank for slot, rank in grid.items() if slot[0] == letter]
        cancels = "column" in game.rules.matches and None not in cards and len(set(cards)) == 1
        return 0 if cancels else sum(map(game.value, cards))

    return max(
        (column_strokes(game.me, slot[0]) - column_strokes(game.me | {slot: card}, slot[0]), slot) for slot in game.me
    )
