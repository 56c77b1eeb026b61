"""Lets C call Python. An exception, Ctrl-C included, ends the C call and is raised when that has returned."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Callable

from . import errors
from ._arrays import wrong_type


def keep(error: BaseException) -> None:
    errors.pending.setdefault(threading.get_ident(), error)


def require_callable(function: object, name: str) -> None:
    if not callable(function):
        raise wrong_type(function, name, "callable")


def guarded(prototype: Any, function: Callable[..., object], failure: object) -> Any:
    """Makes a C callback of a function that takes all of its arguments but the context."""

    def call(_context: object, *arguments: object) -> object:
        if threading.get_ident() not in errors.pending:
            try:
                return function(*arguments)
            except BaseException as error:
                keep(error)
        return failure

    return prototype(call)


@contextmanager
def interruptible() -> Iterator[None]:
    """Surrounds a call that has callbacks. Ctrl-C would strike as one of them begins, where nothing can catch it."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    original = handler

    def interrupt(number: int, frame: FrameType | None) -> None:
        try:
            original(number, frame)
        except BaseException as error:
            keep(error)

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, original)
        errors.check(0)
