"""One game as a compiled function sees it: the fields of a `View`, as read-only arrays laid over one lane."""

import functools
import itertools
import operator
from collections import namedtuple
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, models, register_model
from numba.np.arrayobj import populate_array

from golfsim.engine.jit import inline
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import CONTEXT, EVERYTHING, NOISE, OTHERS, UNCOUNTED, Sight
from golfsim.engine.simd import F64, I8, I16, I32, LANES, Mask, Memory, Struct, f64, i16, sized
from golfsim.engine.state import FACE_UP, LOOKED_AT, PLACED, PUBLIC, REMEMBERED, SLOT
from golfsim.engine.view import View
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS
from golfsim.rules.model import Rules

_NUMBERS = ["slots", *(key for key, field in Rules.model_fields.items() if field.annotation in (int, bool))]
RuleNumbers = namedtuple("RuleNumbers", _NUMBERS)  # type: ignore[misc]


class Table(Struct):
    """What is the same in every game."""

    function: int  # the address of the user's, wrapped in a loop over the lanes
    reads: int  # the groups of fields that it reads
    players: int
    slots: int
    ranks: int
    actions: int
    values: list[int] = sized(MAX_RANKS)
    rules: list[int] = sized(len(_NUMBERS))


class Shown(Struct):
    """A copy of a sight, in the terms of a view. Counts are signed, so that users can subtract them."""

    phase: int
    legal: list[Mask] = sized(SLOT + MAX_SLOTS)
    cards: list[list[I8]] = sized(MAX_PLAYERS, MAX_SLOTS)
    face_up: list[list[Mask]] = sized(MAX_PLAYERS, MAX_SLOTS)
    peeked: list[list[Mask]] = sized(MAX_PLAYERS, MAX_SLOTS)
    placed: list[list[Mask]] = sized(MAX_PLAYERS, MAX_SLOTS)
    public: list[list[Mask]] = sized(MAX_PLAYERS, MAX_SLOTS)
    top: I8
    held: I8
    taken: Mask
    unseen: list[I16] = sized(MAX_RANKS)
    stock_size: I16
    reshuffled: list[I16] = sized(MAX_RANKS)
    last_take: list[I8] = sized(MAX_PLAYERS)
    last_discard: list[I8] = sized(MAX_PLAYERS)
    fees: list[I16] = sized(MAX_PLAYERS)
    totals: list[I32] = sized(MAX_PLAYERS)
    holes_left: I16
    closer: I8
    turn: I16
    noise: F64


# The fields of a `Table` that give each array's lengths.
_AXES = {"legal": ["actions"]}
_AXES |= {field: ["ranks"] for field in ("values", "unseen", "reshuffled")}
_AXES |= {field: ["players"] for field in ("last_take", "last_discard", "fees", "totals")}
_AXES |= {field: ["players", "slots"] for field in ("cards", "face_up", "peeked", "placed", "public")}
FIELDS = ("rules", "players", "values", *Shown.__annotations__)


# A function pays only for the groups of fields that it reads. Most groups are parts of a sight.
_MARKS = 2 * max(OTHERS, NOISE, CONTEXT, UNCOUNTED)  # which come with OTHERS
_COUNTS = 2 * _MARKS
_GROUPS = dict.fromkeys(("cards", "face_up"), OTHERS) | {"noise": NOISE}
_GROUPS |= dict.fromkeys(("peeked", "placed", "public"), OTHERS | _MARKS)
_GROUPS |= dict.fromkeys(("unseen", "stock_size"), OTHERS | CONTEXT | _COUNTS)  # or they are from before the draw
_GROUPS |= {"fees": OTHERS | _COUNTS}
_GROUPS |= dict.fromkeys(("reshuffled", "last_take", "last_discard", "totals", "holes_left"), OTHERS | CONTEXT)


def groups_of(fields: Iterable[str]) -> int:
    return functools.reduce(operator.or_, (_GROUPS.get(field, 0) for field in fields), 0)


def parts_for(groups: int) -> int:
    return groups & EVERYTHING | (0 if groups & _COUNTS else UNCOUNTED)


def table_for(rules: Rules, players: int, function: int, reads: int) -> Memory:
    memory = Memory(Table)
    ranks = len(rules.ranks)
    values = [rules.values[rank] for rank in rules.ranks] + [0] * (MAX_RANKS - ranks)
    numbers = [getattr(rules, key) for key in _NUMBERS]
    memory.array[0] = function, reads, players, rules.slots, ranks, SLOT + rules.slots, values, numbers
    return memory


@inline
def show(rules: Rulebook, sight: Sight, reads: int, shown: Shown) -> None:
    shown.phase = sight.phase
    shown.top = sight.top
    shown.held = sight.held
    shown.taken = sight.taken
    shown.closer = sight.closer
    shown.turn = sight.turns[0]
    for action in range(SLOT + rules.slots):
        shown.legal[action] = sight.legal[action]
    for player in range(rules.players if reads & OTHERS else 0):
        known = LOOKED_AT if player else LOOKED_AT | REMEMBERED
        for slot in range(rules.slots):
            status = sight.status[player][slot]
            shown.cards[player][slot] = sight.cards[player][slot]
            shown.face_up[player][slot] = (status & FACE_UP) != 0
            if reads & _MARKS:
                shown.peeked[player][slot] = (status & known) == known
                shown.placed[player][slot] = (status & PLACED) != 0
                shown.public[player][slot] = (status & PUBLIC) != 0
    if reads & _COUNTS:
        shown.stock_size = i16(sight.stock_size)
        for rank in range(rules.ranks):
            shown.unseen[rank] = i16(sight.unseen[rank])
        for player in range(rules.players):
            shown.fees[player] = sight.fees[player]
    if reads & CONTEXT:
        shown.holes_left = sight.holes_left
        for rank in range(rules.ranks):
            shown.reshuffled[rank] = i16(sight.reshuffled[rank])
        for player in range(rules.players):
            shown.last_take[player] = sight.last_take[player]
            shown.last_discard[player] = sight.last_discard[player]
            shown.totals[player] = sight.totals[player]
    if reads & NOISE:
        shown.noise = f64(sight.noise) / 2.0**32


def in_python(view: View, index: int) -> SimpleNamespace:
    """The same game, for running the function without Numba."""
    shared = ("rules", "players", "values", "phase")
    return SimpleNamespace(
        **{name: getattr(view, name) if name in shared else getattr(view, name)[index] for name in FIELDS}
    )


class Game(types.Type):  # type: ignore[misc]
    """Numba's type for the game. Each function gets a new one, which notes the fields that it and its helpers read."""

    _numbers = itertools.count()

    def __init__(self) -> None:
        super().__init__(f"game{next(self._numbers)}")
        self.fields_read: set[str] = set()


@register_model(Game)
class _GameModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, game: Game) -> None:
        super().__init__(manager, game, [("table", types.int64), ("shown", types.int64), ("lane", types.int64)])


def _dtype_of(field: str) -> np.dtype[Any]:
    return (Shown if field in Shown.__annotations__ else Table).dtype[field]


def _type_of(field: str) -> Any:
    item = from_dtype(_dtype_of(field).base)
    if field == "rules":
        return types.NamedUniTuple(item, len(_NUMBERS), RuleNumbers)
    if field in _AXES:
        return types.Array(item, len(_AXES[field]), "A", readonly=True)
    return types.int64 if isinstance(item, types.Integer) else item


@infer_getattr
class _GameTemplate(AttributeTemplate):  # type: ignore[misc]
    key = Game

    def generic_resolve(self, game: Game, field: str) -> Any:
        game.fields_read.add(field)
        return _type_of(field) if field in FIELDS else None


def _pointer(context: Any, builder: Any, game: Any, field: str, item: Any) -> Any:
    table, shown, lane = (builder.extract_value(game, index) for index in range(3))
    layout, address = (Shown, shown) if field in Shown.__annotations__ else (Table, table)
    dtype, offset = layout.dtype.fields[field]  # type: ignore[index, misc]
    if dtype.shape[-1:] == (LANES,):
        address = builder.add(address, builder.mul(lane, lane.type(dtype.base.itemsize)))
    return builder.inttoptr(builder.add(address, lane.type(offset)), context.get_data_type(item).as_pointer())


@lower_getattr_generic(Game)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, _: Game, game: Any, field: str) -> Any:
    dtype = _dtype_of(field)
    kind = _type_of(field)
    if field not in _AXES:
        item = kind if field == "rules" else from_dtype(dtype.base)
        value = context.unpack_value(builder, item, _pointer(context, builder, game, field, item))
        return context.cast(builder, value, item, kind)
    array = context.make_array(kind)(context, builder)
    data = _pointer(context, builder, game, field, kind.dtype)
    shape = [builder.load(_pointer(context, builder, game, axis, types.int64)) for axis in _AXES[field]]
    strides = [context.get_constant(types.intp, stride) for stride in np.empty((), dtype).strides[: kind.ndim]]
    populate_array(array, data, shape, strides, dtype.base.itemsize, meminfo=None)
    return array._getvalue()
