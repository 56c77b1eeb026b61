"""What reads a body's answer: probes, displays, locators, warps and registrations."""

from __future__ import annotations

import math
import typing
from typing import Any

import numpy as np
import pytest
from cube import STRAIN, YOUNG, cube
from numpy.testing import assert_allclose

import hssbem
from hssbem import ArgumentError, Body, Display, Model, Probe


def test_a_probe_reads_the_fields_of_a_bar(stretched: Body, cut: Model) -> None:
    probe = Probe(stretched.model, [[0, 0, 0], [0.3, 0, 0.5], [0, 0, 1.1]])
    assert probe.inside.tolist() == [True, True, False]
    assert_allclose(probe.get_strains(stretched), [[0, 0, STRAIN, 0, 0, 0]] * 3, atol=2e-4)
    assert_allclose(probe.get_stresses(stretched), [[0, 0, YOUNG * STRAIN, 0, 0, 0]] * 3, atol=0.2)
    assert Probe.create_on_surface(stretched.model).cut(cut).point_count == cut.node_count


def test_stresses_are_measured() -> None:
    stresses = [[1, 3, 2, 0, 0, 0], [0, 0, 0, 1, 0, 0]]
    assert_allclose(hssbem.stress_get_von_mises(stresses), [math.sqrt(3)] * 2)
    values, directions = hssbem.stress_get_principal(stresses)
    assert_allclose(values, [[3, 2, 1], [1, 0, -1]], atol=1e-12)
    assert_allclose(abs(directions[0]), np.eye(3)[[1, 2, 0]], atol=1e-12)


def test_a_display_writes_into_a_wider_buffer(stretched: Body) -> None:
    mesh = cube().scale(0.5)
    display, buffer = Display.create_inside(stretched.model, mesh), np.full((98, 8), 7, np.float32)
    display.normals = np.tile([0.0, 0, 1], (98, 1))
    display.get_vertices(stretched, buffer[:, :3], buffer[:, 4:7])
    assert_allclose(buffer[:, 2], mesh.positions[:, 2] * (1 + STRAIN) + STRAIN, atol=2e-4)
    assert_allclose(buffer[:, 4:7], display.normals, atol=1e-2)
    assert (buffer[:, [3, 7]] == 7).all()
    wrong: Any
    for wrong in (buffer[::-1, :3], buffer[:, :6:2], buffer[1:, :3], np.zeros((98, 3))):
        with pytest.raises((ArgumentError, TypeError), match="positions"):
            display.get_vertices(stretched, wrong)


def test_a_cut_display_tells_where_its_parts_come_from(model: Model, cut: Model) -> None:
    display = Display(model, cube(3)).cut(cut)
    (parents, weights), positions = display.parents, display.mesh.positions
    outside = weights.any(axis=1)
    assert_allclose(np.einsum("ij,ijk->ik", weights, positions[parents])[outside], positions[outside], atol=0.05)
    assert set(display.sources) == {*range(108), hssbem.NO_TRIANGLE}


def test_a_locator_and_a_warp_follow_the_answer(stretched: Body) -> None:
    locator, mesh = hssbem.Locator(stretched.model), stretched.deformed_mesh()
    locator.update(stretched)
    found = locator.get_closest_points([[0.1, 0.2, 2], [0, 0, 9]], within=2)
    assert_allclose(found.distances, [1 - 2 * STRAIN, math.inf], atol=1e-3)
    assert_allclose(found.normals, [[0, 0, 1], [0, 0, 0]], atol=1e-3)
    assert_allclose(
        found.weights[0] @ mesh.positions[mesh.triangles[found.triangles[0]]], found.positions[0], atol=1e-6
    )
    assert_allclose(hssbem.Warp(stretched).get_displacements([0, 0, STRAIN]), [[0, 0, -STRAIN]], atol=1e-3)


@pytest.mark.parametrize("kind", ["cloud", "surface", "landmarks"])
def test_a_registration_finds_a_shift(model: Model, kind: str) -> None:
    shift, body, registration = [0.05, 0.02, 0.03], Body(model), hssbem.Registration(model)
    seen = cube(8).displace(shift)
    data = {
        "cloud": [seen.positions],
        "surface": [seen],
        "landmarks": [cube(1).positions / 2, cube(1).positions / 2 + shift],
    }
    getattr(registration, f"set_{kind}")(*typing.cast(Any, data[kind]), noise=0.001)
    registration.restart()
    registration.fit(body)
    assert_allclose(body.displacements, [shift] * 98, atol=0.005)
    assert max(registration.mean_distance, registration.rigid_distance, registration.landmark_error) < 0.005
    assert (min(registration.inlier_share, registration.seen_share) > 0.5) == (kind != "landmarks")
