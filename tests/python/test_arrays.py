"""Arguments are converted or refused, and never misread."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
import pytest
from cube import cube
from numpy.testing import assert_array_equal

import hssbem
from hssbem import ArgumentError, Body, Mesh

POINTS = np.arange(12.0).reshape(4, 3)


def unaligned(array: Any) -> Any:
    return np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(array.shape)


def read_only(array: Any) -> Any:
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "fortran": np.asfortranarray,
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": unaligned,
    "read-only": read_only,
    "matrix": lambda array: array.view(np.matrix),
    "unmasked": np.ma.array,
    "list": lambda array: array.tolist(),
    "bytes": lambda array: array.astype(np.uint8),
    "buffer": memoryview,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("types", [("f8", "u4"), ("f4", "i8"), ("i2", "u8")])
def test_any_layout_gives_the_same_numbers(layout: str, types: tuple[str, str]) -> None:
    triangles = np.array([[0, 1, 2], [3, 2, 1]])
    mesh = Mesh(LAYOUTS[layout](POINTS.astype(types[0])), LAYOUTS[layout](triangles.astype(types[1])))
    assert_array_equal(mesh.positions, POINTS)
    assert_array_equal(mesh.triangles, triangles)


@pytest.mark.parametrize(
    "nodes",
    [
        [-1],
        np.array([-1], "i1"),
        np.array([-(2**32)]),
        np.array([2**32]),
        [2**32 + 1],
        np.array([2**32], ">i8"),
        np.array([2**63], "u8"),
        [98],
        [[0, 1]],
        [[0], [1, 2]],
        np.ma.array([0, 1], mask=[0, 1]),
    ],
)
def test_wrong_indices_are_refused(body: Body, nodes: Any) -> None:
    with pytest.raises(ArgumentError):
        body.get_node_displacements(nodes)


@pytest.mark.parametrize("nodes", [[1.0], np.ones(98, bool), "1", None, {1}, [2**70], [1j], slice(2)])
def test_what_is_no_index_is_refused(body: Body, nodes: Any) -> None:
    with pytest.raises(TypeError, match="nodes"):
        body.get_node_displacements(nodes)


@pytest.mark.parametrize("shape", [(6,), (3, 2), (1, 3), (3, 3), (2, 3, 1), (), (0,)])
def test_wrong_shapes_are_refused(body: Body, shape: tuple[int, ...]) -> None:
    with pytest.raises(ArgumentError, match=r"xyz has the shape .* must have \(2, 3\)"):
        body.add_forces([0, 1], np.zeros(shape))


@pytest.mark.parametrize("value", [POINTS * 1j, POINTS > 0, POINTS.astype(str), POINTS.astype(object)])
def test_what_is_not_real_is_refused(value: Any) -> None:
    with pytest.raises(TypeError, match="positions"):
        Mesh(value, [])


def test_one_item_or_none_serves_as_a_list(stretched: Body) -> None:
    stretched.add_forces([], [])
    assert stretched.get_node_displacements([]).shape == (0, 3)
    assert_array_equal(stretched.get_node_displacements(50), stretched.displacements[50:51])


def test_numbers_and_handles_are_checked(body: Any) -> None:
    for call, value in [
        (body.set_young, "1"),
        (body.reserve_rows, 1.0),
        (body.reserve_rows, True),
        (body.set_large_rotation, "no"),
        (body.copy_answer, cube()),
        (body.copy_answer, None),
    ]:
        with pytest.raises(TypeError, match="must be"):
            call(value)
    for count in (-1, 2**64):
        with pytest.raises(ArgumentError, match="must be from 0"):
            body.reserve_rows(count)
    with pytest.raises(TypeError, match="directions must be given"):
        body.add_rows([0], targets=0)
    with pytest.raises(ArgumentError, match="LPS"):
        cube().to_space("up")
    with pytest.raises(ArgumentError, match="null"):
        Mesh.read("a\0.stl")
    with pytest.raises(ArgumentError, match="transposed"):
        cube().transform(np.ones((4, 4)))


def test_out_is_written_in_place(stretched: Body) -> None:
    out = np.full((100, 3), 7.0)
    inner = out[1:-1]
    assert stretched.get_displacements(out=inner) is inner
    assert_array_equal(inner, stretched.displacements)
    assert (out[[0, -1]] == 7).all()


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name not in ("matrix", "unmasked")])
def test_an_out_that_c_cannot_write_is_refused(body: Body, layout: str) -> None:
    with pytest.raises((TypeError, ArgumentError), match="out must"):
        body.get_displacements(out=LAYOUTS[layout](np.zeros((98, 3))))


def test_out_must_fit_and_stand_apart(body: Body) -> None:
    with pytest.raises(ArgumentError, match="shape"):
        body.get_displacements(out=np.zeros((97, 3)))
    with pytest.raises(ArgumentError, match="overlap"):
        hssbem.Warp(body).get_displacements(POINTS, out=POINTS)


def test_views_are_read_only_and_outlive_their_owner() -> None:
    with Mesh(POINTS, []) as mesh:
        view = mesh.positions[1:]
        assert np.shares_memory(view, mesh.positions)
    others = [Mesh(-POINTS, []) for _ in range(20)]
    assert_array_equal(view, POINTS[1:])
    assert not any(np.shares_memory(view, other.positions) for other in others)
    with pytest.raises(ValueError, match="WRITEABLE"):
        view.flags.writeable = True
