"""Structs of vectors: declared as classes, held by NumPy, and reached in kernels by attribute.

Reading `table.top` in a kernel loads a vector, and assigning to it stores one. A nested struct or
a list is a reference to the same memory. Indices are not checked.
"""

import functools
import hashlib
import inspect
import operator
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar, cast, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
)

from golfsim.engine.simd.processor import instruction_set
from golfsim.engine.simd.vectors import LANES, Vector, fenced

Byte = Annotated[int, np.dtype(np.int8)]
Int16 = Annotated[int, np.dtype(np.int16)]
Int32 = Annotated[int, np.dtype(np.int32)]
Single = Annotated[float, np.dtype(np.float32)]

_CACHE_LINE = 64
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def sized(*shape: int) -> Any:
    """The lengths of a struct's list field, outermost first."""
    if shape[-1] == LANES:
        raise ValueError("A list as long as a vector would be taken for one.")
    return shape


class _Layout(type):
    dtype: np.dtype[Any]


class Struct(metaclass=_Layout):
    """Lays out the annotated fields of a subclass, inherited ones first, as a NumPy dtype with aligned vectors."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        formats, offsets, end, widest = [], [], 0, 1
        hints = {name: hint for base in cls.__mro__[-3::-1] for name, hint in inspect.get_annotations(base).items()}
        for name, hint in hints.items():
            while getattr(hint, "__origin__", None) is list:
                (hint,) = get_args(hint)
            item = _dtype_of(hint)
            alignment = min(_CACHE_LINE, item.itemsize & -item.itemsize)
            formats.append(np.dtype((item.base, getattr(cls, name, ()) + item.shape)))
            offsets.append(end + -end % alignment)
            end, widest = offsets[-1] + formats[-1].itemsize, max(widest, alignment)
        names, size = list(hints), end + -end % widest
        cls.dtype = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _dtype_of(hint: Any) -> np.dtype[Any]:
    if get_origin(hint) is Annotated:
        return cast(np.dtype[Any], get_args(hint)[1])
    return hint.dtype if isinstance(hint, _Layout) else np.dtype(np.float64 if hint is float else np.int64)


class Memory:
    """Zeroed structs in a row. Python uses `array`, and a kernel is given `address`."""

    def __init__(self, layout: type[Struct], count: int = 1) -> None:
        size = count * layout.dtype.itemsize
        room = np.zeros(size + _CACHE_LINE, np.uint8)
        start = room.ctypes.data
        skipped = -start % _CACHE_LINE
        self.layout = layout
        self.address: int = start + skipped
        self.bytes = room[skipped : skipped + size]
        self.array: Any = np.ndarray(count, layout.dtype, self.bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Memory, (self.layout, len(self.array)), {"bytes": self.bytes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.bytes[:] = state["bytes"]


class Reference(types.Type):  # type: ignore[misc]
    """Numba's type for a struct or a list in memory. With `one_lane`, its vectors read as scalars."""

    def __init__(self, dtype: np.dtype[Any], one_lane: bool = False) -> None:
        self.dtype, self.one_lane = dtype, one_lane
        super().__init__(f"{'lane_of_' * one_lane}{_label(dtype)}")

    def part(self, field: str | None = None) -> tuple[np.dtype[Any], Any]:
        """The dtype of a field, or of an item of this list, and the Numba type that it reads as."""
        dtype = self.dtype[field] if field else np.dtype((self.dtype.base, self.dtype.shape[1:]))
        if dtype.shape == (LANES,) and not self.one_lane:
            return dtype, Vector(dtype.base.type)
        if dtype.shape in ((), (LANES,)) and dtype.base.names is None:
            return dtype, types.float64 if dtype.base.kind == "f" else types.int64
        return dtype, Reference(dtype, self.one_lane)


@functools.cache
def _label(dtype: np.dtype[Any]) -> str:
    """By layout alone, so that a kernel is compiled once wherever its struct is held."""
    return f"{'_'.join(dtype.names or ())[:30]}_{hashlib.sha256(str(dtype).encode()).hexdigest()[:12]}"


@register_model(Reference)
class _ReferenceModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, [("pointer", types.voidptr), ("lane", types.int64)])


class _LayoutType(types.Dummy):  # type: ignore[misc]
    def __init__(self, layout: _Layout) -> None:
        self.reference = Reference(layout.dtype)
        super().__init__(f"layout_{self.reference.name}")


register_model(_LayoutType)(models.OpaqueModel)
typeof_impl.register(_Layout)(lambda layout, _: _LayoutType(layout))


def pointer_of(builder: Any, reference: Any, target: Any, offset: Any = None) -> Any:
    pointer = builder.extract_value(reference, 0)
    if offset is not None:
        pointer = builder.gep(pointer, [offset], inbounds=True)
    return builder.bitcast(pointer, target.as_pointer())


def _reference(builder: Any, pointer: Any) -> Any:
    return builder.insert_value(ir.LiteralStructType([_BYTE.as_pointer(), _WORD])(None), pointer, 0)


def _access(context: Any, builder: Any, base: Any, offset: Any, part: Any, value: Any = None) -> Any:
    """Loads the part at `offset` bytes, or stores `value` there."""
    dtype, reads_as = part
    if isinstance(reads_as, Reference):
        return builder.insert_value(base, pointer_of(builder, base, _BYTE, offset), 0)
    stored_as = reads_as
    if not isinstance(reads_as, Vector):
        stored_as = types.int8 if dtype.base.kind == "b" else from_dtype(dtype.base)
        if dtype.shape:
            offset = builder.add(offset, builder.mul(builder.extract_value(base, 1), _WORD(dtype.base.itemsize)))
    pointer = pointer_of(builder, base, context.get_value_type(stored_as), offset)
    alignment = min(_CACHE_LINE, dtype.itemsize) if isinstance(reads_as, Vector) else dtype.base.itemsize
    if value is None:
        return context.cast(builder, builder.load(pointer, align=alignment), stored_as, reads_as)
    if isinstance(reads_as, Vector) and instruction_set() == "avx512":
        value = fenced(builder, value, dtype.itemsize)  # or it may become a masked store, which the next load waits for
    builder.store(context.cast(builder, value, reads_as, stored_as), pointer, align=alignment)
    return context.get_dummy_value()


@infer_getattr
class _FieldTemplate(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, struct: Any, field: str) -> Any:
        return struct.part(field)[1] if field in (struct.dtype.names or ()) else None


@lower_getattr_generic(Reference)
def _get_field(context: Any, builder: Any, struct: Any, base: Any, field: str) -> Any:
    return _access(context, builder, base, _WORD(struct.dtype.fields[field][1]), struct.part(field))


@lower_setattr_generic(Reference)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, field: str) -> Any:
    struct = signature.args[0]
    return _access(context, builder, values[0], _WORD(struct.dtype.fields[field][1]), struct.part(field), values[1])


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _ItemTemplate(AbstractTemplate):  # type: ignore[misc]
    def generic(self, operands: Any, keywords: Any) -> Any:
        items, index, *value = operands
        if not (
            isinstance(items, Reference)
            and items.dtype.shape
            and isinstance(index, types.Integer | types.IntEnumMember)
        ):
            return None
        item = items.part()[1]
        return types.none(items, types.int64, item) if value else item(items, types.int64)


@lower_builtin(operator.getitem, Reference, types.Integer)
@lower_builtin(operator.setitem, Reference, types.Integer, types.Any)
def _access_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    part = signature.args[0].part()
    return _access(context, builder, values[0], builder.mul(values[1], _WORD(part[0].itemsize)), part, *values[2:])


def _at(context: Any, layout: Any, address: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        offset = builder.mul(values[2], _WORD(layout.reference.dtype.itemsize))
        return _reference(builder, builder.inttoptr(builder.add(values[1], offset), _BYTE.as_pointer()))

    return layout.reference(layout, types.int64, types.int64), emit


def _local(context: Any, layout: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(_BYTE, layout.reference.dtype.itemsize))
        room.align = _CACHE_LINE
        return _reference(builder, builder.bitcast(room, _BYTE.as_pointer()))

    return layout.reference(layout), emit


def _overlay(context: Any, layout: Any, room: Any) -> Any:
    fits = layout.reference.dtype.itemsize <= room.dtype.itemsize
    return (layout.reference(layout, room), lambda _, builder, __, values: values[1]) if fits else None


def _lane_of(context: Any, struct: Any, lane: Any) -> Any:
    one_lane = Reference(struct.dtype, one_lane=True)
    return one_lane(struct, types.int64), lambda _, builder, __, values: builder.insert_value(*values, 1)


S = TypeVar("S")

at: Callable[[type[S], int, int], S] = primitive(_at)
"""`at(Layout, address, index)` is one struct of a `Memory`."""
local: Callable[[type[S]], S] = primitive(_local)
"""`local(Layout)` is an uninitialised struct on the stack, which lasts until the kernel returns."""
overlay: Callable[[type[S], Any], S] = primitive(_overlay)
"""`overlay(Layout, room)` is a struct laid over a list's memory. It does not compile unless it fits."""
lane_of: Callable[[S, int], S] = primitive(_lane_of)
"""`lane_of(struct, lane)` is the same struct with each vector narrowed to that lane's scalar."""
