"""What a scene keeps alive, and tools whose shape is a Python function."""

from __future__ import annotations

import math
import sys
from ctypes import byref, c_void_p
from typing import Callable

from numpy.typing import ArrayLike

from . import _api, _arrays, _callbacks, _handles, c, errors
from ._arrays import REAL, Floats, Reals
from .body import Body


class Tool(_api.ToolCalls):
    """A rigid shape, or several, that the program moves among bodies: Tool.create_sphere(radius) and its kin.

    See hssbem_tool_create_sphere(3).
    """

    __slots__ = ()

    @staticmethod
    def create_implicit(
        distance: Callable[[Reals], tuple[float, ArrayLike]],
        reach: float = math.inf,
        *,
        friction: float | None = None,
        sinking: float | None = None,
        enabled: bool | None = None,
        user_data: object = None,
    ) -> Tool:
        """Creates a tool from distance(point), which returns the signed distance to its surface and the gradient.

        The shape lies within `reach` of the origin. If the function raises, the step goes on as if the tool were far
        away, and then raises. See hssbem_tool_create_implicit(3).
        """
        _callbacks.require_callable(distance, "distance")

        def measure(point: int, gradient: int) -> float:
            value, direction = distance(_arrays.view(point, REAL, (3,), None).copy())
            written = _arrays.view(gradient, REAL, (3,), None, writable=True)
            written[:] = _arrays.fixed(direction, REAL, (3,), "the gradient")
            return _arrays.real(value, "the distance")

        callback, tool = _callbacks.guarded(c.hssbem_distance_callback, measure, sys.float_info.max), c_void_p()
        errors.check(c.hssbem_tool_create_implicit(callback, None, _arrays.real(reach, "reach"), byref(tool)))
        made = Tool._adopt(tool.value)
        # A callback of ctypes has no hash, but a function that holds it has.
        made._kept.add(lambda: callback)
        made._configure(friction=friction, sinking=sinking, enabled=enabled, user_data=user_data)
        return made

    def _calls_python(self) -> bool:
        return any(not isinstance(kept, Tool) or kept._calls_python() for kept in self._kept)


class Scene(_api.SceneCalls):
    """Holds bodies and tools, and finds their contacts: poses in, shapes and forces out.

    It keeps alive its bodies, tools, ties, grasps, blades, cutter and haptics, until they are removed or destroyed.
    One thread uses it, and all that is in it, at a time. See hssbem_scene_create(3).
    """

    __slots__ = ("_calls_python",)
    _calls_python: bool

    def _own(self, address: int | None) -> None:
        super()._own(address)
        self._calls_python = False

    def destroy(self) -> None:
        """Gives up the scene now, and all that it kept alive. Its bodies and tools can join another."""
        super().destroy()
        self._kept = {kept for kept in self._kept if isinstance(kept, Tool) and kept._calls_python()}

    def add_body(self, body: Body) -> None:
        """Adds a body, which can be in one scene at a time. See hssbem_scene_add_body(3)."""
        super().add_body(body)
        self._kept.add(body)

    def add_tool(self, tool: Tool) -> None:
        """Adds a tool, which can be in one scene at a time. See hssbem_scene_add_tool(3)."""
        super().add_tool(tool)
        self._kept.add(tool)
        self._calls_python |= tool._calls_python()

    def remove_body(self, body: Body) -> None:
        """Removes a body, which keeps its last answer until it is solved again."""
        super().remove_body(body)
        self._kept.discard(body)

    def remove_tool(self, tool: Tool) -> None:
        """Removes a tool."""
        super().remove_tool(tool)
        # A grasp or haptics may still hold the C tool, which needs its function.
        if not tool._calls_python():
            self._kept.discard(tool)

    def step(self, seconds: float) -> None:
        """Lets a positive time pass: sweeps the tools to their poses, and solves the bodies with their contacts.

        After it no two triangles cross. Other threads run meanwhile. See hssbem_scene_step(3).
        """
        if not self._calls_python:
            return _api.SceneCalls.step(self, seconds)
        with _callbacks.interruptible():
            return _api.SceneCalls.step(self, seconds)

    def add_dents(self, body: Body, positions: Floats, normals: Floats | None = None) -> None:
        """Adds, in place, the dents that a body's mesh is too coarse to show to what Display.get_vertices gave."""
        count = len(positions)
        rows = *_arrays.vertex_rows(positions, count, "positions"), *_arrays.vertex_rows(normals, count, "normals")
        errors.check(c.hssbem_scene_add_dents(self._handle, _handles.pointer(body, Body, "body"), count, *rows))
