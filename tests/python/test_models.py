"""Builders, and what a model tells."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pytest
from cube import YOUNG, cube, cube_builder, layer
from numpy.testing import assert_array_equal

import hssbem
from hssbem import Body, Model


def test_a_model_tells_what_it_was_built_from(model: Model, heavy: Model) -> None:
    assert (model.young, model.poisson, model.tolerance, model.method) == (YOUNG, 0, 1e-4, hssbem.Method.GALERKIN)
    assert (heavy.unit, heavy.density, heavy.bone_count, heavy.mode_count) == (0.01, 2, 1, 4)
    assert_array_equal(model.node_positions, cube().positions)
    assert_array_equal(model.anchors, layer(cube(), -1))
    assert model.node_areas.sum() == pytest.approx(24)
    assert model.solved_triangle_count == 192
    assert 0 < model.error_estimate < 0.5
    assert model.byte_count > model.node_positions.nbytes
    assert (model.matches(cube_builder(tolerance=1e-4)), model.matches(cube_builder())) == (True, False)
    assert repr(model) == "<hssbem.Model of 98 nodes and 25 anchors>"


def test_a_builder_reads_back_its_anchors_and_refines() -> None:
    builder = cube_builder()
    builder.add_bone([50, 40, 45])
    assert (builder.material, builder.bone_count, builder.get_bone(0).tolist()) == ((YOUNG, 0), 1, [50, 40, 45])
    assert builder.fixed.tolist() == sorted({*layer(cube(), -1), 40, 45, 50})
    before = builder.estimate()
    builder.refine_region([0, 0, 1], 0.5, 0.2)
    assert builder.mesh.triangle_count > 192
    assert builder.estimate().bytes > before.bytes


def test_inclusions_and_cavities_are_kept() -> None:
    builder, small = cube_builder(3, density=1), cube(1).scale(0.2)
    lump, hollow = small.displace([0.4, 0, 0]), small.displace([-0.4, 0, 0])
    assert hssbem.Report(builder.trim(cube(2).scale(0.5).displace([1, 0, 0]))).bounds.high[0] < 1
    builder.add_inclusion(lump, 5000, 0.25, 3)
    builder.add_cavity(hollow)
    model = Model.build(builder)
    for owner in (builder, model):
        assert (owner.inclusion_count, owner.cavity_count) == (1, 1)
        assert owner.get_inclusion_material(0) == (5000, 0.25, 3)
        assert_array_equal(owner.inclusion_mesh(0).positions, lump.positions)
        assert_array_equal(owner.cavity_mesh(0).positions, hollow.positions)
    body = Body(model)
    body.set_cavity_pressure(0, 7)
    assert body.get_cavity_pressure(0) == 7


def test_a_file_has_the_bytes_of_a_model(model: Model, tmp_path: Path) -> None:
    model.save(tmp_path / "a")
    assert (tmp_path / "a").read_bytes() == Model.load(tmp_path / "a").save_to_memory()


def test_the_twins_of_a_cut_are_mutual(cut: Model) -> None:
    twins = cut.mesh.twins
    assert twins is not None
    faces = np.flatnonzero(twins != hssbem.NO_TRIANGLE)
    assert faces.size > 0
    assert_array_equal(twins[twins[faces]], faces)


def test_modes_rise_and_have_unit_length(heavy: Model) -> None:
    assert heavy.frequencies.shape == (4,)
    assert (np.diff(heavy.frequencies) >= 0).all()
    assert np.linalg.norm(heavy.get_mode_shape(3), axis=1).max() == pytest.approx(1)
