"""Progress, exceptions in callbacks, Ctrl-C and threads."""

from __future__ import annotations

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable

import numpy as np
import pytest
from cube import YOUNG, cube_builder, press, run_python

import hssbem
from hssbem import ArgumentError, Body, Model, Scene, Tool


def fail(*_arguments: object) -> Any:
    raise KeyError("mine")


def test_a_build_reports_rising_progress() -> None:
    fractions: list[float] = []
    Model.build(cube_builder(2, progress=fractions.append))
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] < fractions[-1] == 1


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_long_build_shows_its_progress(
    is_shown: bool, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setattr("hssbem.builder.QUIET_SECONDS", 0)
    Model.build(cube_builder(2, progress=is_shown))
    assert capsys.readouterr().err.rpartition("\r")[2] == "hssbem: building, 100%\n" * is_shown


@pytest.mark.parametrize("answer", [True, np.True_])
def test_progress_can_cancel_a_build(answer: object) -> None:
    with pytest.raises(hssbem.CancelledError):
        Model.build(cube_builder(2, progress=lambda _fraction: answer))


def test_what_a_callback_raises_comes_out_of_the_call_once(scene: Scene, body: Body) -> None:
    calls: list[Callable[[], object]] = [
        lambda: Model.build(cube_builder(2, progress=fail)),
        lambda: hssbem.Hss(np.eye(3), 1, True, fail, 0.1),
        lambda: hssbem.Krylov.create_cg(3).solve(fail, np.ones(3)),
        lambda: hssbem.Krylov.create_cg(3, preconditioner=fail).solve(lambda x: x, np.ones(3)),
        lambda: press(scene, Tool.create_implicit(fail)),
    ]
    handler = signal.getsignal(signal.SIGINT)
    for call in calls:
        with pytest.raises(KeyError, match="mine"):
            call()
        assert body.young == YOUNG
        assert signal.getsignal(signal.SIGINT) is handler


def test_a_wrong_answer_of_a_callback_is_refused() -> None:
    with pytest.raises(ArgumentError, match="the product has the shape"):
        hssbem.Krylov.create_cg(3).solve(lambda x: x[:2], np.ones(3))


INTERRUPTED = """
import os, signal, threading
from cube import *
import hssbem

signal.signal(signal.SIGINT, signal.default_int_handler)
begun, fractions = threading.Event(), []
threading.Thread(target=lambda: begun.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
try:
    hssbem.Model.build(cube_builder(10, progress=lambda done: fractions.append(done) or begun.set()))
except KeyboardInterrupt:
    print(fractions[-1] < 1, hssbem.Model.build(cube_builder(2)).node_count)
"""


def test_ctrl_c_stops_a_build() -> None:
    ended = run_python(INTERRUPTED)
    assert (ended.stderr, ended.stdout) == ("", "True 26\n")


def test_a_build_uses_the_pool_that_it_is_lent() -> None:
    started: list[bool] = []
    with ThreadPoolExecutor(2, initializer=lambda: started.append(True)) as pool:
        lent = Model.build(cube_builder(2, parallel=pool))
    assert started
    assert lent.save_to_memory() == Model.build(cube_builder(2, parallel=pool)).save_to_memory()


@pytest.mark.parametrize("name", ["solve", "step", "build"])
def test_other_threads_run_during_a_long_call(name: str, scene: Scene, body: Body) -> None:
    builder, gate, ran = cube_builder(2), threading.Lock(), list[bool]()
    calls: dict[str, Callable[[], object]] = {
        "solve": body.solve,
        "step": lambda: scene.step(0.01),
        "build": lambda: Model.build(builder),
    }
    gate.acquire()
    thread = threading.Thread(target=lambda: ran.append(gate.acquire()))
    # With so long an interval, Python never takes the GIL from this thread: only the call can give it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        gate.release()
        for _ in range(100 if name == "build" else 100_000):
            calls[name]()
            if ran:
                break
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()
