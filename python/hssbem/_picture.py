"""Draws a shaded surface with Matplotlib, which needs no display."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import REAL, Indices, Path, Reals
from .errors import ArgumentError

TOWARDS = (-0.3, 1.0, -0.6)
TISSUE = (0.8, 0.42, 0.38)
AMBIENT_LIGHT = 0.35


def _eye_axes(towards: ArrayLike) -> Reals:
    """Returns the unit vectors to the right, upwards and away, as rows."""
    away = _arrays.fixed(towards, REAL, (3,), "towards")
    if not away.any() or not np.isfinite(away).all():
        raise ArgumentError("towards must be a direction")
    right = np.array([away[1], -away[0], 0.0]) if away[:2].any() else np.array([1.0, 0.0, 0.0])
    axes = np.array([right, np.cross(right, away), away])
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))


def draw(
    positions: Reals, triangles: Indices, values: ArrayLike | None, label: str, towards: ArrayLike, path: Path | None
) -> Any:
    from matplotlib import cm, collections, colors, figure

    if len(triangles) == 0:
        raise ArgumentError("the mesh has no triangles to draw")
    points = positions @ _eye_axes(towards).T
    far_to_near = triangles[np.argsort(-points[triangles, 2].sum(axis=1))]
    corners = points[far_to_near]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facing = np.abs(normals[:, 2]) / np.maximum(np.linalg.norm(normals, axis=1), np.finfo(REAL).tiny)

    if path is None:
        from matplotlib import pyplot

        canvas = pyplot.figure(layout="constrained")
    else:
        canvas = figure.Figure(layout="constrained")
    axes = canvas.add_subplot(aspect="equal")
    paint = np.array(TISSUE)
    if values is not None:
        numbers = _arrays.fixed(values, REAL, (len(positions),), "values")
        scale = cm.ScalarMappable(colors.Normalize(np.nanmin(numbers), np.nanmax(numbers)), "viridis")
        paint = scale.to_rgba(numbers[far_to_near].mean(axis=1))[:, :3]
        canvas.colorbar(scale, ax=axes, label=label, shrink=0.6)
    shaded = paint * (AMBIENT_LIGHT + (1 - AMBIENT_LIGHT) * facing[:, None])
    # Edges of the faces' own colour close the seams that smoothing would leave between them.
    axes.add_collection(
        collections.PolyCollection(corners[..., :2], facecolors=shaded, edgecolors=shaded, linewidths=0.3)
    )
    axes.autoscale()
    axes.set_axis_off()
    if path is None:
        pyplot.show()
    else:
        canvas.savefig(os.fsdecode(path), dpi=150, bbox_inches="tight")
    return canvas
