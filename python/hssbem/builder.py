"""A builder's callbacks: its progress, and the threads that it is lent."""

from __future__ import annotations

import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from ctypes import byref, c_void_p
from typing import Any, Callable, Union

import numpy as np

from . import _api, _arrays, _callbacks, c, errors

Progress = Union[Callable[[float], object], bool]

# A build that ends sooner shows no progress.
QUIET_SECONDS = 0.5


class _Meter:
    """Shows a build's progress on one line of the standard error."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown: int | None = None

    def __call__(self, fraction: float) -> None:
        if sys.stderr is None or time.monotonic() - self._start < QUIET_SECONDS:
            return
        # A log keeps every figure, so it gets fewer than a terminal does.
        percent = int(100 * fraction) if sys.stderr.isatty() else 10 * int(10 * fraction)
        if percent != self._shown:
            self._shown = percent
            print(f"\rhssbem: building, {percent}%", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._shown is not None:
            print(file=sys.stderr)


def _run_tasks(pool: ThreadPoolExecutor, count: int, task: Any, job: int) -> None:
    """Runs every task before it returns, as C relies on, even if the pool is shut down meanwhile."""
    futures = {}
    for index in range(count):
        try:
            futures[index] = pool.submit(task, job, index)
        except RuntimeError:
            task(job, index)
    for index, future in futures.items():
        try:
            future.result()
        except CancelledError:
            task(job, index)


class Builder(_api.BuilderCalls):
    """Gathers what a model is made from: Builder(mesh, young=5000, poisson=0.45). See hssbem_builder_create(3)."""

    __slots__ = ("_callback", "_parallel", "_progress")
    _progress: Progress
    _parallel: ThreadPoolExecutor | None

    def _own(self, address: int | None) -> None:
        super()._own(address)
        self._progress = True
        self._parallel = None

    def set_progress(self, progress: Progress) -> None:
        """Sets how a build reports: True, the default, on the standard error, and False not at all.

        A function gets the fraction done, and cancels the build if it returns True or raises.
        """
        if not isinstance(progress, bool):
            _callbacks.require_callable(progress, "progress")
        self._progress = progress

    def get_progress(self) -> Progress:
        """Returns what set_progress was given."""
        return self._progress

    def set_parallel(self, parallel: ThreadPoolExecutor | None) -> None:
        """Lends a build the threads of a pool, other than the one that it runs in. By default it starts its own."""
        callback = None
        if parallel is not None:
            if not isinstance(parallel, ThreadPoolExecutor):
                raise _arrays.wrong_type(parallel, "parallel", "a ThreadPoolExecutor")
            pool = parallel
            callback = c.hssbem_parallel_callback(
                lambda _context, count, task, job: _run_tasks(pool, count, c.hssbem_task(task), job)
            )
        errors.check(c.hssbem_builder_set_parallel(self._handle, callback, None))
        self._callback = callback
        self._parallel = parallel

    def get_parallel(self) -> ThreadPoolExecutor | None:
        """Returns what set_parallel was given."""
        return self._parallel

    progress = property(get_progress, set_progress, doc=set_progress.__doc__)
    parallel = property(get_parallel, set_parallel, doc=set_parallel.__doc__)

    def _build(self) -> int | None:
        meter = _Meter()
        progress = self._progress

        def report(fraction: float) -> bool:
            if progress is True:
                meter(fraction)
            answer = progress(fraction) if callable(progress) else None
            return answer is True or answer is np.True_

        # Even a silent build needs the callback, since Python hears of Ctrl-C only while it runs.
        callback = _callbacks.guarded(c.hssbem_progress_callback, report, failure=True)
        handle, model = self._handle, c_void_p()
        errors.check(c.hssbem_builder_set_progress(handle, callback, None))
        try:
            with _callbacks.interruptible():
                errors.check(c.hssbem_model_build(handle, byref(model)))
        except BaseException:
            c.hssbem_model_destroy(model)
            raise
        finally:
            c.hssbem_builder_set_progress(handle, None, None)
            meter.close()
        return model.value
