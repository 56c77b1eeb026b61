"""Meshes to and from other packages, label maps, and pictures."""

from __future__ import annotations

import csv
import itertools
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import hssbem

SHARED = Path(os.environ.get("HSSBEM_SHARED", Path(__file__).parents[3] / "shared"))

# This is a unit cube in VTK's order, with its faces turned outwards, and six tetrahedra round its diagonal.
CUBE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]], float)
QUADS = np.array([[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]])
TRIANGLES = np.concatenate([QUADS[:, [0, 1, 2]], QUADS[:, [0, 2, 3]]])
TETRAHEDRA = np.array([[0, 1, 2, 6], [0, 2, 3, 6], [0, 3, 7, 6], [0, 7, 4, 6], [0, 4, 5, 6], [0, 5, 1, 6]])
# A point that no cell uses, or that repeats another, must not shift the numbers.
POINTS = np.concatenate([[[0.5, 0.5, 0.5], [0, 0, 0]], CUBE, [[9, 9, 9]]])
FIRST = 2
CELLS = {
    "triangles": [("triangle", TRIANGLES)],
    "quads": [("quad", QUADS)],
    "triangles and quads": [("triangle", TRIANGLES[[0, 6]]), ("quad", QUADS[1:])],
    "triangles and lines": [("line", QUADS[:, :2]), ("triangle", TRIANGLES), ("vertex", QUADS[:, :1])],
    "tetrahedra": [("tetra", TETRAHEDRA)],
    "a hexahedron": [("hexahedron", np.arange(8)[None])],
    "a hexahedron with a marked face": [("quad", QUADS[:1]), ("hexahedron", np.arange(8)[None])],
    "tetrahedra with marked faces": [("triangle", np.array([[0, 2, 1], [0, 1, 6]])), ("tetra", TETRAHEDRA)],
}


def volume_and_centroid(mesh: hssbem.Mesh) -> tuple[float, Any]:
    corners = mesh.positions[mesh.triangles]
    volumes = np.linalg.det(corners) / 6
    return volumes.sum(), volumes @ corners.sum(axis=1) / 4 / volumes.sum()


def assert_is_the_cube(mesh: hssbem.Mesh) -> None:
    np.testing.assert_array_equal(mesh.positions, POINTS)
    assert mesh.triangle_count == 12
    assert set(mesh.triangles.ravel().tolist()) == set(range(FIRST, FIRST + 8))
    volume, centroid = volume_and_centroid(mesh)
    assert volume == pytest.approx(1)
    assert centroid == pytest.approx([0.5, 0.5, 0.5])


def make_meshio(name: str) -> Any:
    return pytest.importorskip("meshio").Mesh(POINTS, [(kind, cells + FIRST) for kind, cells in CELLS[name]])


def shift(method: str) -> hssbem.Body:
    """Returns a box that is moved rigidly by 1 along z."""
    builder = hssbem.Builder(hssbem.Mesh.create_box([2, 2, 2], [2, 2, 2]), 1000, 0.3, method=method)
    body = hssbem.Body(hssbem.Model.build(builder))
    body.set_displacements(np.arange(body.model.node_count), [0, 0, 1])
    body.solve()
    return body


def test_importing_loads_no_optional_package() -> None:
    code = "import sys, hssbem; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "hssbem" in loaded
    assert not {"matplotlib", "meshio", "nibabel", "pyvista", "scipy", "vtkmodules"} & set(loaded)


@pytest.mark.parametrize("name", CELLS)
def test_meshio_cells_give_their_surface_and_keep_the_numbering(name: str) -> None:
    assert_is_the_cube(hssbem.Mesh.from_meshio(make_meshio(name)))


@pytest.mark.parametrize("cells", [("triangle", [[0, 1, 2], [0, 2, 3]]), ("quad", [[0, 1, 2, 3]])])
def test_meshio_points_in_a_plane_get_a_height_of_zero(cells: Any) -> None:
    mesh = hssbem.Mesh.from_meshio(pytest.importorskip("meshio").Mesh(CUBE[:4, :2], [cells]))
    np.testing.assert_array_equal(mesh.positions, CUBE[:4])
    assert mesh.triangle_count == 2


def test_a_meshio_cloud_has_no_triangles() -> None:
    mesh = hssbem.Mesh.from_meshio(pytest.importorskip("meshio").Mesh(CUBE, []))
    assert (mesh.vertex_count, mesh.triangle_count) == (8, 0)


@pytest.mark.parametrize("package", ["meshio", "pyvista"])
def test_a_mesh_goes_there_and_back_and_its_data_is_copied(package: str) -> None:
    pytest.importorskip(package)
    mesh, heights = hssbem.Mesh(CUBE, TRIANGLES), CUBE[:, 2].copy()
    other = getattr(mesh, f"to_{package}")({"height": heights, "place": mesh.positions})
    back = getattr(hssbem.Mesh, f"from_{package}")(other)
    np.testing.assert_array_equal(back.positions, CUBE)
    np.testing.assert_array_equal(back.triangles, TRIANGLES)
    heights[:] = 7
    other.points[:] = 7
    other.point_data["place"][:] = 7
    np.testing.assert_array_equal(other.point_data["height"], CUBE[:, 2])
    np.testing.assert_array_equal(mesh.positions, CUBE)
    with pytest.raises(hssbem.ArgumentError, match="8 vertices"):
        getattr(mesh, f"to_{package}")({"short": [1, 2]})


@pytest.mark.parametrize("package", ["meshio", "pyvista"])
@pytest.mark.parametrize("method", ["galerkin", "collocation"])
def test_a_body_is_exported_deformed(package: str, method: str) -> None:
    pytest.importorskip(package)
    body = shift(method)
    other, rest = getattr(body, f"to_{package}")(), body.model.mesh.positions
    np.testing.assert_allclose(other.points - rest, np.tile([0, 0, 1], (len(rest), 1)), atol=1e-6)
    np.testing.assert_allclose(other.point_data["displacement"], other.points - rest, atol=1e-12)


@pytest.mark.parametrize("name", CELLS)
def test_pyvista_grids_give_their_surface_and_keep_the_numbering(name: str) -> None:
    grid = pytest.importorskip("pyvista").from_meshio(make_meshio(name))
    grid.point_data["height"] = POINTS[:, 2]
    assert_is_the_cube(hssbem.Mesh.from_pyvista(grid))
    assert "height" in grid.point_data


def test_pyvista_polygons_and_strips_are_split_and_lines_are_left_out() -> None:
    pyvista = pytest.importorskip("pyvista")
    faces = np.insert(QUADS[:2] + FIRST, 0, 4, axis=1).ravel()
    strip = [10, *(np.array([4, 0, 5, 1, 6, 2, 7, 3, 4, 0]) + FIRST)]
    surface = pyvista.PolyData(POINTS.astype(np.float32), faces=faces, strips=strip, lines=[3, 0, 1, 10])
    assert_is_the_cube(hssbem.Mesh.from_pyvista(surface))


@pytest.mark.parametrize("kind", ["PolyData", "PointSet"])
def test_a_pyvista_cloud_has_no_triangles(kind: str) -> None:
    mesh = hssbem.Mesh.from_pyvista(getattr(pytest.importorskip("pyvista"), kind)(CUBE))
    np.testing.assert_array_equal(mesh.positions, CUBE)
    assert mesh.triangle_count == 0
    assert mesh.to_pyvista().n_points == 8


def test_a_pyvista_image_gives_its_box() -> None:
    image = pytest.importorskip("pyvista").ImageData(dimensions=(3, 4, 5))
    assert volume_and_centroid(hssbem.Mesh.from_pyvista(image))[0] == pytest.approx(2 * 3 * 4)


def make_labels() -> Any:
    """Returns a ball whose halves are labelled 1 and 2, off the centre of a grid with three different sides."""
    i, j, k = np.indices((24, 28, 32))
    return np.where((i - 10) ** 2 + (j - 13) ** 2 + (k - 19) ** 2 < 70, 1 + (k > 19), 0)


@pytest.mark.parametrize(("order", "handedness"), list(itertools.product("CF", (1, -1))))
@pytest.mark.parametrize("label", [1, (1, 2)])
def test_labels_land_where_an_oblique_affine_puts_them(order: Any, handedness: int, label: Any) -> None:
    affine = np.array([[0.8, -1.2, 0.1, 5], [0.6, 1.6, 0, -7], [0, 0.2, 1.5 * handedness, 30], [0, 0, 0, 1]])
    voxels = np.asarray(make_labels(), np.int16, order=order)
    mesh = hssbem.Mesh.create_from_voxels(voxels, affine, label=label, space="RAS")
    indices = np.argwhere(np.isin(voxels, label))
    volume, centroid = volume_and_centroid(mesh)
    assert volume == pytest.approx(len(indices) * abs(np.linalg.det(affine)), rel=0.03)
    assert centroid == pytest.approx(affine[:3] @ [*indices.mean(axis=0), 1], abs=0.3)
    assert mesh.space == hssbem.Space.RAS


def test_a_voxel_that_is_nan_is_outside() -> None:
    mask = make_labels() > 0
    expected = hssbem.Mesh.create_from_voxels(mask, np.eye(4))
    mesh = hssbem.Mesh.create_from_voxels(np.where(mask, 3.0, np.nan), np.eye(4))
    np.testing.assert_array_equal(mesh.positions, expected.positions)


def test_a_label_must_be_chosen_and_present() -> None:
    with pytest.raises(hssbem.ArgumentError, match=r"\[0, 1, 2\]: choose"):
        hssbem.Mesh.create_from_voxels(make_labels(), np.eye(4))
    with pytest.raises(hssbem.ArgumentError, match=r"no voxel has the label 7.*\[0, 1, 2\]"):
        hssbem.Mesh.create_from_voxels(make_labels(), np.eye(4), label=7)


@pytest.mark.parametrize("name", ["totalseg_ct_ras.nii.gz", "totalseg_ct_las.nii.gz", "totalseg_mr_lps.nii.gz"])
def test_a_scanned_liver_has_the_volume_and_centroid_of_its_voxels(name: str) -> None:
    nibabel = pytest.importorskip("nibabel")
    folder = SHARED / "segmentations"
    if not (folder / name).exists():
        pytest.skip(f"{folder / name} is missing")
    rows = csv.DictReader((folder / "expected.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t")
    row = next(row for row in rows if (row["file"], row["label"]) == (name, "5"))
    image = nibabel.load(folder / name)
    volume, centroid = volume_and_centroid(hssbem.Mesh.create_from_voxels(image.dataobj, image.affine, label=5))
    assert volume / 1000 == pytest.approx(float(row["ml"]), rel=0.02)
    assert centroid == pytest.approx([float(row[f"centroid_{axis}_mm"]) for axis in "ras"], abs=0.5)


def middle_colour(path: Path) -> Any:
    """Returns the colour of a picture at a place that is on the mesh and off the colour bar."""
    pixels = pytest.importorskip("matplotlib.image").imread(path)
    return pixels[len(pixels) // 2, pixels.shape[1] // 3, :3]


@pytest.mark.parametrize(("towards", "value"), [((0, 0, -1), 1.0), ((0, 0, 1), 0.0)])
def test_a_picture_shows_the_near_side(tmp_path: Path, towards: Any, value: float) -> None:
    matplotlib = pytest.importorskip("matplotlib")
    hssbem.Mesh(CUBE, TRIANGLES).picture(tmp_path / "cube.png", values=CUBE[:, 2], towards=towards)
    assert middle_colour(tmp_path / "cube.png") == pytest.approx(matplotlib.colormaps["viridis"](value)[:3], abs=0.01)


@pytest.mark.parametrize("method", ["galerkin", "collocation"])
def test_a_picture_of_a_body_shows_it_deformed(tmp_path: Path, method: str) -> None:
    pytest.importorskip("matplotlib")
    body = shift(method)
    axes, bar = body.picture(tmp_path / "body.png", towards=(0, 1, 0)).axes
    heights = body.model.mesh.positions[:, 2]
    assert axes.dataLim.intervaly == pytest.approx([heights.min() + 1, heights.max() + 1], abs=1e-6)
    assert bar.get_ylabel() == "displacement"
    assert middle_colour(tmp_path / "body.png").min() < 0.9


def test_a_cut_body_shows_both_of_its_pieces(tmp_path: Path) -> None:
    pytest.importorskip("matplotlib")
    mesh = hssbem.Mesh.create_box([4, 2, 2], [4, 2, 2])
    middle = mesh.positions.mean(axis=0)
    builder = hssbem.Builder(mesh, 1000, 0.3)
    builder.fix(np.flatnonzero(np.abs(mesh.positions[:, 0] - middle[0]) > 1.9))
    sheet = hssbem.Mesh(middle + np.array([[0.4, -9, -9], [0.4, 9, -9], [0.4, 0, 9]]), [[0, 1, 2]])
    body = hssbem.Body(hssbem.Model.build(builder).cut(sheet))
    body.solve()
    figure = body.picture(tmp_path / "cut.png")
    assert len(figure.axes[0].collections[0].get_paths()) == body.model.mesh.triangle_count > mesh.triangle_count
    assert volume_and_centroid(body.deformed_mesh())[0] == pytest.approx(16)
