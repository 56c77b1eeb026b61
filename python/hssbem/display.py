"""A display's vertices, which can be written straight into a renderer's buffer."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from . import _api, _arrays, _handles, c, errors
from ._arrays import Floats
from .body import Body


class DisplayVertices(NamedTuple):
    """What hssbem_display_get_vertices gives."""

    positions: Floats
    normals: Floats


class Display(_api.DisplayCalls):
    """Moves a detailed mesh or a point set with a body: Display(model, mesh). See hssbem_display_create(3)."""

    __slots__ = ()

    def get_vertices(
        self, body: Body, positions: Floats | None = None, normals: Floats | None = None
    ) -> DisplayVertices:
        """Returns the position and the unit normal of each vertex, for the body's last answer.

        They are written into the arrays of float32 that are given, which may be columns of a wider one.
        """
        count = self.vertex_count
        positions = np.empty((count, 3), np.float32) if positions is None else positions
        normals = np.empty((count, 3), np.float32) if normals is None else normals
        rows = *_arrays.vertex_rows(positions, count, "positions"), *_arrays.vertex_rows(normals, count, "normals")
        errors.check(c.hssbem_display_get_vertices(self._handle, _handles.pointer(body, Body, "body"), count, *rows))
        return DisplayVertices(positions, normals)
