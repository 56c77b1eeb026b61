"""Tools, contacts, ties, grasps, haptics and blades."""

from __future__ import annotations

import numpy as np
import pytest
from cube import YOUNG, cube, layer, press
from numpy.testing import assert_allclose, assert_array_equal

import hssbem
from hssbem import Body, Model, Scene, Ties, Tool

TOP = layer(cube(), 1)


def test_a_plane_compresses_the_bar(scene: Scene, body: Body) -> None:
    tool = Tool.create_plane([0, 0, -1])
    scene.reserve_contacts(300)
    press(scene, tool)
    contacts, force = scene.contacts, tool.force.force
    assert scene.convergence.is_finished
    assert_allclose(force, [0, 0, 4 * YOUNG * 0.05], atol=20)
    assert_allclose(contacts.forces.sum(axis=0), -force, atol=1e-3)
    assert_allclose(tool.get_part_force(0), tool.force)
    assert_allclose(tool.pose.position, [0, 0, 0.9], atol=0.02)
    assert scene.get_pressures(body) @ body.model.node_areas == pytest.approx(force[2], rel=0.01)
    for index in (0, scene.contact_count - 1):
        assert scene.get_contact_pair(index) == (body, tool, None)
        np.testing.assert_equal([*scene.get_contact(index), body, tool, None], [column[index] for column in contacts])


def test_a_snapshot_restores_the_bits_and_a_reset_the_rest_shape(scene: Scene, body: Body) -> None:
    tool = Tool.create_mesh(cube(1).scale(2))
    press(scene, tool, 3)
    snapshot = hssbem.Snapshot(scene)
    scene.step(0.01)
    snapshot.save()
    pressed = body.displacements
    scene.reset()
    assert not body.displacements.any()
    snapshot.restore()
    assert_array_equal(body.displacements, pressed)
    assert snapshot.byte_count > pressed.nbytes
    assert pressed[:, 2].min() < -0.05


def test_a_ray_meets_the_body(scene: Scene, body: Body) -> None:
    hit, mesh = scene.cast_ray([0.1, 0.2, 3], [0, 0, -1]), cube()
    assert (hit.body, hit.distance) == (body, pytest.approx(2))
    assert_allclose(hit.weights @ mesh.positions[mesh.triangles[hit.triangle_index]], [0.1, 0.2, 1], atol=1e-6)
    assert scene.cast_ray([0, 0, 3], [0, 0, 1]).body is None


def test_dents_keep_vertices_out_of_a_tip(scene: Scene, body: Body) -> None:
    tool = Tool.create_sphere(0.1, sinking=0.1)
    press(scene, tool, 1.1)
    positions, normals = hssbem.Display(body.model, cube()).get_vertices(body)
    assert np.linalg.norm(positions - tool.pose.position, axis=1).min() < 0.099
    scene.add_dents(body, positions, normals)
    assert np.linalg.norm(positions - tool.pose.position, axis=1).min() > 0.099


def test_a_part_of_an_instrument_moves(scene: Scene) -> None:
    tool = Tool.create_instrument([Tool.create_sphere(1), Tool.create_sphere(2)])
    tool.move_part(1, [1, 2, 3])
    tool.teleport([0, 0, 9])
    assert (tool.part_count, tool.get_part_pose(1).position.tolist()) == (2, [1, 2, 3])


def test_ligaments_pull_until_they_are_released(scene: Scene, body: Body) -> None:
    points, tool = cube().positions[TOP] + [0, 0, 1], Tool.create_sphere(0.1)
    ties = Ties.create_ligaments_to_world(scene, body, TOP, points, young=10, area=0.1, lengths=0.5)
    scene.step(0.01)
    every = ties.ties
    assert_allclose(every.ends[:, 1], points)
    assert_allclose(every.forces.sum(axis=0), ties.total.force, atol=1e-9)
    assert (ties.total.force[2], ties.total.area) == pytest.approx((25, 2.5), rel=0.1)
    np.testing.assert_equal(list(ties.get_tie(24)), [column[24] for column in every])
    ties.release([0])
    tool.teleport(points[1])
    assert ties.release_near(tool, distance=0.1) == 1
    assert ties.ties.states[:3].tolist() == [hssbem.TieState.RELEASED] * 2 + [hssbem.TieState.INTACT]
    ties.restore()
    assert ties.intact_count == 25


def test_ties_join_two_bodies(scene: Scene, body: Body) -> None:
    other = Body(body.model, pose=([2.1, 0, 0], None))
    scene.add_body(other)
    scene.step(0.01)
    ends = Ties.create_ligaments(scene, body, other, TOP[:2], TOP[2:4], 1, 1).ties.ends
    assert_allclose(ends, np.stack([cube().positions[TOP[:2]], cube().positions[TOP[2:4]] + [2.1, 0, 0]], 1), atol=1e-3)
    assert 15 <= Ties.create_adhesion(scene, body, other, 0.2).count <= 25
    sutures = Ties.create_sutures(scene, 3, 1, 1)
    sutures.add(body, [0, 0, 1], other, [2, 0, 1])
    sutures.add(body, [0, 0, 1], other_point=[0, 0, 2])
    assert (sutures.count, sutures.capacity) == (2, 3)
    sutures.clear()
    assert sutures.count == 0


def test_a_grasp_lifts_what_it_touches(scene: Scene, body: Body) -> None:
    tool = Tool.create_sphere(0.3)
    press(scene, tool, 1.3)
    grasp = hssbem.Grasp(scene, tool, 0, 0)
    grasp.attach()
    tool.move([0, 0, 1.4])
    scene.step(0.01)
    assert grasp.holds(body)
    assert grasp.force.force[2] < 0
    grasp.release()
    assert grasp.state is hssbem.GraspState.EMPTY


def test_haptics_push_back_within_the_limit(scene: Scene) -> None:
    tool = Tool.create_sphere(0.3)
    scene.add_tool(tool)
    tool.teleport([0, 0, 1.4])
    haptics = hssbem.Haptics(scene, tool, most_force=2, most_stiffness=1000)
    assert haptics.proxy.position.tolist() == [0, 0, 1.4]
    for tick in range(40):
        force = haptics.update(0.01 * tick, [0, 0, 1.4 - 0.005 * tick]).force
        scene.step(0.01)
    assert 0 < force[2] <= 2 + 1e-9


def test_a_blade_gives_the_body_a_cut_model(scene: Scene, body: Body, model: Model) -> None:
    start, end = [0, -2, 0], [0, 2, 0]
    tool = Tool.create_capsule(0.02, start, end)
    scene.add_tool(tool)
    blade, cutter = hssbem.Blade(scene, tool, 0, start, end, 1, switched_on=True), hssbem.Cutter(scene)
    assert (cutter.copy_sheet(body), cutter.is_idle) == (None, True)
    for z in np.linspace(1.2, 0.1, 12):
        tool.move([0.2, 0, z])
        scene.step(0.01)
    swept = cutter.copy_sheet(body)
    assert swept is not None
    assert_allclose(swept.positions[:, 0], 0.2, atol=0.05)
    assert blade.is_in(body)
    assert_allclose(blade.force, tool.force.force, atol=1e-6)
    assert cutter.update() == (None, True)
    changed, cut = cutter.run()
    assert changed is body is cutter.update().changed
    cutter.destroy()
    assert body.model == cut != model


def test_scissors_need_two_jaws_and_stitches_a_cut(cut: Model) -> None:
    scene, body, jaw = Scene(), Body(cut), Tool.create_capsule(0.1, [0, 0, 0], [1, 0, 0])
    tool = Tool.create_instrument([jaw, jaw])
    scene.add_body(body)
    scene.add_tool(tool)
    assert hssbem.Blade.create_scissors(scene, tool, 0, 1, [0, 0, 0], [1, 0, 0], 3).cutting_force == 3
    ends = Ties.create_stitches(scene, body).ties.ends
    assert len(ends) > 0
    assert_allclose(ends[..., 0], 0.2, atol=0.05)
