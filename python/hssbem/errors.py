"""The exceptions: one class for each status, with the library's message."""

from __future__ import annotations

import threading
import warnings
from typing import ClassVar

from . import c

__all__ = [
    "ArgumentError",
    "BadMeshError",
    "CancelledError",
    "CapacityError",
    "CorruptError",
    "Error",
    "InputOutputError",
    "NotFoundError",
    "OutOfMemoryError",
    "ResultWarning",
    "TooNewError",
    "UnconstrainedError",
    "UnsupportedError",
]


class Error(Exception):
    """A call has failed, and has changed nothing. The message names the cause and, where there is one, the cure."""

    status: ClassVar[int]

    @property
    def status_name(self) -> str:
        """The name of the status in C, such as HSSBEM_ERROR_ARGUMENT."""
        return text(c.hssbem_status_name(self.status))


class ArgumentError(Error, ValueError):
    """An argument has the wrong shape, is NaN, or is out of range."""

    status = c.HSSBEM_ERROR_ARGUMENT


class OutOfMemoryError(Error, MemoryError):
    """The work does not fit in memory."""

    status = c.HSSBEM_ERROR_MEMORY


class NotFoundError(Error, FileNotFoundError):
    """There is no such file or folder."""

    status = c.HSSBEM_ERROR_NOT_FOUND


class CorruptError(Error, ValueError):
    """A file is truncated, altered or of another kind."""

    status = c.HSSBEM_ERROR_CORRUPT


class TooNewError(Error):
    """A model was saved by a later release."""

    status = c.HSSBEM_ERROR_TOO_NEW


class BadMeshError(Error, ValueError):
    """A surface does not bound a solid."""

    status = c.HSSBEM_ERROR_BAD_MESH


class UnconstrainedError(Error):
    """A body is free to drift or spin."""

    status = c.HSSBEM_ERROR_UNCONSTRAINED


class CapacityError(Error):
    """The call needs more than was reserved, or than a stated limit."""

    status = c.HSSBEM_ERROR_CAPACITY


class UnsupportedError(Error):
    """The method or the file format does not have the feature."""

    status = c.HSSBEM_ERROR_UNSUPPORTED


class CancelledError(Error):
    """The progress callback asked to stop."""

    status = c.HSSBEM_ERROR_CANCELLED


class InputOutputError(Error, OSError):
    """The system refused a read or a write."""

    status = c.HSSBEM_ERROR_IO


class ResultWarning(UserWarning):
    """A call has succeeded, but its result misses a target or is in doubt."""


_CLASSES = {kind.status: kind for kind in Error.__subclasses__()}

# An exception cannot pass through C. One that a callback raises waits here, under its thread, until the call returns.
pending: dict[int, BaseException] = {}


def text(encoded: bytes) -> str:
    return encoded.decode(errors="replace")


def check(status: int) -> None:
    """Raises what a callback raised during the last call on this thread, or else the error of its status."""
    if (error := pending.pop(threading.get_ident(), None)) is not None:
        raise error
    if status != c.HSSBEM_OK:
        raise _CLASSES[status](text(c.hssbem_error_message()))


def warn(lines: str) -> None:
    """Passes the library's warnings on to the caller of a method."""
    for line in lines.splitlines():
        warnings.warn(line, ResultWarning, stacklevel=3)
