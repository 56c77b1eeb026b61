"""Conditions and answers, against the stretching of a bar."""

from __future__ import annotations

from typing import Any

import numpy as np
import pytest
from cube import STRAIN, YOUNG, cube, layer
from numpy.testing import assert_allclose

import hssbem
from hssbem import Body, Model, Tool

POINTS, TOP = cube().positions, layer(cube(), 1)
UP = np.array([0, 0, 1.0])
STRETCH = STRAIN * (POINTS[:, 2:] + 1) * UP
FORCE = 4 * YOUNG * STRAIN


def test_a_stretched_bar_has_its_force_and_energy(stretched: Body) -> None:
    assert_allclose(stretched.displacements, STRETCH, atol=1e-4)
    assert stretched.forces[TOP, 2].sum() == pytest.approx(FORCE, rel=0.01)
    assert_allclose(stretched.get_node_forces(TOP), stretched.forces[TOP], atol=1e-3)
    assert stretched.strain_energy == pytest.approx(FORCE * STRAIN, rel=0.01)
    assert stretched.has_converged is True
    assert stretched.convergence.error <= 1e-4
    assert_allclose(stretched.deformed_mesh().positions, POINTS + STRETCH, atol=1e-4)


@pytest.mark.parametrize("kind", ["forces", "pressure", "springs", "surface_springs", "rows", "one_sided_rows"])
def test_each_condition_stretches_the_bar(stretched: Body, kind: str) -> None:
    faces = np.flatnonzero(np.isin(cube().triangles, TOP).all(axis=1))
    tractions = stretched.forces[TOP, 2] / stretched.model.node_areas[TOP]
    conditions: dict[str, tuple[Any, ...]] = {
        "forces": (TOP, stretched.forces[TOP]),
        "pressure": (faces, -YOUNG * STRAIN),
        "springs": (TOP, 1e7 * np.eye(3), STRETCH[TOP]),
        "surface_springs": (TOP, np.multiply.outer(tractions / (2 * STRAIN), np.eye(3)), 2 * STRETCH[TOP]),
        "rows": (TOP, None, UP, None, 2 * STRAIN),
        "one_sided_rows": (np.column_stack([0 * TOP, TOP, 0 * TOP]), [0, 1, 0], UP, np.zeros(25), 2 * STRAIN),
    }
    stretched.restart()
    assert not stretched.displacements.any()
    getattr(stretched, f"add_{kind}")(*conditions[kind])
    stretched.solve()
    assert_allclose(stretched.displacements, STRETCH, atol=2e-4)
    if "rows" in kind:
        assert stretched.get_row_forces(0, 25).sum() == pytest.approx(FORCE, rel=0.01)


def test_the_compliance_inverts_the_forces(body: Body) -> None:
    matrix = body.get_compliance(TOP, directions=UP)
    forces = np.linalg.solve(matrix, np.full(25, 2 * STRAIN))
    assert forces.sum() == pytest.approx(FORCE, rel=0.01)
    assert_allclose(body.apply_compliance(TOP, directions=UP, forces=forces), 2 * STRAIN, rtol=0.01)


def test_rows_need_their_capacity(body: Body) -> None:
    nodes = np.repeat(TOP, 40)
    with pytest.raises(hssbem.CapacityError):
        body.add_rows(nodes, directions=UP, targets=0)
    body.reserve_rows(1000)
    body.add_rows(nodes, directions=UP, targets=0)


def test_an_answer_is_copied_and_cleared(stretched: Body) -> None:
    other = Body(stretched.model)
    stretched.copy_answer(other)
    stretched.clear()
    stretched.solve()
    assert_allclose(stretched.displacements, 0, atol=1e-6)
    assert_allclose(other.displacements, STRETCH, atol=1e-4)
    stretched.reset()
    assert stretched.large_rotation


@pytest.mark.parametrize("numbers", [None, [1, 0]])
def test_landmarks_pull_points_inside(body: Body, numbers: list[int] | None) -> None:
    points, targets = np.array([[0, 0, 0.5], [0.5, 0, 0]]), [[0.01, 0, 0], [0, 0.01, 0]]
    landmarks = hssbem.Landmarks(body.model, points)
    body.reserve_landmarks(landmarks, 0)
    body.add_landmarks(landmarks, numbers, target_displacements=targets)
    body.solve()
    probe = hssbem.Probe.create_for_displacements(body.model, points[numbers or [0, 1]])
    assert landmarks.count == 2
    assert_allclose(probe.get_displacements(body), targets, atol=2e-4)


def test_a_bone_and_a_pose_move_the_body(heavy: Model) -> None:
    body = Body(heavy, pose=([0, 0, 0], [1, 0, 0, 1]))
    body.solve()
    assert_allclose(body.get_rotations([20, 30]), [[[0, -1, 0], [1, 0, 0], [0, 0, 1]]] * 2, atol=1e-3)
    body = Body(heavy)
    body.set_bone(0, [0.1, 0.2, 0.3])
    body.solve()
    assert_allclose(body.displacements, [body.get_bone(0).position] * heavy.node_count, atol=1e-3)


def test_anchors_are_released(body: Body) -> None:
    anchors, tool = body.model.anchors, Tool.create_sphere(0.1)
    body.reserve_releases(2)
    body.release_anchors(anchors[:1])
    tool.teleport(POINTS[anchors[1]])
    assert body.release_anchors_near(tool, distance=0.1) == 1
    assert body.get_anchored(anchors[:3]).tolist() == [False, False, True]


def test_a_body_swings_and_settles(heavy: Model) -> None:
    body = Body(heavy, gravity=[1, 0, 0], large_rotation=False)
    body.advance(0.01)
    assert_allclose(body.velocities, body.displacements / 0.01, atol=1e-6)
    shapes = np.array([heavy.get_mode_shape(mode) for mode in range(4)])
    rest = body.displacements - np.tensordot(body.mode_amplitudes, shapes, 1)
    body.remove_modes(4)
    assert_allclose(body.displacements, rest, atol=1e-6)
    body.settle()
    assert not body.velocities.any()
