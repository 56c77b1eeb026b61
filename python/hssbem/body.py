"""A body's relaxation, and its answer as a mesh or a picture."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import byref, c_size_t
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import hssbem

from . import _api, _arrays, _picture, c, errors
from ._arrays import Path, Reals, address
from .mesh import Mesh


class BodyRelaxation(NamedTuple):
    """What hssbem_body_get_relaxation gives."""

    ratios: Reals
    seconds: Reals


class Body(_api.BodyCalls):
    """One instance of a model, with its conditions and its last answer: Body(model).

    One thread uses it at a time. See hssbem_body_create(3).
    """

    __slots__ = ()

    def get_relaxation(self) -> BodyRelaxation:
        """Returns the ratios and the times that were set. See hssbem_body_set_relaxation(3)."""
        count = c_size_t()
        errors.check(c.hssbem_body_get_relaxation(self._handle, byref(count), None, None))
        ratios, seconds = np.empty(count.value), np.empty(count.value)
        errors.check(c.hssbem_body_get_relaxation(self._handle, None, address(ratios), address(seconds)))
        return BodyRelaxation(ratios, seconds)

    @property
    def relaxation(self) -> BodyRelaxation:
        """The ratios and the times of the body's Prony series."""
        return _arrays.frozen(self.get_relaxation())

    @relaxation.setter
    def relaxation(self, value: Sequence[ArrayLike]) -> None:
        self.set_relaxation(*value)

    def _vertex_displacements(self) -> Reals:
        model = self.model
        if model.method == _api.Method.GALERKIN:
            return self.displacements
        # The nodes of collocation are not the vertices.
        display = hssbem.Display(model, model.mesh)
        return display.get_vertices(self).positions - model.mesh.positions

    def deformed_mesh(self) -> Mesh:
        """Returns the model's mesh, where the last answer puts it."""
        return self.model.mesh.displace(self._vertex_displacements())

    def to_pyvista(self) -> Any:
        """Returns the deformed surface as a pyvista.PolyData, with the array "displacement"."""
        moved = self._vertex_displacements()
        return self.model.mesh.displace(moved).to_pyvista({"displacement": moved})

    def to_meshio(self) -> Any:
        """Returns the deformed surface as a meshio.Mesh, with the array "displacement"."""
        moved = self._vertex_displacements()
        return self.model.mesh.displace(moved).to_meshio({"displacement": moved})

    def picture(
        self,
        path: Path | None = None,
        *,
        values: ArrayLike | None = None,
        label: str = "",
        towards: ArrayLike = _picture.TOWARDS,
    ) -> Any:
        """Draws the deformed surface as Mesh.picture does. Without values, the colour is the displacement's length."""
        moved = self._vertex_displacements()
        if values is None:
            values, label = np.linalg.norm(moved, axis=1), label or "displacement"
        return self.model.mesh.displace(moved).picture(path, values=values, label=label, towards=towards)
