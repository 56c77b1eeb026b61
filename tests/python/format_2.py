"""The models that release 0.2.0 saved in format 2, and the loads whose answers it recorded.

Every later release must open those files, so never write them again. This program made them.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from cube import YOUNG, cube, layer, sheet

from hssbem import Body, Builder, Mesh, Model, Probe

FOLDER = Path(__file__).parents[1] / "model"
ANSWERS = FOLDER / "format-2-answers.json"
NAMES = ("filled", "cut")
POISSON = 0.45
DENSITY = 2.0
UNIT = 0.01
MODE_COUNT = 4
LUMP_MATERIAL = (5000.0, 0.25, 3.0)
INNER_POINTS = [[0.45, 0, 0], [0, 0.5, -0.5], [-0.5, -0.5, 0.5]]


def path_of(name: str) -> Path:
    return FOLDER / f"format-2-{name}.hssbem"


def surface(space: str) -> Mesh:
    """Returns the cube, with each corner's x and y as its texture coordinates."""
    mesh = cube(2)
    return mesh.with_texture_coordinates(mesh.positions[mesh.triangles][..., :2]).to_space(space)


def lump() -> Mesh:
    return Mesh.create_ellipsoid([0.3] * 3, 8).displace([0.45, 0, 0])


def hollow() -> Mesh:
    return Mesh.create_ellipsoid([0.3] * 3, 8).displace([-0.45, 0, 0])


def builder_of(name: str) -> Builder:
    """The bottom of both cubes is a bone. The one that is not to be cut holds an inclusion and a cavity."""
    mesh = surface("RAS" if name == "filled" else "LPS")
    builder = Builder(mesh, YOUNG, POISSON, density=DENSITY, unit=UNIT, mode_count=MODE_COUNT, refinement=0)
    builder.add_bone(layer(mesh, -1))
    if name == "filled":
        builder.add_inclusion(lump(), *LUMP_MATERIAL)
        builder.add_cavity(hollow())
    return builder


def corner(body: Body) -> Any:
    return body.model.node_positions.sum(axis=1).argmax()


def push(body: Body) -> None:
    body.large_rotation = False
    body.add_forces(corner(body), [10, 0, -5])
    body.solve()


def weigh(body: Body) -> None:
    body.gravity = [2, 0, -4]
    if body.model.cavity_count > 0:
        body.set_cavity_pressure(0, 200)
    body.solve()


def wring(body: Body) -> None:
    """Turns the bone by 30 degrees and draws it away from the top, which is far beyond the linear model."""
    body.set_displacements(layer(cube(2), 1), [0, 0, 0])
    body.set_bone(0, [0, 0, -0.5], [np.cos(np.pi / 12), 0, 0, np.sin(np.pi / 12)])
    body.solve()


def swing(body: Body) -> None:
    body.add_forces(corner(body), [10, 0, 0])
    for _ in range(5):
        body.advance(0.02)


LOADS: dict[str, Callable[[Body], None]] = {"push": push, "weigh": weigh, "wring": wring, "swing": swing}


def answer(model: Model, load: str) -> dict[str, Any]:
    body = Body(model)
    LOADS[load](body)
    assert body.has_converged
    probe = Probe(model, INNER_POINTS)
    return {"displacements": body.displacements, "forces": body.forces, "stresses": probe.get_stresses(body)}


def rounded(values: Any) -> list[float]:
    return [float(f"{value:.5g}") for value in values.ravel()]


def main() -> None:
    answers = {}
    for name in NAMES:
        model = Model.build(builder_of(name))
        if name == "cut":
            model = model.cut(sheet())
        model.save(path_of(name))
        answers[f"{name} frequencies"] = rounded(model.frequencies)
        for load in LOADS:
            answers.update({f"{name} {load} {what}": rounded(values) for what, values in answer(model, load).items()})
    lines = (f"{json.dumps(key)}: {json.dumps(values)}" for key, values in answers.items())
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
