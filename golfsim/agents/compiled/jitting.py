"""Compiling a user's function, with the helpers that it calls, into a loop over the lanes."""

import functools
import inspect
import operator
import pickle
import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

import numba
from numba.core import cgutils
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload

from golfsim.agents.compiled.game import FIELDS, Game, groups_of
from golfsim.engine.sight import Sight
from golfsim.engine.simd import at, first_lane, lane_bits, lane_of
from golfsim.engine.simd.structs import primitive
from golfsim.engine.state import NONE, SLOT
from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_SLOTS

_INNER = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_STYLE_CODES = re.compile(r"\x1b\[[0-9;]*m")


def _index_by_enum(array: Any, index: Any) -> Any:
    """`game.legal[Action.KNOCK]`, which Numba itself allows only from 0.68."""

    def item(array: Any, index: Any) -> Any:
        return array[index.value]

    return item if isinstance(array, numba.types.Array) and isinstance(index, numba.types.IntEnumMember) else None


overload(operator.getitem)(_index_by_enum)


@dataclass(frozen=True)
class _Job:
    """Equal for equal code, so that a file which is run once for each seat is compiled only once."""

    identity: Hashable
    function: Any = field(compare=False)
    arguments: tuple[Any, ...] = field(compare=False)


class LaneLoop(NamedTuple):
    function: Any  # in C, of a `Table`, a `Sight` and a `Shown`. Where the user's raises, it answers NONE
    reads: int  # the groups of fields


def lane_loop(call: "functools.partial[int]") -> LaneLoop:
    """An error reads on from the agent's name."""
    try:
        bound = inspect.signature(call.func).bind(None, **call.keywords)
    except TypeError as error:
        raise GolfError(f"cannot be called with only a game: {error}.") from None
    bound.apply_defaults()
    arguments = tuple(bound.arguments.values())[1:]
    with global_compiler_lock:
        return _compiled(_Job((_identity(call.func, call.func, set()), _frozen(arguments)), call.func, arguments))


@functools.lru_cache(maxsize=64)
def _compiled(job: _Job) -> LaneLoop:
    game, code = Game(), job.function.__code__
    try:
        choose, kinds = _jitted(job.function, {}), (game, *map(numba.typeof, job.arguments))
        choose.compile(kinds)
        returns = choose.overloads[kinds].signature.return_type
        if isinstance(returns, numba.types.Integer | numba.types.IntEnumMember):
            return LaneLoop(_in_a_loop(choose.overloads[kinds], job.arguments), groups_of(game.fields_read))
    except Exception as error:  # Numba has no one class for what it cannot compile
        raise GolfError(f"cannot be compiled by Numba, {_explained(error, code)}") from error
    raise GolfError(
        f"must return an action, which is an integer, on every path. The function in {code.co_filename}, "
        f"line {code.co_firstlineno}, returns {returns}."
    )


def _in_a_loop(choose: CompileResult, arguments: tuple[Any, ...]) -> Any:
    word = numba.types.int64

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = [
            cgutils.make_anonymous_struct(builder, values[:3]),
            *cgutils.unpack_tuple(builder, values[3], len(arguments)),
        ]
        context.add_linking_libs([choose.library])
        status, answer = context.call_internal_no_propagate(builder, choose.fndesc, choose.signature, given)
        action = context.cast(builder, answer, choose.signature.return_type, word)
        return builder.select(status.is_error, action.type(NONE), action)

    @primitive
    def ask(context: Any, table: Any, shown: Any, lane: Any, parameters: Any) -> Any:
        """The function's answer for one lane, or NONE if it raises."""
        return word(word, word, word, parameters), emit

    def answer(table_address: int, sight_address: int, shown_address: int) -> None:
        sight = at(Sight, sight_address, 0)
        bits = lane_bits(sight.asked)
        while bits:
            action = ask(table_address, shown_address, first_lane(bits), arguments)
            lane_of(sight, first_lane(bits)).action = action if 0 <= action < SLOT + MAX_SLOTS else NONE
            bits &= bits - 1

    return numba.cfunc("void(int64, int64, int64)")(answer)


def _explained(error: Exception, code: CodeType) -> str:
    """The innermost line of the user's file that Numba names, and the first line of its reason."""
    text = _STYLE_CODES.sub("", str(error))
    line = re.search(rf'{re.escape(code.co_filename.rpartition("/")[2])}(?:", line | \(|:)([0-9]+)', text)
    reason = next((part for part in text.splitlines() if part.strip() and not part.startswith("Failed in")), text)
    if re.search("Unknown attribute .* of type game", reason):
        reason = f"{reason.partition(' of type')[0]}. A game has: {', '.join(FIELDS)}"
    return f"in {code.co_filename}, line {line[1] if line else code.co_firstlineno}: {reason.strip()}"


def _is_helper(value: object, of: Any) -> bool:
    return inspect.isfunction(value) and value.__code__.co_filename == of.__code__.co_filename


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)


def _globals_of(function: Any) -> dict[str, Any]:
    return {name: function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__}


def _jitted(function: Any, done: dict[Callable[..., Any], Any]) -> Any:
    """A copy that Numba will compile, as it will each plain function of the same file that it calls."""
    if function not in done:
        names, cells = dict(function.__globals__), tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        # A checked index cannot reach another game's cards.
        done[function] = numba.njit(boundscheck=True, **_INNER)(copy)

        def usable(value: Any) -> Any:
            return _jitted(value, done) if _is_helper(value, function) else value

        names |= {name: usable(value) for name, value in _globals_of(function).items()}
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = usable(original.cell_contents)
    return done[function]


def _identity(value: Any, within: Any, met: set[Any]) -> Hashable:
    """All that Numba would freeze into the code."""
    if not _is_helper(value, within):
        return _frozen(value)
    if value in met:
        return str(value.__qualname__)
    met.add(value)
    used = [*_globals_of(value).values(), *(cell.cell_contents for cell in value.__closure__ or ())]
    used += [value.__defaults__, value.__kwdefaults__]
    return value.__code__, *(_identity(part, within, met) for part in used)


def _frozen(value: Any) -> Hashable:
    if inspect.ismodule(value) or callable(value):
        return value if isinstance(value, Hashable) else object()
    try:
        return pickle.dumps(value)
    except Exception:  # pickling runs users' code. What cannot be compared is compiled afresh
        return object()
