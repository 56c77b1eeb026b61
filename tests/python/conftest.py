"""The models that the tests share."""

from __future__ import annotations

import pytest
from cube import STRAIN, cube_builder, layer, sheet

from hssbem import Body, Model, Scene


@pytest.fixture(scope="session")
def model() -> Model:
    return Model.build(cube_builder(tolerance=1e-4))


@pytest.fixture(scope="session")
def heavy() -> Model:
    """The cube with a density, modes, and a bone of all its anchors."""
    builder = cube_builder(3, density=2, mode_count=4, unit=0.01)
    builder.add_bone(layer(builder.mesh, -1))
    return Model.build(builder)


@pytest.fixture(scope="session")
def cut(model: Model) -> Model:
    return model.cut(sheet())


@pytest.fixture
def body(model: Model) -> Body:
    return Body(model, large_rotation=False)


@pytest.fixture
def stretched(body: Body) -> Body:
    body.set_displacements(layer(body.model.mesh, 1), [0, 0, 2 * STRAIN])
    body.solve()
    return body


@pytest.fixture
def scene(body: Body) -> Scene:
    made = Scene()
    made.add_body(body)
    return made
