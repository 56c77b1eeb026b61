"""The tests' body: a cube from -1 to 1 that stands on its anchors. Its Poisson ratio is 0, so it stretches as a bar."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from hssbem import Builder, Mesh, Scene, Tool

YOUNG = 1000.0
STRAIN = 0.01


def cube(cells: int = 4) -> Mesh:
    return Mesh.create_box([2, 2, 2], [cells] * 3)


def layer(mesh: Mesh, z: float) -> Any:
    return np.flatnonzero(np.isclose(mesh.positions[:, 2], z))


def cube_builder(cells: int = 4, **settings: Any) -> Builder:
    builder = Builder(cube(cells), YOUNG, 0, **{"refinement": 0, "progress": False, **settings})
    builder.fix(layer(builder.mesh, -1))
    return builder


def sheet() -> Mesh:
    """Returns a square that cuts half way down into the cube."""
    return Mesh([[0.2, -2, 0.1], [0.2, 2, 0.1], [0.2, 2, 2], [0.2, -2, 2]], [[0, 1, 2], [0, 2, 3]])


def slab(point: Any) -> tuple[float, list[float]]:
    """Measures the distance to all that is above z = 0."""
    return -point[2], [0, 0, -1]


def press(scene: Scene, tool: Tool, height: float = 1) -> None:
    """Adds a tool above the cube, and lowers its origin to a little under the height."""
    scene.add_tool(tool)
    tool.teleport([0, 0, height + 0.2])
    scene.step(0.01)
    tool.move([0, 0, height - 0.1])
    for _ in range(3):
        scene.step(0.01)


def run_python(program: str) -> subprocess.CompletedProcess[str]:
    """Runs a program that can import this module."""
    start = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
    return subprocess.run([sys.executable, "-c", start + program], capture_output=True, text=True, timeout=300)
