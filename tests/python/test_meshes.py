"""Meshes, and what examines, selects and prepares them."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cube import cube, layer, sheet
from numpy.testing import assert_allclose, assert_array_equal

import hssbem
from hssbem import ArgumentError, Mesh, Report, Selection


def test_shapes_have_their_volumes() -> None:
    assert Report(Mesh.create_box([1, 2, 3], [1, 2, 3])).volume == pytest.approx(6)
    for mesh in (Mesh.create_ellipsoid([3, 1, 1], 300), Mesh.create_crescent([3, 1, 1], 0.2, 300)):
        assert mesh.triangle_count == 300
        assert Report(mesh).volume == pytest.approx(4 * math.pi, rel=0.1)
    assert Report(sheet().subdivide().thicken(0.01)).volume == pytest.approx(4 * 1.9 * 0.01, rel=0.1)


def test_copies_are_moved() -> None:
    mesh, matrix = cube(), np.array([[0, 2, 0, 1], [3, 0, 0, 2], [0, 0, 4, 3], [0, 0, 0, 1]])
    points = mesh.positions
    assert_allclose(mesh.transform(matrix).positions, points @ matrix[:3, :3].T + [1, 2, 3])
    assert_allclose(mesh.scale(2).positions, mesh.displace(points).positions)
    assert_allclose(mesh.mirror([1, 0, 0], [1, 0, 0]).positions, points * [-1, 1, 1] + [2, 0, 0])
    assert_allclose(mesh.to_space("lps").to_space(hssbem.Space.RAS).positions, points * [-1, -1, 1])
    assert_array_equal(mesh.extract([3, 5]).triangles, mesh.triangles[[3, 5]])
    assert (mesh.twins, mesh.texture_coordinates) == (None, None)
    uv = np.arange(12).reshape(2, 3, 2)
    np.testing.assert_equal(sheet().with_texture_coordinates(uv).texture_coordinates, uv)


def test_a_mesh_is_seated_on_a_bed() -> None:
    bed = Mesh.create_box([9, 9, 2], [1, 1, 1]).displace([0, 0, -5])
    seat = cube(1).seat(bed, [0, 0, -1], 0.1, max_slide=0, max_turn=0)
    assert_allclose(seat.position, [0, 0, -2.9], atol=0.01)
    assert_allclose(seat.matrix, np.column_stack([np.eye(3), seat.position]), atol=1e-9)


def test_files_keep_a_mesh_and_its_data(tmp_path: Path) -> None:
    mesh = sheet()
    mesh.write(tmp_path / "é.ply")
    assert_array_equal(Mesh.read(tmp_path / "é.ply").positions, mesh.positions)
    mesh.write_with_data(tmp_path / "a.vtk", {"heat": [71, 72, 73, 74], "flow": np.arange(81, 93).reshape(3, 4).T})
    written = (tmp_path / "a.vtk").read_bytes()
    assert np.array([71, 72, 73, 74], ">f8").tobytes() in written
    assert np.array([81, 85, 89, 82], ">f8").tobytes() in written


def test_a_label_map_is_indexed_as_its_affine_is() -> None:
    voxels = np.zeros((8, 10, 12), np.int16)
    voxels[1:4, 2:7, 3:10], voxels[6, 6, 6] = 5, 2
    report = Report(Mesh.create_from_voxels(voxels, np.diag([1, 2, 3, 1]), label=5))
    assert_allclose(np.mean(report.bounds, axis=0), [2, 8, 18], atol=0.01)
    assert report.volume == pytest.approx(3 * 5 * 7 * 6, rel=0.01)
    with pytest.raises(ArgumentError, match="label="):
        Mesh.create_from_voxels(voxels, np.eye(4))


def test_a_report_measures_a_mesh_and_finds_its_hole() -> None:
    mesh = cube()
    whole, holed = Report(mesh), Report(mesh.extract(range(1, 192)))
    whole.check()
    assert (whole.vertex_count, whole.area, whole.smallest_angle) == pytest.approx((98, 24, 45))
    assert (whole.count("hole"), holed.count("hole")) == (0, 1)
    assert holed.get_finding("hole", 0).size == pytest.approx(1 + math.sqrt(0.5))
    assert set(holed.get_vertices("hole", 0)) == set(mesh.triangles[0])
    assert sorted(whole.get_triangles("component", 0)) == list(range(192))
    with pytest.raises(hssbem.BadMeshError):
        holed.check()


def test_a_selection_gathers_vertices() -> None:
    mesh = cube()
    top, selection = layer(mesh, 1), Selection(mesh)
    other = Selection(mesh)
    other.add_vertices(top)
    ways: list[tuple[Any, ...]] = [
        (selection.add_box, [-2, -2, 0.9], [2, 2, 2]),
        (selection.add_sphere, [0, 0, 100], 99.1),
        (selection.add_half_space, [0, 0, 0.9], [0, 0, 1]),
        (selection.add_near, mesh.displace([0, 0, 2.1]), 0.2),
        (selection.add_selection, other),
    ]
    for add, *arguments in ways:
        add(*arguments)
        vertices = selection.vertices
        selection.clear()
        assert selection.count == len(selection.vertices) == 0
        assert_array_equal(vertices, top)


def test_preparation_gives_an_account() -> None:
    scan = Mesh.create_ellipsoid([1, 1, 1], 600)
    mesh, account = scan.extract([0, *range(600)]).prepare(300)
    assert mesh.triangle_count == pytest.approx(300, rel=0.15)
    assert account.repair_count("dropped_triangles") == 1
    assert str(mesh.triangle_count) in account.summary
    assert 0 < account.mean_distance < account.largest_distance < 0.1
    assert account.volume_change == pytest.approx(Report(mesh).volume / Report(scan).volume - 1, abs=1e-3)
    assert account.smallest_angle == pytest.approx(Report(mesh).smallest_angle)


@pytest.mark.filterwarnings("ignore::hssbem.ResultWarning")
def test_an_organ_is_prepared_around_a_segment() -> None:
    organ, segment = cube(), cube().scale(0.5).displace([1, 0, 0])
    assert segment.overlap(organ) == pytest.approx(0.5, abs=0.02)
    assert segment.overlap(organ.prepare_around([segment], 300).prepared) == pytest.approx(1, abs=0.02)
