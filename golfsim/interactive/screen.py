"""Drawing the table and the scorecard in plain ASCII, within 80 columns."""

import textwrap
from collections.abc import Sequence

from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.model import Rules

WIDTH = 79
_CELL, _GAP = 4, 4


def wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, WIDTH, subsequent_indent="  ") for line in text.splitlines())


def face(rank: int, rules: Rules, face_up: bool, peeked: bool) -> str:
    if rank == REMOVED:
        return ""
    if face_up:
        return rules.ranks[rank]
    return "##" if not peeked else "(?)" if rank == HIDDEN else f"({rules.ranks[rank]})"


def draw_table(faces: Sequence[Sequence[str]], headings: Sequence[str], rules: Rules) -> str:
    """Grids side by side, as many to a row as fit."""
    cell = max(_CELL, *(len(name) + 2 for name in rules.ranks))
    columns = rules.columns
    border = "  +" + "+".join(["-" * cell] * columns) + "+"
    letters = "   " + " ".join(chr(ord("a") + column).center(cell) for column in range(columns))
    width = (
        min(max(len(border), *map(len, headings)), WIDTH // 2 - _GAP)
        if len(border) < WIDTH // 2 - _GAP
        else len(border)
    )
    blocks = []
    for grid, heading in zip(faces, headings, strict=True):
        lines = [heading[:width], letters, border]
        for row in range(rules.rows):
            cards = "|".join(card.center(cell) for card in grid[row * columns : (row + 1) * columns])
            lines += [f"{row + 1} |{cards}|", border]
        blocks.append([line.ljust(width + _GAP) for line in lines])
    across = max((WIDTH + _GAP) // (width + _GAP), 1)
    rows = [zip(*blocks[start : start + across], strict=True) for start in range(0, len(blocks), across)]
    return "\n\n".join("\n".join("".join(lines).rstrip() for lines in row) for row in rows)


def draw_scorecard(names: Sequence[str], holes: Sequence[Sequence[int]]) -> str:
    """A row for each player, with as many of the latest holes as fit."""
    totals = [sum(strokes) for strokes in zip(*holes, strict=True)]
    label = max(map(len, ["Hole", *names]))
    cell = 2 + max(len(str(n)) for strokes in [*holes, [len(holes)]] for n in strokes)
    last = 2 + max(map(len, ["Total", *map(str, totals)]))
    shown = list(enumerate(holes, start=1))[-max((WIDTH - label - last) // cell, 1) :]
    rows = [("Hole", [number for number, _ in shown], "Total")]
    rows += [(name, [strokes[seat] for _, strokes in shown], str(totals[seat])) for seat, name in enumerate(names)]
    return "\n".join(
        f"{name:<{label}}{''.join(f'{n:>{cell}}' for n in cells)}{total:>{last}}" for name, cells, total in rows
    )
