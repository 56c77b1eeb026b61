"""HSS matrices and Krylov solvers, against NumPy's dense answers."""

from __future__ import annotations

import numpy as np
import pytest
from cube import cube
from numpy.testing import assert_allclose

from hssbem import Hss, Krylov

RANDOM = np.random.default_rng(1)
MATRIX = RANDOM.normal(size=(24, 24)) + 20 * np.eye(24)
VECTORS = RANDOM.normal(size=(2, 24))


@pytest.mark.parametrize("width", [1, 3])
def test_an_hss_matrix_multiplies_and_solves(width: int) -> None:
    count = 24 // width
    blocks = MATRIX.reshape(count, width, count, width)
    hss = Hss(cube().positions[:count], width, False, lambda row, column: blocks[row, :, column], 1e-6)
    assert_allclose(hss.multiply(VECTORS), VECTORS @ MATRIX.T, atol=1e-4)
    assert hss.byte_count > 0
    block = np.tri(width)
    hss.add_block_diagonal(block)
    hss.factor()
    assert_allclose(
        hss.solve(VECTORS[0]), np.linalg.solve(MATRIX + np.kron(np.eye(count), block), VECTORS[0]), atol=1e-5
    )


def test_krylov_solvers_solve_and_leave_the_guess_alone() -> None:
    for solver, matrix in [(Krylov.create_cg(24), MATRIX + MATRIX.T), (Krylov.create_gmres(24, 30), MATRIX)]:
        guess = np.ones(24)
        assert_allclose(solver.solve(matrix.dot, VECTORS[0], guess), np.linalg.solve(matrix, VECTORS[0]), atol=1e-7)
        assert (guess == 1).all()
        solver.set_preconditioner(np.linalg.inv(matrix).dot)
        solver.solve(matrix.dot, VECTORS[0])
        assert solver.convergence.iterations == 1
        assert solver.byte_count > guess.nbytes
