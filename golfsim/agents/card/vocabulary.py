"""The words for cards and moves that the full card and the short one share. Nothing here loads Numba."""

from collections.abc import Sequence

from golfsim.agents.card.chart import match_sizes
from golfsim.rules.cards import spoken
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed

_MOST_NAMED = 4  # ranks. More are told by their score


def match_word(rules: Rules) -> str:
    """It serves as a noun and as a verb."""
    return "pair" if match_sizes(rules) == {2} else "match"


def card_scores(rules: Rules) -> list[int]:
    """Each once, lowest first."""
    return sorted({rules.values[rank] for rank in rules.ranks})


def ranks_up_to(most: float, rules: Rules) -> list[str]:
    """Lowest score first."""
    return sorted((rank for rank in rules.ranks if rules.values[rank] <= most), key=rules.values.__getitem__)


def cards_up_to(most: int, rules: Rules, briefly: bool = False) -> str:
    """To follow "is": by name where a few are not named for their scores, as in "2, K or A", or else by score."""
    ranks = ranks_up_to(most, rules)
    if len(ranks) <= _MOST_NAMED and any(rank != str(rules.values[rank]) for rank in ranks):
        names = [spoken(rank) for rank in ranks]
        return ", ".join(names) if briefly else listed(names, "or")
    return f"{most} or less" if all(rank == str(rules.values[rank]) for rank in ranks) else f"worth {most} or less"


def plural(ranks: Sequence[str]) -> str:
    return listed([f"{spoken(rank)}s" for rank in ranks], "or")


def band_names(splits: Sequence[int], least: int | None = None) -> list[str]:
    """Such as "under 10", "10-19" and "20+". `least` is where the first band starts, if it has a start."""
    if not splits:
        return ["any"]
    names = []
    for low, above in zip((least, *splits), splits, strict=False):
        if low is None:
            names.append(f"under {above}")
        else:
            names.append(f"{low}\N{EN DASH}{above - 1}" if low < above - 1 else str(above - 1))
    return [*names, f"{splits[-1]}+"]
