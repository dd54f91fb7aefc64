"""A recorded hole, drawn turn by turn."""

import itertools
from collections.abc import Sequence

from golfsim.games.hole import Hole
from golfsim.records.replay import Replayed
from golfsim.rules.deal import Deal
from golfsim.rules.wording import title

_PAGE_WIDTH, _CELL = 80, 5
_TELLINGS = {
    "open": "opens {}",
    "peek": "pays to peek at {}",
    "stock": "draws {}",
    "take": "takes the {top}",
    "swap": "swaps it into {}",
    "discard": "discards it",
    "flip": "flips {}",
    "knock": "knocks",
}


def draw_grids(grids: Sequence[str], headings: Sequence[str]) -> list[str]:
    """Grids side by side, as many to a row as fit the page."""
    blocks = [
        [f"  {heading}", *("".join(card.center(_CELL) for card in row.split()) for row in grid.split("/"))]
        for grid, heading in zip(grids, headings, strict=True)
    ]
    width = max(len(line) for block in blocks for line in block) + 3
    across = max((_PAGE_WIDTH - 2) // width, 1)
    return [
        ("  " + "".join(line.ljust(width) for line in lines)).rstrip()
        for start in range(0, len(blocks), across)
        for lines in zip(*blocks[start : start + across], strict=True)
    ]


def narrate(replayed: Replayed) -> list[str]:
    record = replayed.record
    hole = Hole(record.rules, deal=Deal(record.grids, record.discard), starter=record.starter, seed=0)
    seats = [f"Seat {seat}" for seat in range(hole.players)]
    lines = [f"Line {record.line}: {title(record.rules)}"]
    lines += [f"{seat} is {agent}." for seat, agent in zip(seats, record.agents or (), strict=False)]
    lines += ["(5) is face down and known to its owner, and [5] is known to nobody.", ""]
    lines += [f"The deal. The pile shows {hole.top}.", *draw_grids(hole.grids, seats)]
    turns = [itertools.count(1) for _ in seats]
    for (seat, opening), steps in itertools.groupby(replayed.steps, key=lambda step: (step[0], step[1] == "open")):
        told = []
        closer = hole.closer
        for _, _, move in steps:
            verb, *named = move.split()
            if verb != "pass":
                told.append(_TELLINGS[verb].format(*named, top=hole.top))
            hole.play(move)
        if hole.closer != closer and "knocks" not in told:
            told.append("goes out")
        heading = "Opening" if opening else f"Turn {next(turns[seat])}"
        lines += ["", f"{heading}: seat {seat} {', '.join(told)}. The pile shows {hole.top}."]
        lines += draw_grids(hole.grids, seats)
    unclosed = "Nobody closed, so the hole was capped" if replayed.capped else "Nobody closed before the stock ran out"
    ending = unclosed if hole.closer is None else f"Seat {hole.closer} closed"
    scores = ", ".join(f"seat {seat} takes {strokes}" for seat, strokes in enumerate(record.strokes))
    return [*lines, "", f"{ending}{', and was penalised' * hole.penalised}: {scores}."]
