"""Lifetimes. A C handle is freed once its object, every array that shows its memory, and every call have let go."""

from __future__ import annotations

import contextlib
import ctypes
import sys
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Callable, ClassVar, TypeVar

from ._arrays import wrong_type
from .errors import ArgumentError

Self = TypeVar("Self", bound="Handle")
SelfMember = TypeVar("SelfMember", bound="Member")


class Owner(ctypes.c_void_p):
    """A pointer that destroys what it points to."""

    free: Callable[..., None]

    # At exit, a daemon thread may still be in a call, and a Python allocator may be gone. The default argument
    # outlives this module's names.
    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing():
            self.free(self.value)


class Handle:
    """An object of the library. It is freed when it is no longer used, by destroy, or at the end of a with block."""

    __slots__ = ("__weakref__", "_handle", "_kept", "_scene")
    _free: ClassVar[Any]
    _handle: Owner
    _kept: set[object]
    _scene: Handle | None

    def __init__(self) -> None:
        kind = type(self)
        makers = [name for name in dir(kind) if name.startswith(("create", "build", "load"))]
        raise TypeError(f"a {kind.__name__} is made by {', '.join(makers) or 'the calls that return one'}")

    def _own(self, address: int | None) -> None:
        if not address:
            raise IndexError(f"there is no {type(self).__name__.lower()} with that number")
        self._handle = Owner(address)
        self._handle.free = self._free
        self._kept = set()
        self._scene = None

    @classmethod
    def _adopt(cls: type[Self], address: int | None) -> Self:
        made = cls.__new__(cls)
        made._own(address)
        return made

    def _configure(self, **settings: object) -> None:
        """Sets the properties that are not None. If one is refused, a traceback must not keep the handle in a scene."""
        try:
            for name, value in settings.items():
                if value is not None:
                    setattr(self, name, value)
        except BaseException:
            self.destroy()
            raise

    def _join(self, scene: Handle | None, is_kept: bool) -> None:
        """Keeps the scene alive, whose members would leave it otherwise. It may keep this object alive in turn."""
        self._scene = scene
        if scene is not None and is_kept:
            scene._kept.add(self)

    def destroy(self) -> None:
        """Gives up the handle now. What was made from it stays valid, and any other use of it raises an error."""
        if self._scene is not None:
            self._scene._kept.discard(self)
            self._scene = None
        with contextlib.suppress(AttributeError):
            del self._handle

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.destroy()

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled, as a Mesh or a Model can")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name == "_handle":
                raise ArgumentError(f"the {type(self).__name__} has been destroyed")
            return object.__getattribute__(self, name)


class Member(Handle):
    """A body or a tool, which a scene can give back as the very object that it was given."""

    __slots__ = ("user_data",)
    _living: ClassVar[weakref.WeakValueDictionary[int | None, Any]] = weakref.WeakValueDictionary()
    user_data: Any

    def _own(self, address: int | None) -> None:
        super()._own(address)
        self._living[address] = self
        self.user_data = None

    @classmethod
    def _find(cls: type[SelfMember], address: int | None) -> SelfMember | None:
        found: SelfMember | None = cls._living.get(address)
        return found

    def set_user_data(self, data: object) -> None:
        """Sets user_data, which is any object of the program's own. At first it is None."""
        self.user_data = data

    def get_user_data(self) -> Any:
        """Returns user_data."""
        return self.user_data


def pointer(value: object, kind: type[Handle], name: str) -> Owner:
    if not isinstance(value, kind):
        raise wrong_type(value, name, f"a {kind.__name__}")
    return value._handle


def pointers(values: Iterable[object], kind: type[Handle], name: str) -> ctypes.Array[ctypes.c_void_p]:
    owners = [pointer(value, kind, f"each of {name}") for value in values]
    array = (ctypes.c_void_p * len(owners))(*(owner.value for owner in owners))
    # An array of ctypes copies the addresses, and would let their owners go.
    vars(array)["owners"] = owners
    return array
