"""Meshes from label maps, and to and from other packages."""

from __future__ import annotations

import ctypes
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _api, _arrays, _picture, c, errors
from ._arrays import REAL, SIZE, Path, address
from .errors import ArgumentError

MOST_LISTED_LABELS = 20


def _restore(positions: ArrayLike, triangles: ArrayLike, space: _api.Space, uv: ArrayLike | None) -> Mesh:
    mesh = Mesh(positions, triangles).to_space(space)
    return mesh if uv is None else mesh.with_texture_coordinates(uv)


def _read_grid(write: Callable[[str], object]) -> Mesh:
    """Passes a grid through the library's reader, which splits cells and finds the boundary of a volume."""
    with tempfile.TemporaryDirectory() as folder:
        write(f"{folder}/grid.vtu")
        return Mesh.read(f"{folder}/grid.vtu")


def _select_voxels(voxels: NDArray[Any], label: int | Sequence[int] | None) -> _arrays.Flags:
    def values() -> object:
        return np.unique(voxels)[:MOST_LISTED_LABELS].tolist()

    if label is not None:
        is_inside = np.isin(voxels, _arrays.items(label, REAL, (), "label"))
        if not is_inside.any():
            raise ArgumentError(f"no voxel has the label {label}: voxels has the values {values()}")
        return is_inside
    # Resampling leaves NaN beyond the field of view, and that passes neither comparison.
    is_inside = (voxels > 0) | (voxels < 0)
    labels = voxels[is_inside]
    if labels.size > 0 and labels.min() != labels.max():
        raise ArgumentError(f"voxels has the values {values()}: choose with label=")
    return is_inside


class Mesh(_api.MeshCalls):
    """An immutable list of vertices and triangles: Mesh(positions, triangles), or Mesh.read("liver.stl").

    Its arrays are read-only views of the library's memory. See hssbem_mesh_create(3).
    """

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<hssbem.Mesh of {self.vertex_count} vertices and {self.triangle_count} triangles>"

    def __reduce__(self) -> Any:
        if self.twins is not None:
            raise TypeError("a cut mesh cannot be pickled without its model: pickle the model")
        return _restore, (self.positions, self.triangles, self.space, self.texture_coordinates)

    @staticmethod
    def create_from_voxels(
        voxels: ArrayLike,
        affine: ArrayLike,
        *,
        label: int | Sequence[int] | None = None,
        space: _api.Space | str = _api.Space.UNKNOWN,
    ) -> Mesh:
        """Creates the smooth, closed surface of a mask, or of one or several labels of a label map. Prepare the result.

        The affine takes (i, j, k, 1) to the centre of voxels[i, j, k], as nibabel's does, whose space is "RAS". An
        array from SimpleITK or 3D Slicer is indexed [k, j, i], so give its transpose. See
        hssbem_mesh_create_from_voxels(3).
        """
        array = np.asarray(voxels)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"voxels must hold labels or flags, not {array.dtype}")
        if array.ndim != 3:
            raise ArgumentError(f"voxels has the shape {array.shape}, but must have three axes")
        is_inside = _select_voxels(array, label)
        flags = np.ascontiguousarray(is_inside.T)
        counts, matrix = np.array(array.shape, SIZE), _arrays.fixed(affine, REAL, (3, 4), "affine")
        mesh = ctypes.c_void_p()
        status = c.hssbem_mesh_create_from_voxels(address(counts), address(flags), address(matrix), ctypes.byref(mesh))
        errors.check(status)
        return Mesh._adopt(mesh.value).to_space(space)

    def prepare(self, triangle_count: int) -> _api.MeshPrepareResult:
        """Makes a mesh of about so many triangles that a builder accepts, with an account of the changes.

        A target that was missed gives a ResultWarning. See hssbem_mesh_prepare(3).
        """
        result = super().prepare(triangle_count)
        errors.warn(result.preparation.warnings)
        return result

    def prepare_around(self, segments: Sequence[Mesh], triangle_count: int) -> _api.MeshPrepareAroundResult:
        """Prepares the union of an organ and of segments that stick out of it. See hssbem_mesh_prepare_around(3)."""
        result = super().prepare_around(segments, triangle_count)
        errors.warn(result.preparation.warnings)
        return result

    def _point_data(self, data: Mapping[str, ArrayLike] | None) -> dict[str, _arrays.Reals]:
        arrays = {name: _arrays.convert(values, REAL, name).copy() for name, values in (data or {}).items()}
        for name, array in arrays.items():
            if array.shape[:1] != (self.vertex_count,):
                raise ArgumentError(f"{name} has the shape {array.shape}, for {self.vertex_count} vertices")
        return arrays

    def write_with_data(self, path: Path, data: Mapping[str, ArrayLike]) -> None:
        """Writes a .vtk file with named arrays of 1 to 9 numbers for each vertex. See hssbem_mesh_write(3)."""
        arrays = self._point_data(data)
        count = len(arrays)
        names = (ctypes.c_char_p * count)(*(_arrays.encode(name.encode(), "a name") for name in arrays))
        widths = np.array([np.prod(array.shape[1:]) for array in arrays.values()], SIZE)
        values = (ctypes.c_void_p * count)(*(array.ctypes.data for array in arrays.values()))
        errors.check(
            c.hssbem_mesh_write_with_data(self._handle, _arrays.path(path), count, names, address(widths), values)
        )

    @staticmethod
    def from_meshio(mesh: Any) -> Mesh:
        """Takes a meshio.Mesh, with its numbering. Polygons are split, and a volume mesh gives its boundary."""
        import meshio

        cells = [block for block in mesh.cells if block.dim > 1]
        points = np.asarray(mesh.points)
        if points.shape[1:] == (2,):
            points = np.pad(points, ((0, 0), (0, 1)))
        if all(block.type == "triangle" for block in cells):
            return Mesh(points, np.concatenate([block.data for block in cells]) if cells else [])
        return _read_grid(meshio.Mesh(points, cells).write)

    def to_meshio(self, data: Mapping[str, ArrayLike] | None = None) -> Any:
        """Returns a meshio.Mesh, with named arrays for the vertices."""
        import meshio

        cells = [("triangle", self.triangles.astype(np.int64))]
        return meshio.Mesh(self.positions.copy(), cells, point_data=self._point_data(data))

    @staticmethod
    def from_pyvista(mesh: Any) -> Mesh:
        """Takes a PyVista or VTK data set, with its numbering. Polygons are split, and a volume gives its boundary."""
        import pyvista

        surface = pyvista.wrap(mesh)
        if not isinstance(surface, pyvista.DataSet):
            raise _arrays.wrong_type(mesh, "mesh", "one data set")
        if surface.n_cells == 0:
            return Mesh(surface.points, [])
        if not isinstance(surface, pyvista.PolyData):
            grid = surface.cast_to_unstructured_grid()
            grid.clear_data()
            return _read_grid(grid.save)
        faces = surface.triangulate().faces if surface.faces.size or surface.strips.size else surface.faces
        return Mesh(surface.points, faces.reshape(-1, 4)[:, 1:])

    def to_pyvista(self, data: Mapping[str, ArrayLike] | None = None) -> Any:
        """Returns a pyvista.PolyData, with named arrays for the vertices."""
        import pyvista

        faces = np.insert(self.triangles.astype(np.int64), 0, 3, axis=1).ravel()
        surface = pyvista.PolyData(self.positions.copy(), faces if faces.size else None)
        for name, array in self._point_data(data).items():
            surface.point_data[name] = array
        return surface

    def picture(
        self,
        path: Path | None = None,
        *,
        values: ArrayLike | None = None,
        label: str = "",
        towards: ArrayLike = _picture.TOWARDS,
    ) -> Any:
        """Draws the mesh with Matplotlib, coloured by a value for each vertex, and returns the figure.

        With a path the picture is saved, and without one it is shown. The eye looks along `towards`, with z up.
        """
        return _picture.draw(self.positions, self.triangles, values, label, towards, path)
