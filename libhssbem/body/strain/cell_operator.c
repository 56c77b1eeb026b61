/* What a body derives from the cells of its model. */
#include "body/strain/cell_operator.h"

cell_operator hsb_cells_allocate(const model_part *part, arena *owner)
{
    const galerkin_operator *const data = part->galerkin;
    const size_t width = cell_width(&data->cells);
    return (cell_operator){.data = data,
                           .kernels = HSB_FOR_TARGET(hsb_cell_kernels, hsb_cpu_target()),
                           .points = HSB_FOR_TARGET(hsb_point_kernels, hsb_cpu_target()),
                           .strips = HSB_FOR_TARGET(hsb_strip_kernels, hsb_cpu_target()),
                           .count = data->cells.count,
                           .width = width,
                           .factor = HSB_ALLOCATE(owner, tiled_offset(width, 0), float),
                           .tiles = HSB_ALLOCATE(owner, tiled_offset(width, 0), double),
                           .unturned = HSB_ALLOCATE(owner, tiled_offset(width, 0), double),
                           .case_loads = HSB_ALLOCATE(owner, data->cases.count * width, double),
                           .mode_loads = HSB_ALLOCATE(owner, data->mode_count * width, double),
                           .bank = HSB_ALLOCATE(owner, MAX_MODES * width, double),
                           .float_bank = HSB_ALLOCATE(owner, MAX_MODES * width, float),
                           .case_remainders =
                               HSB_ALLOCATE(owner, data->cases.count * data->compliance.padded_rows, float)};
}

static void find_mode_loads(const cell_operator *cells, const model_part *part)
{
    const galerkin_operator *const data = cells->data;
    const cluster_tree *const tree = &data->compliance.tree;
    for (size_t mode = 0; mode < data->mode_count; mode += MAX_MODES) {
        const strip sums = {memset(cells->float_bank, 0, MAX_MODES * cells->width * sizeof(float)), cells->width};
        for (const cluster *node = tree->clusters; node < tree->clusters + tree->cluster_count; node++) {
            if (cluster_is_leaf(node) && node->first < part->free_count) {
                const size_t count = size_min(node->count, part->free_count - node->first);
                const float *const loads =
                    data->mode_loads + mode_offset(data, mode, data->compliance.point_rows[node->first]);
                cells->strips->add_product(1, (float_matrix){loads, MAX_MODES, ROWS_PER_POINT * count, 1, MAX_MODES},
                                           cells_shapes(cells, node->first), sums);
            }
        }
        for (size_t i = 0; i < MAX_MODES * cells->width; i++) {
            cells->mode_loads[mode * cells->width + i] = (double)sums.at[i];
        }
    }
}

void hsb_cells_read_model(cell_operator *cells)
{
    const galerkin_operator *const data = cells->data;
    const size_t order = CELL_ROWS * cells->count;
    cells->stiffness = data->cells.stiffness;
    cells->shapes = data->cells.shapes;
    for (size_t j = 0; j < data->cases.count; j++) {
        memcpy(cells->case_loads + j * cells->width, data->cells.case_loads + j * order, order * sizeof(double));
    }
}

void hsb_cells_take_model(cell_operator *cells, const model_part *part)
{
    hsb_cells_read_model(cells);
    hsb_cells_prepare(cells, part, cells->data->cases.answers);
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

void hsb_cells_factor(const cell_operator *cells, float *factor)
{
    copy_stiffness(cells, NULL, cells->tiles);
    cells->kernels->factor(cells->width, cells->tiles, factor);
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

/* It takes up to ARRAY_STEP cases at once. */
static void find_remainders(const cell_operator *cells, size_t first, size_t end, const float *answers)
{
    const size_t rows = cells->data->compliance.padded_rows;
    memset(cells->float_bank, 0, ARRAY_STEP * cells->width * sizeof(float));
    for (size_t j = first; j < end; j++) {
        cell_vector gradients;
        memcpy(gradients.at, cells->case_loads + j * cells->width, cells->width * sizeof(double));
        cells_solve(cells, &gradients);
        cells_put_in_strip(cells, &gradients, j - first, cells->float_bank);
    }
    for (size_t panel = 0; panel < rows; panel += PANEL_ROWS) {
        float moved[PANEL_ROWS * ARRAY_STEP] = {0};
        cells_spread_strip(cells, panel, 1, cells->float_bank, moved);
        for (size_t j = first; j < end; j++) {
            for (size_t row = panel; row < panel + PANEL_ROWS; row++) {
                cells->case_remainders[j * rows + row] =
                    (float)((double)answers[j * rows + row] + split_case_answer(cells->data, j, row) -
                            (double)moved[(row - panel) * ARRAY_STEP + j - first]);
            }
        }
    }
}

void hsb_cells_prepare(const cell_operator *cells, const model_part *part, const float *answers)
{
    find_unturned(cells);
    hsb_cells_factor(cells, cells->factor);
    find_mode_loads(cells, part);
    for (size_t first = 0; first < cells->data->cases.count; first += ARRAY_STEP) {
        find_remainders(cells, first, size_min(first + ARRAY_STEP, cells->data->cases.count), answers);
    }
}
