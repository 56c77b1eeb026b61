"""HSS matrices and Krylov solvers for the program's own operators, which it gives as functions."""

from __future__ import annotations

from ctypes import byref, c_void_p
from typing import Any, Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _api, _arrays, _callbacks, c, errors
from ._arrays import REAL, Reals, address
from .errors import ArgumentError

Product = Callable[[Reals], ArrayLike]


class Hss(_api.HssCalls):
    """A dense square matrix over points in space, compressed to hierarchically semi-separable form.

    Its vectors have the shape (rows,), or (count, rows) for several. See hssbem_hss_create(3).
    """

    __slots__ = ("_block_shape", "_point_count")

    def __init__(
        self,
        points: ArrayLike,
        rows_per_point: int,
        is_symmetric: bool,
        get_block: Callable[[int, int], ArrayLike],
        tolerance: float,
    ) -> None:
        """Compresses the matrix whose square block between two points is get_block(row_point, column_point)."""
        xyz, width = _arrays.items(points, REAL, (3,), "points"), _arrays.size(rows_per_point, "rows_per_point")
        _callbacks.require_callable(get_block, "get_block")
        self._point_count, self._block_shape = len(xyz), (width, width)

        def fill(row: int, column: int, block: int) -> int:
            given = get_block(row, column)
            entries = _arrays.fixed(np.reshape(given, (1, 1)) if width == 1 else given, REAL, (width, width), "a block")
            _arrays.view(block, REAL, (width, width), None, writable=True)[:] = entries
            return c.HSSBEM_OK

        callback, hss = _callbacks.guarded(c.hssbem_block_callback, fill, c.HSSBEM_ERROR_CANCELLED), c_void_p()
        symmetric, bound = _arrays.flag(is_symmetric, "is_symmetric"), _arrays.real(tolerance, "tolerance")
        with _callbacks.interruptible():
            status = c.hssbem_hss_create(len(xyz), address(xyz), width, symmetric, callback, None, bound, byref(hss))
            if hss:
                self._own(hss.value)
            errors.check(status)

    def _apply(self, call: Callable[..., int], vectors: ArrayLike, name: str) -> Reals:
        rows = self._point_count * self._block_shape[0]
        given = _arrays.items(vectors, REAL, (rows,), name)
        result = np.empty_like(given)
        errors.check(call(self._handle, rows, len(given), address(given), address(result)))
        return result.reshape(np.shape(vectors))

    def multiply(self, x: ArrayLike) -> Reals:
        """Returns A x."""
        return self._apply(c.hssbem_hss_multiply, x, "x")

    def solve(self, b: ArrayLike) -> Reals:
        """Returns A^-1 b, with the factors that factor made."""
        return self._apply(c.hssbem_hss_solve, b, "b")

    def add_block_diagonal(self, blocks: ArrayLike) -> None:
        """Adds a block to the diagonal at each point, or one block at all of them, and drops the factors."""
        array = _arrays.matching(blocks, REAL, self._point_count, self._block_shape, "blocks")
        errors.check(c.hssbem_hss_add_block_diagonal(self._handle, self._point_count, address(array)))


def _product_callback(product: Product, size: int) -> Any:
    def apply(x: int, y: int) -> int:
        # The function gets a copy, since it might keep its argument for longer than the solver lasts.
        result = _arrays.fixed(product(_arrays.view(x, REAL, (size,), None).copy()), REAL, (size,), "the product")
        _arrays.view(y, REAL, (size,), None, writable=True)[:] = result
        return c.HSSBEM_OK

    return _callbacks.guarded(c.hssbem_product_callback, apply, c.HSSBEM_ERROR_CANCELLED)


class Krylov(_api.KrylovCalls):
    """An iterative solver for A x = b, from Krylov.create_cg(size) or Krylov.create_gmres(size, restart).

    See hssbem_krylov_create_cg(3).
    """

    __slots__ = ("_precondition",)
    _precondition: Product | None

    def _own(self, address: int | None) -> None:
        super()._own(address)
        self._precondition = None

    def set_preconditioner(self, precondition: Product | None) -> None:
        """Sets a function that is close to the inverse of A. With None, the default, there is none."""
        if precondition is not None:
            _callbacks.require_callable(precondition, "precondition")
        self._precondition = precondition

    def get_preconditioner(self) -> Product | None:
        """Returns what set_preconditioner was given."""
        return self._precondition

    preconditioner = property(get_preconditioner, set_preconditioner, doc=set_preconditioner.__doc__)

    def solve(self, multiply: Product, b: ArrayLike, x: ArrayLike | None = None) -> Reals:
        """Returns the solution, where multiply(x) returns A x. It starts from x, or from zeros, and leaves x alone.

        A solve that runs out of its budget raises nothing, so read `convergence`.
        """
        _callbacks.require_callable(multiply, "multiply")
        right = _arrays.convert(b, REAL, "b")
        if right.ndim != 1:
            raise ArgumentError(f"b has the shape {right.shape}, but must be a vector")
        size, handle = len(right), self._handle
        solution = np.zeros(size) if x is None else _arrays.fixed(x, REAL, (size,), "x").copy()
        precondition = None if self._precondition is None else _product_callback(self._precondition, size)
        errors.check(c.hssbem_krylov_set_preconditioner(handle, precondition, None))
        product = _product_callback(multiply, size)
        with _callbacks.interruptible():
            errors.check(c.hssbem_krylov_solve(handle, product, None, size, address(right), address(solution)))
        return solution
