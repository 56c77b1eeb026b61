"""measure.py SOURCE FRAMES_LIBRARY writes docs/benchmarks/python.md: frames through Python and C, and threads."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Callable

import numpy as np
from numpy.typing import NDArray

import hssbem

Array = NDArray[Any]

FRAME_COUNT = 400
STEP_COUNT = 1000
SCENE_COUNT = 8
ROUNDS = 7


def build(mesh: hssbem.Mesh, anchors: Array | None = None) -> hssbem.Model:
    x = mesh.positions[:, 0]
    builder = hssbem.Builder(mesh, young=5000, poisson=0.45)
    builder.fix(np.flatnonzero(x <= np.quantile(x, 0.12)) if anchors is None else anchors)
    return hssbem.Model.build(builder)


def open_organs(shared: Path) -> dict[str, hssbem.Model]:
    if not (shared / "cases").is_dir():
        return {"a crescent": build(hssbem.Mesh.create_crescent([0.11, 0.05, 0.06], 6, 2336))}
    anchors = np.loadtxt(shared / "cases/liver/fixed.txt", dtype=int)
    return {
        "liver": build(hssbem.Mesh.read(shared / "cases/liver/mesh.off"), anchors),
        "liver-ct": build(hssbem.Mesh.read(shared / "organs/sksurgery_liver.ply").scale(0.001)),
    }


def free_end(model: hssbem.Model) -> Array:
    places = model.node_positions
    return np.asarray(places[np.linalg.norm(places - places[model.anchors[0]], axis=1).argmax()])


def gliding_patches(model: hssbem.Model) -> tuple[Array, Array]:
    """Returns the nodes and the pushes of each frame, in which a tenth of the nodes circle the organ's free end."""
    angles = np.arange(FRAME_COUNT) / 30
    circle = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    distances = np.linalg.norm(model.node_positions - (free_end(model) + 0.05 * circle)[:, None], axis=2)
    patches = np.ascontiguousarray(distances.argsort(axis=1)[:, : model.node_count // 10])
    return patches, np.repeat(0.002 * np.add(circle, [0, 0, 1])[:, None], patches.shape[1], axis=1)


def frames_in_c(run_frames: Any, body: hssbem.Body, patches: Array, pushes: Array) -> tuple[float, Array]:
    nodes, answer, seconds = patches.astype(np.uint32), body.displacements, np.empty(len(patches))
    arrays = (ctypes.c_void_p(array.ctypes.data) for array in (nodes, pushes, answer, seconds))
    if run_frames(body._handle, *map(ctypes.c_size_t, patches.shape), *arrays):
        sys.exit("a frame failed in C")
    return float(np.median(seconds)), answer


def frames_in_python(body: hssbem.Body, patches: Array, pushes: Array, out: Array | None) -> tuple[float, Array]:
    seconds = []
    for nodes, xyz in zip(patches, pushes):
        start = time.perf_counter()
        body.clear()
        body.set_displacements(nodes, xyz)
        body.solve()
        answer = body.get_displacements(out=out)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), answer


def time_frames(run_frames: Any, model: hssbem.Model) -> Array:
    """Returns the seconds of a frame in C, in Python with C's types, and in Python with NumPy's defaults."""
    patches, pushes = gliding_patches(model)
    body = hssbem.Body(model, large_rotation=False)
    ways: list[Callable[[], tuple[float, Array]]] = [
        partial(frames_in_c, run_frames, body, patches, pushes),
        partial(frames_in_python, body, patches.astype(np.uint32), pushes, body.displacements),
        partial(frames_in_python, body, patches, pushes, None),
    ]
    seconds, answers = [], []
    for way in ways * ROUNDS:
        body.restart()
        median, answer = way()
        seconds.append(median)
        answers.append(answer.copy())
    if any((answer != answers[0]).any() for answer in answers):
        sys.exit("Python and C gave different answers")
    return np.asarray(np.median(np.reshape(seconds, (ROUNDS, -1)), axis=0))


def palpate(model: hssbem.Model) -> Array:
    """Presses a ball into the top of a new body and drags it round, and returns the sum of its forces."""
    scene, body, ball = hssbem.Scene(), hssbem.Body(model), hssbem.Tool.create_sphere(0.015, friction=0.2)
    scene.add_body(body)
    scene.add_tool(ball)
    top = model.node_positions[model.node_positions[:, 2].argmax()]
    angles = np.arange(STEP_COUNT) / 80
    path = top + np.stack([0.01 * np.cos(angles), 0.01 * np.sin(angles), np.maximum(0.016 - 0.01 * angles, 0.005)], 1)
    total = np.zeros(3)
    for position in path:
        ball.move(position)
        scene.step(0.001)
        total += ball.force.force
    return total


def time_scenes(model: hssbem.Model) -> Array:
    """Returns the steps a second on one thread and on two."""
    rates = []
    forces: list[Array] = []
    for threads in (1, 2) * ROUNDS:
        with ThreadPoolExecutor(threads) as pool:
            start = time.perf_counter()
            forces += pool.map(palpate, [model] * SCENE_COUNT)
            rates.append(SCENE_COUNT * STEP_COUNT / (time.perf_counter() - start))
    if not forces[0].any() or any((force != forces[0]).any() for force in forces):
        sys.exit("the scenes gave different forces, or none")
    return np.asarray(np.median(np.reshape(rates, (ROUNDS, 2)), axis=0))


def time_calls(model: hssbem.Model) -> list[str]:
    body, tool, position, mesh = hssbem.Body(model), hssbem.Tool.create_sphere(1), np.zeros(3), model.mesh
    calls: dict[str, Callable[[], object]] = {
        "`body.clear()`": body.clear,
        "`tool.move(array)`": lambda: tool.move(position),
        "`tool.move(list)`": lambda: tool.move([0, 0, 1]),
        "`tool.force`": lambda: tool.force,
        "`body.get_node_forces(list)`": lambda: body.get_node_forces([1, 2, 3]),
        "`mesh.positions`": lambda: mesh.positions,
        "`body.model`": lambda: body.model,
    }
    return [f"| {name} | {1e3 * min(timeit.repeat(call, number=1000)):.2f} |" for name, call in calls.items()]


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def main(source: Path, library: str) -> None:
    organs = open_organs(Path(os.environ.get("HSSBEM_SHARED", source / "../shared")))
    run_frames = ctypes.CDLL(library).run_frames
    frames = {name: 1e6 * time_frames(run_frames, model) for name, model in organs.items()}
    rates = {name: time_scenes(model) for name, model in organs.items()}
    cost = max(times.max() / times[0] for times in frames.values())
    gain = min(two / one for one, two in rates.values())
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1] or [platform.machine()]
    lines = [
        "# Python\n",
        f"Written by `make bench-python` on: {processor[0]}, {os.cpu_count()} cores; Python "
        f"{platform.python_version()}; NumPy {np.__version__}.\n",
        "In a frame of the linear model, a patch of a tenth of the nodes glides: it clears the conditions, sets the "
        "displacements, solves, and gets every displacement. C calls the same library, and gets the same bits. With "
        "C's types, the nodes are `uint32` and the answer goes to `out`. With NumPy's, they are `int64` and the answer "
        f"is a new array. The times are medians of {ROUNDS} rounds, taken in turn.\n",
        "| organ | triangles | C, µs | Python with C's types, µs | with NumPy's, µs |\n|---|---|---|---|---|",
        *(
            f"| {name} | {organs[name].mesh.triangle_count} | {c:.1f} | {typed:.1f} | {plain:.1f} |"
            for name, (c, typed, plain) in frames.items()
        ),
        f"\nIn each of {SCENE_COUNT} scenes of one model, a ball with friction palpates the organ at finite strain for "
        f"{STEP_COUNT} steps. A step moves the ball, steps the scene and reads the force.\n",
        "| organ | steps a second, one thread | two threads |\n|---|---|---|",
        *(f"| {name} | {one:.0f} | {two:.0f} |" for name, (one, two) in rates.items()),
        "\n| call | µs |\n|---|---|",
        *time_calls(next(iter(organs.values()))),
        "\n| what | target | measured | met |\n|---|---|---|---|",
        f"| the slowest frame, against C | at most 1.2 times | {cost:.2f} times | {verdict(cost <= 1.2)} |",
        f"| the least gain from a second thread | at least 1.8 times | {gain:.2f} times | {verdict(gain >= 1.8)} |",
    ]
    (source / "docs/benchmarks/python.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
