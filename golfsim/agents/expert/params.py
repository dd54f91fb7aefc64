"""The expert's settings. The catalogue says what each parameter means."""

from golfsim.engine.features.gains import Geometry
from golfsim.engine.simd import Struct, sized
from golfsim.rules.limits import MAX_SLOTS


class ExpertParams(Struct):
    curiosity: float
    tempo: float
    hurry: float
    pair_hope: float
    worth_pairing: float
    spite: float
    take_bias: float
    close_at: float
    chase: float
    threat: float
    impatience: float
    stakes: float
    trust: float
    suspicion: float
    stack: bool

    patience: int  # turns for each card of the grid, after which it grows keener to close
    weighs_every_draw: bool  # and not only the usual uses of a card, which is several times as fast
    minds_cap: bool  # never under a preset, whose moves are frozen and whose cap is far off
    unit: int  # merits are whole numbers of this many to a stroke, which is twice as fast as floats
    spread: float  # strokes between the best card and the worst
    opening_order: list[int] = sized(MAX_SLOTS)
    geometry: Geometry
