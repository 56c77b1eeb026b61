"""Objects can be dropped in any order, and nothing leaks."""

from __future__ import annotations

import copy
import gc
import pickle
import typing
import weakref
from typing import Any, Callable

import numpy as np
import pytest
from cube import cube, layer, press, run_python, sheet, slab
from numpy.testing import assert_allclose, assert_array_equal

import hssbem
from hssbem import ArgumentError, Body, Model, Scene, Ties, Tool


def test_a_destroyed_object_raises(model: Model) -> None:
    with Body(model) as body:
        other = Body(body.model)
    body.destroy()
    for use in (body.solve, lambda: body.young, lambda: other.copy_answer(body)):
        with pytest.raises(ArgumentError, match="Body has been destroyed"):
            use()


def test_a_scene_keeps_what_acts_in_it_until_it_is_destroyed(model: Model) -> None:
    scene, body, tool = Scene(), Body(model), Tool.create_sphere(1)
    scene.add_body(body)
    scene.add_tool(tool)
    kept: list[Any] = [
        weakref.ref(one) for one in (body, tool, hssbem.Grasp(scene, tool, 0, 0), Ties.create_clips(scene, 1, 0, 1))
    ]
    del body, tool
    gc.collect()
    assert all(one() is not None for one in kept)
    scene.destroy()
    assert all(one() is None for one in kept)


def test_removed_members_are_let_go(model: Model) -> None:
    scene, body, tool = Scene(), Body(model), Tool.create_sphere(1)
    scene.add_body(body)
    scene.add_tool(tool)
    scene.remove_body(body)
    scene.remove_tool(tool)
    kept: list[Any] = [weakref.ref(body), weakref.ref(tool)]
    del body, tool
    assert [one() for one in kept] == [None, None]


def test_ties_whose_keyword_is_refused_do_not_act(scene: Scene, body: Body) -> None:
    with pytest.raises(ArgumentError) as caught:
        Ties.create_adhesion_to_world(scene, body, layer(cube(), 1), strength=-1)
    body.set_pose([0, 0, -0.01])
    scene.step(0.01)
    assert_allclose(body.displacements[:, 2], -0.01, atol=1e-4)
    assert caught.traceback


@pytest.mark.parametrize(
    "wrap",
    [
        lambda tool: tool,
        lambda tool: Tool.create_instrument([tool]),
        lambda tool: Tool.create_instrument(typing.cast(Any, iter([tool]))),
    ],
)
def test_a_dropped_implicit_tool_keeps_its_function(scene: Scene, body: Body, wrap: Callable[[Tool], Tool]) -> None:
    def distance(point: Any) -> Any:
        return slab(point)

    function, tool = weakref.ref(distance), wrap(Tool.create_implicit(distance))
    del distance
    gc.collect()
    assert function() is not None
    press(scene, tool)
    tool.destroy()
    del tool
    gc.collect()
    scene.step(0.01)
    assert body.displacements[:, 2].min() == pytest.approx(-0.1, abs=0.02)


def test_a_body_has_the_cut_model_after_a_handover(body: Body, model: Model, cut: Model) -> None:
    before = body.model
    hssbem.Handover(body=body, cut=cut).apply()
    assert before == model != body.model
    assert body.model in {cut}
    assert len(body.displacements) == cut.node_count > model.node_count


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_meshes_and_models_can_be_copied(model: Model, body: Body, clone: Callable[[Any], Any]) -> None:
    mesh = sheet().to_space("RAS").with_texture_coordinates(np.arange(12).reshape(2, 3, 2))
    for name in ("positions", "triangles", "space", "texture_coordinates"):
        assert_array_equal(getattr(clone(mesh), name), getattr(mesh, name))
    assert clone(model).save_to_memory() == model.save_to_memory()
    with pytest.raises(TypeError, match="cannot be copied"):
        clone(body)


LEAKS = """
import ctypes, gc, random
import hssbem as h
from cube import *

blocks = {}
def allocate(size):
    block = ctypes.create_string_buffer(size)
    blocks[ctypes.addressof(block)] = block
    return ctypes.addressof(block)
def release(address, size):
    assert len(blocks.pop(address)) == size

saved = h.Model.build(cube_builder(2)).save_to_memory()
h.set_allocator(allocate, release)
assert h.get_allocator() == (allocate, release)

def use(seed):
    model = h.Model.load_from_memory(saved)
    scene, body, part = h.Scene(), h.Body(model), h.Tool.create_implicit(slab)
    tool = h.Tool.create_instrument([part])
    body.user_data = scene
    scene.add_body(body)
    press(scene, tool)
    made = [model, model.mesh, scene, body, part, tool, h.Grasp(scene, tool, 0, 0), h.Haptics(scene, tool, 1, 1)]
    made += [h.Ties.create_clips(scene, 1, 0, 1), h.Cutter(scene), h.Snapshot(scene), h.Locator(model)]
    made += [h.Display(model, model.mesh).mesh, h.Selection(model.mesh), h.Warp(body)]
    assert blocks
    random.Random(seed).shuffle(made)
    for one in made[: 3 * seed]:
        one.destroy()

for seed in range(7):
    use(seed)
    gc.collect()
    assert not blocks, seed

h.set_allocator(lambda size: 1 // 0, release)
try:
    cube()
except h.OutOfMemoryError:
    print("no memory")
h.set_allocator(None, None)
assert cube().vertex_count == 98
"""


def test_every_block_is_freed_in_any_order_and_in_cycles() -> None:
    ended = run_python(LEAKS)
    assert (ended.stderr, ended.stdout, ended.returncode) == ("", "no memory\n", 0)
