"""Failures are exceptions with the library's message."""

from __future__ import annotations

import pickle
from pathlib import Path

import pytest
from cube import YOUNG, cube_builder, sheet

import hssbem
from hssbem import Builder, Mesh, Model


def test_each_status_has_a_class_that_survives_pickling() -> None:
    kinds = hssbem.Error.__subclasses__()
    assert {kind("").status_name for kind in kinds} == {name for name in vars(hssbem.c) if "HSSBEM_ERROR_" in name}
    for kind in kinds:
        copied = pickle.loads(pickle.dumps(kind("the cause")))
        assert (type(copied), str(copied)) == (kind, "the cause")


def test_an_exception_has_the_message_of_the_library(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match="absent") as caught:
        Mesh.read(tmp_path / "absent.stl")
    assert isinstance(caught.value, hssbem.NotFoundError)
    assert str(caught.value) == hssbem.c.hssbem_error_message().decode()


def test_failures_have_their_own_classes() -> None:
    with pytest.raises(hssbem.BadMeshError):
        Builder(sheet(), YOUNG, 0)
    with pytest.raises(hssbem.CorruptError):
        Model.load_from_memory(bytes(1000))
    with pytest.raises(MemoryError):
        Model.build(cube_builder(memory_limit=1))
    with pytest.raises(IndexError):
        cube_builder().inclusion_mesh(0)
    with pytest.raises(TypeError, match="build, load"):
        Model()
