"""What a move is worth."""

from dataclasses import dataclass

from golfsim.engine.features.margins import Floats

# The results of a hole, as the last axis of an array. The last is the chance of winning the whole game.
MARGIN, STROKES, WIN, PENALISED, GAME = range(5)
RESULTS = GAME + 1
AIMED_AT = {"margin": MARGIN, "strokes": STROKES, "win": WIN, "game": GAME}


@dataclass(frozen=True)
class MoveValue:
    action: int
    results: Floats
    errors: Floats  # the standard error of each
    gap: float  # its shortfall from the best move, in the aim
    gap_se: float
    worlds: int  # played out, or 0 if every case was counted
    samples: int  # independent ones behind the errors, or 0 if nothing was sampled


def by_aim(results: Floats, aim: str) -> Floats:
    """The result that is aimed at, turned so that higher is better."""
    return -results[..., STROKES] if aim == "strokes" else results[..., AIMED_AT[aim]]
