"""Turns arguments into what C reads. One that has the right type and layout is not copied, and none is misread."""

from __future__ import annotations

import ctypes
import enum
import numbers
import operator
import os
import sys
from types import SimpleNamespace
from typing import Any, TypeVar, Union

import numpy as np
from numpy.typing import NDArray

from .errors import ArgumentError

Reals = NDArray[np.float64]
Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Flags = NDArray[np.bool_]
Path = Union[str, bytes, "os.PathLike[Any]"]
Shape = tuple[int, ...]
Value = TypeVar("Value")

REAL = np.dtype(np.float64)
INDEX = np.dtype(np.uint32)
SIZE = np.dtype(np.uintp)
FLAG = np.dtype(np.bool_)


class _Required:
    def __repr__(self) -> str:
        return "<required>"


# This is the default of an argument that must be given, though it follows one that need not be.
REQUIRED: Any = _Required()

_start_of = (ctypes.c_char * 0).from_buffer


def wrong_type(value: object, name: str, expected: str) -> TypeError:
    if value is REQUIRED:
        return TypeError(f"{name} must be given")
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def real(value: Any, name: str) -> float:
    if type(value) is float:
        return value
    if not isinstance(value, numbers.Real) and not (np.ndim(value) == 0 and np.asarray(value).dtype.kind in "fiu"):
        raise wrong_type(value, name, "a real number")
    return float(value)


def size(value: Any, name: str) -> int:
    if isinstance(value, (bool, np.bool_)) or not hasattr(value, "__index__"):
        raise wrong_type(value, name, "an integer")
    number = operator.index(value)
    if not 0 <= number <= sys.maxsize:
        raise ArgumentError(f"{name} is {number}, but must be from 0 to {sys.maxsize}")
    return number


def flag(value: object, name: str) -> bool:
    if not isinstance(value, (int, np.bool_, np.integer)):
        raise wrong_type(value, name, "True or False")
    return bool(value)


def several(value: Any) -> Any:
    """Takes the values of a setting, of which the first number may stand alone."""
    return (value,) if np.isscalar(value) else value


def member(value: object, kind: type[enum.IntEnum], name: str) -> int:
    """Takes a member of an enumeration, or its name in either case."""
    if isinstance(value, kind):
        return value
    if isinstance(value, str) and value.upper() in kind.__members__:
        return kind[value.upper()]
    raise ArgumentError(f"{name} is {value!r}, but must be a {kind.__name__}: {', '.join(kind.__members__)}")


def encode(text: bytes, name: str) -> bytes:
    if b"\0" in text:
        raise ArgumentError(f"{name} holds a null character")
    return text


def path(value: Path) -> bytes:
    return encode(os.fsencode(value), "the path")


def _convert(value: Any, dtype: np.dtype[Any], name: str) -> NDArray[Any]:
    """Returns the same numbers as an aligned array in C's order, or refuses them if the type cannot hold them."""
    if np.ma.is_masked(value):  # type: ignore[no-untyped-call]
        raise ArgumentError(f"{name} has masked entries: fill them or leave them out")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(f"{name} is not an array: {error}") from None
    kind = array.dtype.kind
    # NumPy before 1.24 makes an array of objects out of rows of different lengths.
    if kind == "O" and array.ndim > 0 and any(np.ndim(entry) > 0 for entry in array.flat):
        raise ArgumentError(f"{name} is not an array: its rows differ in length")
    if kind not in "fiubc":
        raise wrong_type(value, name, "an array of numbers")
    if array.size > 0 and kind not in ("fiu" if dtype is REAL else "iu"):
        cure = ": np.flatnonzero gives those of a mask" if kind == "b" and dtype is not REAL else ""
        raise TypeError(f"{name} must hold {'real numbers' if dtype is REAL else 'indices'}, not {array.dtype}{cure}")
    converted = array.astype(dtype, order="C")
    if dtype is not REAL and np.count_nonzero((converted != array) | (array < 0)):
        raise ArgumentError(
            f"{name} must be from 0 to {np.iinfo(dtype).max}, but are from {array.min()} to {array.max()}"
        )
    return converted


def convert(value: Any, dtype: np.dtype[Any], name: str) -> NDArray[Any]:
    if type(value) is np.ndarray:
        if value.dtype is dtype:
            flags = value.flags
            if flags.c_contiguous and flags.aligned:
                return value
        elif dtype is INDEX and value.dtype.kind == "i" and value.size > 0:
            # NumPy's own indices are the usual case. A negative one sets the highest bits too.
            if not int(np.bitwise_or.reduce(value, None)) >> 32:
                return value.astype(dtype, order="C")
    return _convert(value, dtype, name)


def _wrong_shape(array: NDArray[Any], name: str, shape: tuple[object, ...]) -> ArgumentError:
    return ArgumentError(f"{name} has the shape {array.shape}, but must have {shape}".replace("'", ""))


def fixed(value: Any, dtype: np.dtype[Any], shape: Shape, name: str) -> NDArray[Any]:
    """Takes an array of just this shape. An affine map may have its fourth row."""
    array = convert(value, dtype, name)
    if array.shape == shape:
        return array
    if shape == (3, 4) and array.shape == (4, 4):
        if array[3].tolist() != [0, 0, 0, 1]:
            raise ArgumentError(f"the last row of {name} must be 0, 0, 0, 1: is the matrix transposed?")
        return array[:3]
    raise _wrong_shape(array, name, shape)


def items(value: Any, dtype: np.dtype[Any], item: Shape, name: str) -> NDArray[Any]:
    """Takes any number of items, or a single one."""
    array = convert(value, dtype, name)
    shape = array.shape
    if shape and shape[1:] == item:
        return array
    if shape in (item, (0,)):
        return array.reshape((int(shape == item), *item))
    raise _wrong_shape(array, name, ("n", *item))


def matching(value: Any, dtype: np.dtype[Any], count: int, item: Shape, name: str) -> NDArray[Any]:
    """Takes so many items, or a single one that stands for all."""
    array = convert(value, dtype, name)
    shape = (count, *item)
    if array.shape == shape or (count == 0 and array.shape == (0,)):
        return array
    if array.shape != item:
        raise _wrong_shape(array, name, shape)
    repeated = np.empty(shape, dtype)
    repeated[...] = array
    return repeated


def check_output(out: object, dtype: np.dtype[Any], shape: Shape, name: str) -> None:
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        raise TypeError(f"{name} must be a NumPy array of {dtype}")
    if out.shape != shape:
        raise _wrong_shape(out, name, shape)


def output(out: NDArray[Any] | None, dtype: np.dtype[Any], shape: Shape, *inputs: NDArray[Any] | None) -> NDArray[Any]:
    """Returns the array that C is to write: the caller's, or a new one."""
    if out is None:
        return np.empty(shape, dtype)
    check_output(out, dtype, shape, "out")
    if not out.flags.carray:
        raise ArgumentError("out must be writable, aligned, and contiguous in C's order")
    for array in inputs:
        if array is not None and np.may_share_memory(out, array):
            raise ArgumentError("out must not overlap an input")
    return out


def vertex_rows(array: Floats | None, count: int, name: str) -> tuple[int | None, int]:
    """Returns the address and the stride of vectors that C is to write, which may be interleaved with other data."""
    if array is None:
        return None, 0
    check_output(array, np.dtype(np.float32), (count, 3), name)
    stride, step = array.strides
    if not (array.flags.writeable and array.flags.aligned) or step != 4 or (count > 1 and stride < 12):
        raise ArgumentError(f"{name} must be writable and aligned, with whole rows in rising order")
    return array.ctypes.data, stride if count > 1 else 0


def address(array: NDArray[Any] | None) -> object:
    """Returns what ctypes passes as the array's address. The caller keeps the array alive."""
    if array is None:
        return None
    # The buffer protocol is several times faster than NumPy's own way, but takes only writable arrays.
    return _start_of(array) if array.flags.writeable else array.ctypes.data  # type: ignore[arg-type]


def view(start: int | None, dtype: np.dtype[Any], shape: Shape, owner: object, writable: bool = False) -> NDArray[Any]:
    """Shows the library's memory as an array, which keeps the owner alive."""
    if not start or 0 in shape:
        return np.empty(shape, dtype)
    interface = {"version": 3, "data": (start, not writable), "typestr": dtype.str, "shape": shape}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def frozen(value: Value) -> Value:
    """Makes an array, or those in a tuple, read-only."""
    for part in value if isinstance(value, tuple) else (value,):
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return value
