"""A setting is a keyword, a property and a pair of methods."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from cube import YOUNG, cube, cube_builder, slab

import hssbem
from hssbem import Body, Builder, Model, Scene, Ties, Tool


def make(kind: str, model: Model, **settings: Any) -> Any:
    scene, body = Scene(), Body(model)
    tool = Tool.create_capsule(0.1, [0, 0, 0], [1, 0, 0])
    scene.add_body(body)
    scene.add_tool(tool)
    makers: dict[str, tuple[Any, ...]] = {
        "builder": (Builder, cube(), YOUNG, 0),
        "body": (Body, model),
        "scene": (Scene,),
        "tool": (Tool.create_sphere, 1),
        "implicit": (Tool.create_implicit, slab),
        "grasp": (hssbem.Grasp, scene, tool, 0, 0),
        "blade": (hssbem.Blade, scene, tool, 0, [0, 0, 0], [1, 0, 0], 1),
        "haptics": (hssbem.Haptics, scene, tool, 1, 1),
        "ties": (Ties.create_ligaments_to_world, scene, body, [30, 31], [0, 0, 5], 1, 1),
        "krylov": (hssbem.Krylov.create_cg, 3),
        "registration": (hssbem.Registration, model),
    }
    maker, *arguments = makers[kind]
    return maker(*arguments, **settings)


SETTINGS: dict[str, dict[str, Any]] = {
    "builder": {
        "method": hssbem.Method.COLLOCATION,
        "tolerance": 0.1,
        "unit": 0.5,
        "density": 3,
        "mode_count": 2,
        "memory_limit": 2**33,
        "refinement": (0.25, 500),
        "progress": print,
        "parallel": ThreadPoolExecutor(1),
    },
    "body": {
        "young": 5,
        "gravity": [1, 2, 3],
        "free_motions_held": True,
        "budget": (0.5, 7),
        "pose": ([1, 2, 3], [0, 1, 0, 0]),
        "large_rotation": False,
        "stiffening": 2,
        "damping": (0.5, 0.25),
        "relaxation": ([1, 2], [3, 4]),
        "user_data": "liver",
    },
    "scene": {"budget": (0.5, 7)},
    "tool": {"friction": 0.5, "sinking": 0.25, "enabled": False, "user_data": "tip"},
    "implicit": {"friction": 0.5, "enabled": False, "user_data": "tip"},
    "grasp": {"slip_force": 3},
    "blade": {"cutting_force": 3, "switched_on": True},
    "haptics": {"stall": (0.5, 0.25)},
    "ties": {"strength": 3, "lengths": [7, 8]},
    "krylov": {"tolerance": 0.25, "budget": 7, "preconditioner": abs},
    "registration": {"pose_known": True},
}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in SETTINGS for name in SETTINGS[kind]])
def test_a_setting_reads_back(heavy: Model, kind: str, name: str) -> None:
    value = SETTINGS[kind][name]
    assigned, called = make(kind, heavy), make(kind, heavy)
    setattr(assigned, name, value)
    getattr(called, f"set_{name}")(*(value if isinstance(value, tuple) else [value]))
    for made in (make(kind, heavy, **{name: value}), assigned, called):
        np.testing.assert_equal(getattr(made, name), value)
        np.testing.assert_equal(getattr(made, f"get_{name}")(), value)


def test_the_first_number_of_a_setting_may_stand_alone(model: Model) -> None:
    assert Body(model, budget=0.5).budget == (0.5, 0)
    assert cube_builder(refinement=0.25).refinement == (0.25, 8000)


def test_a_change_that_would_be_lost_is_refused(body: Any) -> None:
    with pytest.raises(ValueError, match="read-only"):
        body.gravity[2] = -9.8
    with pytest.raises(AttributeError):
        body.yuong = 1


def test_a_scene_has_settings_for_each_pair(scene: Scene, body: Body, model: Model) -> None:
    other, tool = Body(model, pose=([5, 0, 0], None)), Tool.create_sphere(1)
    scene.add_body(other)
    scene.add_tool(tool)
    for name, members, value in [
        ("body_enabled", [body], False),
        ("tool_collides", [tool, body], False),
        ("bodies_collide", [body, other], False),
        ("tool_friction", [tool, body], 0.5),
        ("bodies_friction", [body, other], 0.25),
    ]:
        assert getattr(scene, f"get_{name}")(*members) != value
        getattr(scene, f"set_{name}")(*members, value)
        assert getattr(scene, f"get_{name}")(*members) == value
