"""Models that were saved in format 2 still open, with their contents and their answers."""

from __future__ import annotations

import json
from typing import Any

import format_2
import numpy as np
import pytest
from cube import YOUNG, cube, layer
from format_2 import LOADS, NAMES, path_of
from numpy.testing import assert_allclose, assert_array_equal

import hssbem
from hssbem import Model, Space

RECORDED = json.loads(format_2.ANSWERS.read_text())
TOLERANCE = 0.01

# These are from docs/model-format.md.
VERSION_BYTES = slice(16, 24)


def error_of(values: Any, key: str) -> float:
    return float(np.linalg.norm(values.ravel() - RECORDED[key]) / np.linalg.norm(RECORDED[key]))


@pytest.mark.parametrize("name", NAMES)
def test_a_model_of_format_2_keeps_its_settings_and_modes(name: str) -> None:
    assert int.from_bytes(path_of(name).read_bytes()[VERSION_BYTES], "little") == 2
    model = Model.load(path_of(name))
    assert (model.young, model.poisson, model.tolerance) == (YOUNG, format_2.POISSON, TOLERANCE)
    assert (model.density, model.unit) == (format_2.DENSITY, format_2.UNIT)
    assert (model.bone_count, model.mode_count) == (1, format_2.MODE_COUNT)
    assert_array_equal(model.anchors, layer(model.mesh, -1))
    assert_allclose(model.frequencies, RECORDED[f"{name} frequencies"], rtol=1e-4)


def test_a_model_of_format_2_keeps_its_meshes_and_matches_its_builder() -> None:
    model, given = Model.load(path_of("filled")), format_2.surface("RAS")
    assert (model.mesh.space, model.inclusion_count, model.cavity_count) == (Space.RAS, 1, 1)
    assert model.mesh.twins is None
    assert_array_equal(model.mesh.positions, given.positions)
    assert_array_equal(model.mesh.triangles, given.triangles)
    assert_array_equal(model.mesh.texture_coordinates, given.texture_coordinates)
    assert_array_equal(model.inclusion_mesh(0).positions, format_2.lump().positions)
    assert_array_equal(model.cavity_mesh(0).positions, format_2.hollow().positions)
    assert model.get_inclusion_material(0) == pytest.approx(format_2.LUMP_MATERIAL)
    assert model.matches(format_2.builder_of("filled"))


def test_a_model_of_format_2_keeps_its_cut() -> None:
    mesh = Model.load(path_of("cut")).mesh
    twins, uv, corners = mesh.twins, mesh.texture_coordinates, mesh.positions[mesh.triangles]
    assert twins is not None
    assert uv is not None
    is_face = twins != hssbem.NO_TRIANGLE
    assert is_face.any()
    assert_allclose(corners[twins[is_face]].mean(axis=1), corners[is_face].mean(axis=1), atol=1e-12)
    assert_allclose(uv[~is_face], corners[~is_face][..., :2], atol=1e-12)
    assert_array_equal(uv[is_face], 0)
    assert_array_equal(mesh.positions[: cube(2).vertex_count], cube(2).positions)
    assert mesh.space == Space.LPS


def test_a_model_of_format_2_can_be_cut_again() -> None:
    through = hssbem.Mesh([[-9, -9, -0.5], [9, -9, -0.5], [0, 9, -0.5]], [[0, 1, 2]])
    body = hssbem.Body(Model.load(path_of("cut")).cut(through))
    shift = [0, 0, 0.5]
    body.set_displacements(layer(cube(2), 1), shift)
    body.solve()
    heights = body.model.node_positions[:, 2]
    assert np.abs(body.displacements[heights > -0.25] - shift).max() < TOLERANCE * shift[2]
    assert np.abs(body.displacements[heights < -0.75]).max() < TOLERANCE * shift[2]


@pytest.mark.parametrize("load", LOADS)
@pytest.mark.parametrize("name", NAMES)
def test_a_model_of_format_2_gives_the_recorded_answers(name: str, load: str) -> None:
    for what, values in format_2.answer(Model.load(path_of(name)), load).items():
        assert error_of(values, f"{name} {load} {what}") < TOLERANCE, what
