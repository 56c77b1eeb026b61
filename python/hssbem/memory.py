"""Where the library gets its memory."""

from __future__ import annotations

import operator
from typing import Callable, Optional

from . import _callbacks, c, errors

Allocate = Callable[[int], Optional[int]]
Release = Callable[[int, int], None]

# Each block goes back to where it came from, so no allocator is ever dropped.
_allocators: list[tuple[Allocate | None, Release | None, object]] = [(None, None, None)]


def set_allocator(allocate: Allocate | None, release: Release | None) -> None:
    """Sets the source of memory for the whole process, or with None for both, returns to the C library's.

    allocate(size) returns an address, or None if there is no memory, and release(address, size) takes the block back.
    If allocate raises, there is no memory. No other thread may be in the library. See hssbem_set_allocator(3).
    """
    callbacks = None if allocate is None else _allocating(allocate), None if release is None else _releasing(release)
    errors.check(c.hssbem_set_allocator(*callbacks, None))
    _allocators.append((allocate, release, callbacks))


def _allocating(allocate: Allocate) -> object:
    _callbacks.require_callable(allocate, "allocate")

    def call(_context: object, size: int) -> int | None:
        # If a callback raises, ctypes leaves its result undefined.
        try:
            return operator.index(allocate(size) or 0)
        except BaseException:
            return None

    return c.hssbem_allocate_callback(call)


def _releasing(release: Release) -> object:
    _callbacks.require_callable(release, "release")
    return c.hssbem_release_callback(lambda _context, block, size: release(block, size))


def get_allocator() -> tuple[Allocate | None, Release | None]:
    """Returns what set_allocator was last given."""
    return _allocators[-1][:2]
