"""Loads the C library that lies inside the package."""

from __future__ import annotations

import ctypes
from pathlib import Path
from typing import Any, Callable

PATH = Path(__file__).with_name("native") / "libhssbem.so.0"

try:
    _library = ctypes.CDLL(str(PATH))
except OSError as error:
    raise ImportError(f"hssbem's C library, or a system library that it needs, cannot be loaded: {error}") from error


def bind(name: str, result: Any, *parameters: Any, keeps_gil: bool) -> Callable[..., Any]:
    """Returns a function of the library, with the types of its result and parameters."""
    declare: Any = ctypes.PYFUNCTYPE if keeps_gil else ctypes.CFUNCTYPE
    function: Callable[..., Any] = declare(result, *parameters)((name, _library))
    return function
