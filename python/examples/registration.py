"""Registers an organ to a camera's cloud, and tells how well that finds targets inside it.

    python3 registration.py [MESH] [--picture registration.png]

Lengths are in millimetres. The operation is made up with the same model that is then fitted, so the errors are lower
than a patient's would be. docs/benchmarks/registration.md takes its truth from finite elements.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import hssbem

Array = NDArray[np.float64]

LIVER_LABEL = 5
NOISE = 0.5


class Outcome(NamedTuple):
    """The fitted body, and each target's distance from its true place."""

    body: hssbem.Body
    errors_before: Array
    errors_after: Array


def make_label_map() -> tuple[NDArray[np.uint8], Array]:
    """Returns the voxels and the affine of two lobes, as nibabel would give those of a segmentation."""
    affine = np.diag([3.0, 3.0, 4.0, 1.0])
    affine[:3, 3] = -100, -75, -60
    x, y, z = (np.indices((76, 50, 30)).T @ affine[:3, :3].T + affine[:3, 3]).T
    right = ((x + 25) / 65) ** 2 + (y / 65) ** 2 + (z / 50) ** 2 < 1
    left = ((x - 40) / 75) ** 2 + ((y + 10) / 42) ** 2 + ((z - 12) / 26) ** 2 < 1
    return np.where(right | left, LIVER_LABEL, 0).astype(np.uint8), affine


def build_model(surface: hssbem.Mesh, triangle_count: int) -> hssbem.Model:
    """Builds an organ whose back, where x is low and y is high, does not deform."""
    mesh = surface.prepare(triangle_count).prepared
    depths = mesh.positions @ [-1, 1, 0]
    builder = hssbem.Builder(mesh, young=5000, poisson=0.45, unit=0.001)
    builder.fix(np.flatnonzero(depths > np.quantile(depths, 0.9)))
    return hssbem.Model.build(builder)


def operate(model: hssbem.Model) -> hssbem.Body:
    """Returns the truth: the organ shifted and turned by 6 degrees, with the end of a lobe lifted by 25 mm."""
    x = model.node_positions[:, 0]
    body = hssbem.Body(model)
    half_angle = np.radians(6) / 2
    shift = np.array([6.0, -4.0, 3.0])
    body.set_pose(shift, [np.cos(half_angle), 0, 0, np.sin(half_angle)])
    body.solve()
    end = np.flatnonzero(x > np.quantile(x, 0.96))
    body.set_displacements(end, body.displacements[end] + [0, 0, 25])
    body.solve()
    return body


def scan(mesh: hssbem.Mesh, random: np.random.Generator, count: int = 1500) -> Array:
    """Returns noisy points on the triangles that face a camera, which is in front and above."""
    corners = mesh.positions[mesh.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    seen_areas = normals @ [0, -0.6, 0.8]
    seen_areas[seen_areas < 0.3 * np.linalg.norm(normals, axis=1)] = 0
    hit = random.choice(len(corners), count, p=seen_areas / seen_areas.sum())
    points: Array = np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], count), corners[hit])
    return points + random.normal(0, NOISE, points.shape)


def place_targets(model: hssbem.Model, random: np.random.Generator) -> hssbem.Probe:
    """Returns a probe of points that are scattered through the organ, as tumours and vessels would be."""
    points = random.uniform(model.node_positions.min(axis=0), model.node_positions.max(axis=0), (300, 3))
    is_inside = hssbem.Probe.create_for_displacements(model, points).inside
    return hssbem.Probe.create_for_displacements(model, points[is_inside])


def register(model: hssbem.Model, seed: int = 0) -> Outcome:
    """Makes up an operation, and fits a body to a cloud of it."""
    random = np.random.default_rng(seed)
    truth = operate(model)
    cloud = scan(truth.deformed_mesh(), random)

    body = hssbem.Body(model)
    registration = hssbem.Registration(model)
    registration.set_cloud(cloud, noise=NOISE)
    registration.fit(body)

    targets = place_targets(model, random)
    moved, found = targets.get_displacements(truth), targets.get_displacements(body)
    return Outcome(body, np.linalg.norm(moved, axis=1), np.linalg.norm(found - moved, axis=1))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Registers an organ to a made-up cloud.")
    parser.add_argument("mesh", nargs="?", help="an organ in millimetres; by default it comes from a label map")
    parser.add_argument("--triangles", type=int, default=1000)
    parser.add_argument("--picture", help="a file in which to draw the fitted organ; this needs Matplotlib")
    options = parser.parse_args(arguments)

    if options.mesh:
        surface = hssbem.Mesh.read(options.mesh)
    else:
        surface = hssbem.Mesh.create_from_voxels(*make_label_map(), label=LIVER_LABEL, space="RAS")
    outcome = register(build_model(surface, options.triangles))
    for when, errors in ("before", outcome.errors_before), ("after", outcome.errors_after):
        print(f"{when}: {len(errors)} targets are off by {errors.mean():.1f} mm, and at most {errors.max():.1f} mm")
    if options.picture:
        outcome.body.picture(options.picture, label="displacement (mm)")


if __name__ == "__main__":
    main()
