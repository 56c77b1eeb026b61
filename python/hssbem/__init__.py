"""Real-time deformation of organs with HSS-compressed boundary elements.

The names are those of C: hssbem_body_add_forces(body, ...) is body.add_forces(...), and hssbem_body_create(model) is
Body(model). Counts come from the arrays, outputs are returned, and a failure raises an Error.
"""

from __future__ import annotations

import typing

from ._api import *  # noqa: F403
from ._api import version
from .body import Body as Body
from .body import BodyRelaxation as BodyRelaxation
from .builder import Builder as Builder
from .display import Display as Display
from .display import DisplayVertices as DisplayVertices
from .errors import *  # noqa: F403
from .memory import get_allocator as get_allocator
from .memory import set_allocator as set_allocator
from .mesh import Mesh as Mesh
from .model import Model as Model
from .registration import Registration as Registration
from .scene import Scene as Scene
from .scene import Tool as Tool
from .solvers import Hss as Hss
from .solvers import Krylov as Krylov

__version__ = version()

# Modules such as mesh and body would replace a program's variables. Type checkers cannot read a list that is computed.
if not typing.TYPE_CHECKING:
    __all__ = sorted(
        name
        for name, value in globals().items()
        if not name.startswith("_") and name != "annotations" and not isinstance(value, type(typing))
    )

    def __dir__() -> list[str]:
        return [*__all__, "__version__", "c"]
