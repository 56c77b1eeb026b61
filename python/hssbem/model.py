"""Building a model, its bytes, and its window."""

from __future__ import annotations

import subprocess
import tempfile
from ctypes import byref, c_void_p
from typing import Any

import numpy as np

import _hssbem_command

from . import _api, _handles, c, errors
from ._arrays import address
from .builder import Builder


class Model(_api.ModelCalls):
    """The precomputed, immutable data of an organ, from Model.build(builder) or Model.load(path).

    Any number of bodies and threads may share it, and it can be pickled. See hssbem_model_destroy(3).
    """

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<hssbem.Model of {self.node_count} nodes and {self.anchor_count} anchors>"

    def __eq__(self, other: object) -> bool:
        """Tells whether two objects stand for the same model, as body.model and the one that it was made from do."""
        return isinstance(other, Model) and self._handle.value == other._handle.value

    def __hash__(self) -> int:
        return hash(self._handle.value)

    def __reduce__(self) -> Any:
        return Model.load_from_memory, (self.save_to_memory(),)

    @staticmethod
    def build(builder: Builder) -> Model:
        """Precomputes a model. It shows its progress, and stops on Ctrl-C. See hssbem_model_build(3)."""
        _handles.pointer(builder, Builder, "builder")
        return Model._adopt(builder._build())

    def save_to_memory(self) -> bytearray:
        """Returns the bytes that save would put in a file."""
        saved = bytearray(self.saved_size)
        errors.check(c.hssbem_model_save_to_memory(self._handle, len(saved), address(np.frombuffer(saved, np.uint8))))
        return saved

    @staticmethod
    def load_from_memory(saved: bytes | bytearray | memoryview) -> Model:
        """Reads a model from saved bytes."""
        array, model = np.frombuffer(saved, np.uint8), c_void_p()
        errors.check(c.hssbem_model_load_from_memory(len(array), address(array), byref(model)))
        return Model._adopt(model.value)

    def view(self, *options: str) -> None:
        """Opens a window in which to poke, grasp and cut the organ, until it is closed. See hssbem-view(1)."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(f"{folder}/model.hssbem")
            command = [_hssbem_command.PROGRAM, "view", f"{folder}/model.hssbem", *options]
            ended = subprocess.run(command, stderr=subprocess.PIPE, check=False)
        if ended.returncode != 0:
            raise RuntimeError(errors.text(ended.stderr).strip())
