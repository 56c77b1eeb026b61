/* LU factors with partial pivoting. */
#include "base/lu.h"

#include "base/status.h"

void dgetrf_(const int *, const int *, double *, const int *, int *, int *);
void dgetrs_(const char *, const int *, const int *, const double *, const int *, const int *, double *, const int *,
             int *, size_t);

hssbem_status hsb_lu(matrix a, arena *owner, lu_factors *lu)
{
    *lu = (lu_factors){a, HSB_ALLOCATE(owner, a.rows, int)};
    HSB_TRY(hsb_arena_status(owner));
    const int size = (int)a.rows;
    const int stride = (int)a.stride;
    int info = 0;
    dgetrf_(&size, &size, a.data, &stride, lu->pivots, &info);
    return info == 0 ? HSSBEM_OK : HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "a matrix is singular: look for thin triangles");
}

void hsb_lu_solve(const lu_factors *lu, orientation of_a, matrix b)
{
    const int size = (int)b.rows;
    const int columns = (int)b.columns;
    const int strides[2] = {(int)lu->factors.stride, (int)b.stride};
    int info = 0; /* reports only illegal arguments */
    dgetrs_(of_a == TRANSPOSED ? "T" : "N", &size, &columns, lu->factors.data, &strides[0], lu->pivots, b.data,
            &strides[1], &info, 1);
}
