/* What a body derives from the cells of its model. */
#include "body/strain/cell_operator.h"

cell_operator hsb_cells_allocate(const model_part *part, arena *owner)
{
    const galerkin_operator *const data = part->galerkin;
    const size_t width = cell_width(&data->cells);
    return (cell_operator){.data = data,
                           .kernels = HSB_FOR_TARGET(hsb_cell_kernels, hsb_cpu_target()),
                           .points = HSB_FOR_TARGET(hsb_point_kernels, hsb_cpu_target()),
                           .count = data->cells.count,
                           .width = width,
                           .factor = HSB_ALLOCATE(owner, tiled_offset(width, 0), float),
                           .tiles = HSB_ALLOCATE(owner, tiled_offset(width, 0), double),
                           .unturned = HSB_ALLOCATE(owner, tiled_offset(width, 0), double),
                           .case_loads = HSB_ALLOCATE(owner, data->cases.count * width, double),
                           .mode_loads = HSB_ALLOCATE(owner, data->mode_count * width, double),
                           .bank = HSB_ALLOCATE(owner, MAX_MODES * width, double),
                           .case_remainders =
                               HSB_ALLOCATE(owner, data->cases.count * data->compliance.padded_rows, float)};
}

static void find_mode_loads(const cell_operator *cells, const model_part *part)
{
    const galerkin_operator *const data = cells->data;
    for (size_t mode = 0; mode < data->mode_count; mode += 2) {
        cell_pair sums;
        cells_clear_pair(cells, &sums);
        for (size_t point = 0; point < part->free_count; point++) {
            point_pair loads;
            for (size_t k = 0; k < 6; k++) {
                loads.at[k / 3][k % 3] =
                    data->mode_loads[mode_offset(data, mode + k / 3, data->compliance.point_rows[point] + k % 3)];
            }
            cells_gather(cells, point, &loads, &sums);
        }
        for (size_t i = 0; i < 2 * cells->width; i++) {
            cells->mode_loads[mode * cells->width + i] = (double)sums.at[i];
        }
    }
}

void hsb_cells_take_model(cell_operator *cells, const model_part *part)
{
    const galerkin_operator *const data = cells->data;
    const size_t order = CELL_ROWS * cells->count;
    cells->stiffness = data->cells.stiffness;
    cells->shapes = data->cells.shapes;
    for (size_t j = 0; j < data->cases.count; j++) {
        memcpy(cells->case_loads + j * cells->width, data->cells.case_loads + j * order, order * sizeof(double));
    }
    hsb_cells_prepare(cells, part, data->cases.answers);
}

/* Copies K into tiles, with the cells in some order or else their own, and with ones on the diagonal of the padding. */
static void copy_stiffness(const cell_operator *cells, const uint8_t *order, double *tiles)
{
    const size_t size = CELL_ROWS * cells->count;
    size_t sources[MAX_CELL_WIDTH] = {0};
    for (size_t i = 0; i < cells->width; i++) {
        sources[i] = order != NULL && i < size ? (size_t)CELL_ROWS * order[i / CELL_ROWS] + i % CELL_ROWS : i;
    }
    for (size_t row = 0; row < cells->width; row++) {
        for (size_t column = 0; column < size_round_up(row + 1, TILE_ROWS); column++) {
            tiles[tiled_offset(row, column)] =
                row < size && column < size ? cells->stiffness[sources[row] * size + sources[column]] : row == column;
        }
    }
}

static void find_unturned(const cell_operator *cells)
{
    static const double signs[CELL_ROWS] = {-1, -1, -1, -1, -1, -1, -1, -1, -1};
    copy_stiffness(cells, cells->data->cells.order, cells->unturned);
    const double *rows = cells->data->cells.variation;
    for (size_t place = 0; place < cells->count; rows += CELL_ROWS * variation_width(place++)) {
        cells->kernels->add_dyads(CELL_ROWS, variation_width(place), rows, signs, cells->unturned);
    }
}

static void find_remainder(const cell_operator *cells, const model_part *part, size_t j, const float *answer)
{
    const galerkin_operator *const data = cells->data;
    cell_vector gradients;
    memcpy(gradients.at, cells->case_loads + j * cells->width, cells->width * sizeof(double));
    cells_solve(cells, &gradients);
    cell_pair pair;
    cells_clear_pair(cells, &pair);
    cells_narrow(cells, 1, &gradients, 0, &pair);
    for (size_t point = 0; point < part->point_count; point++) {
        const point_pair moved = cells_spread(cells, point, &pair);
        for (size_t axis = 0; axis < 3; axis++) {
            const size_t row = data->compliance.point_rows[point] + axis;
            cells->case_remainders[j * data->compliance.padded_rows + row] =
                (float)((double)answer[row] + split_case_answer(data, j, row) - (double)moved.at[0][axis]);
        }
    }
}

void hsb_cells_prepare(const cell_operator *cells, const model_part *part, const float *answers)
{
    find_unturned(cells);
    copy_stiffness(cells, NULL, cells->tiles);
    cells->kernels->factor(cells->width, cells->tiles, cells->factor);
    find_mode_loads(cells, part);
    for (size_t j = 0; j < cells->data->cases.count; j++) {
        find_remainder(cells, part, j, answers + j * cells->data->compliance.padded_rows);
    }
}
