"""Compiling a user's function, with the helpers that it calls, into a loop over the lanes."""

import functools
import inspect
import operator
import re
from dataclasses import dataclass, field
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numba
from numba.core import cgutils
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import is_jitted, overload

from golfsim.agents.compiled.game import FIELDS, Game, groups_of
from golfsim.agents.compiled.recursion import RECURSES, GuardingCompiler
from golfsim.engine.sight import Sight
from golfsim.engine.simd import at, first_lane, lane_bits, lane_of
from golfsim.engine.simd.structs import primitive
from golfsim.engine.state import NONE, SLOT
from golfsim.errors import GolfError
from golfsim.loaded_code import CodeDigest, is_library, names_in
from golfsim.rules.limits import MAX_SLOTS

_INNER = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_KEPT_OPTIONS = ("fastmath", "error_model")  # of a helper that the user has marked, as they change its results
_STYLE_CODES = re.compile(r"\x1b\[[0-9;]*m")


def _index_by_enum(array: Any, index: Any) -> Any:
    """`game.legal[Action.KNOCK]`, which Numba itself allows only from 0.68."""

    def item(array: Any, index: Any) -> Any:
        return array[index.value]

    return item if isinstance(array, numba.types.Array) and isinstance(index, numba.types.IntEnumMember) else None


if numba.version_info.short < (0, 68):
    overload(operator.getitem)(_index_by_enum)


@dataclass(frozen=True)
class _Job:
    """Equal for equal code, so that a file which is run once for each seat is compiled only once."""

    digest: object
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
        return _compiled(_Job(_all_that_numba_freezes(call.func, arguments), call.func, arguments))


def _all_that_numba_freezes(function: Any, arguments: tuple[Any, ...]) -> object:
    digest = CodeDigest()
    digest.add((function, function.__code__.co_filename, arguments))
    digest.add_all_that_is_used()
    return digest.hexdigest() if digest.is_complete else object()  # what cannot be compared is compiled afresh


@functools.lru_cache(maxsize=64)
def _compiled(job: _Job) -> LaneLoop:
    game = Game()
    code = job.function.__code__
    try:
        choose = _Copier(job.function, jit=True).copy(job.function)
        kinds = (game, *map(numba.typeof, job.arguments))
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


def in_plain_python(call: "functools.partial[int]") -> "functools.partial[int]":
    """The same call with no compiled helper in it, so that an error has its line."""
    return functools.partial(_Copier(call.func, jit=False).copy(call.func), **call.keywords)


class _Copier:
    """Copies an agent's function and its helpers, so that each calls the copies. The user's own are left as they are.

    A helper is a function of the same file, or one that the user has marked with `numba.njit`.
    """

    def __init__(self, agent: Any, jit: bool) -> None:
        self._file = agent.__code__.co_filename
        self._jit = jit
        self._copies: dict[Any, Any] = {}
        self._unfinished: set[Any] = set()

    def copy(self, function: Any, **options: Any) -> Any:
        if function in self._unfinished and self._jit:
            setattr(self._copies[function].py_func, RECURSES, True)
        if function in self._copies:
            return self._copies[function]
        names = dict(function.__globals__)
        cells = tuple(CellType() for _ in function.__closure__ or ())
        plain = FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
        plain.__kwdefaults__ = function.__kwdefaults__
        # Numba fails to link a recursive call if the function names a module that is not imported, as a file's is not.
        plain.__module__ = None  # type: ignore[assignment]
        # A checked index cannot reach another game's cards.
        jit = numba.njit(boundscheck=True, pipeline_class=GuardingCompiler, **_INNER, **options)
        self._copies[function] = jit(plain) if self._jit else plain
        self._unfinished.add(function)
        used = names_in(function.__code__)
        names |= {name: self._usable(names[name], used) for name in used if name in names}
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self._usable(original.cell_contents, used)
        self._unfinished.remove(function)
        return self._copies[function]

    def _usable(self, value: Any, used: list[str]) -> Any:
        if inspect.isfunction(value) and value.__code__.co_filename == self._file:
            return self.copy(value)
        if is_jitted(value) and not is_library(value.py_func.__module__):
            return self._unmarked(value)
        if inspect.ismodule(value) and not is_library(value.__name__) and not value.__name__.startswith("golfsim"):
            module = ModuleType(value.__name__)
            for name, member in vars(value).items():
                is_used = name in used and not name.startswith("__")
                setattr(module, name, self._usable(member, [n for n in used if n != name]) if is_used else member)
            return module
        return value

    def _unmarked(self, helper: Any) -> Any:
        """One that was given its signatures is kept, since they may convert what it takes and returns."""
        if not helper._can_compile:
            return helper
        options = {name: value for name, value in helper.targetoptions.items() if name in _KEPT_OPTIONS}
        return self.copy(helper.py_func, locals=helper.locals, **options)
