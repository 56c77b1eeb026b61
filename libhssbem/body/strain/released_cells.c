/* Each released row adds  v v'  to the compliance, where the cells have the gradients h in the answer v. So K^-1 gains
 * h h',  and Psi K^-1 gains  v h'.  With k = K h, by Sherman and Morrison's formula,
 *
 *     K  loses  k k' / (1 + h . k),        Psi  gains  (v - Psi h) k' / (1 + h . k).
 *
 * Only the sums of those products matter, and any rotation of the columns of V keeps them. However many anchors are
 * released, they can strain the cells in few ways. So the columns are turned until those ways come first, and the rest
 * are left out. The linear answer stays exact, since it does not depend on the cells. */
#include "body/strain/released_cells.h"

#include "body/operator.h"
#include "model/hidden.h"

/* A column has unit energy, and is left out if the cells have less than this. That is a thousandth of its strain. */
static const double slight_energy = 1e-6;

released_cells hsb_released_cells_allocate(const cell_operator *cells, size_t capacity, arena *owner)
{
    const size_t width = cells->width;
    const size_t rows = cells->data->compliance.padded_rows;
    const size_t wider = width + size_round_up(cells->data->cases.count, ARRAY_STEP);
    return (released_cells){.stiffness = HSB_ALLOCATE(owner, width * width, double),
                            .shapes = HSB_ALLOCATE(owner, rows * width, float),
                            .case_loads = HSB_ALLOCATE(owner, cells->data->cases.count * width, double),
                            .model_factor = HSB_ALLOCATE(owner, tiled_offset(width, 0), float),
                            .loads = {HSB_ALLOCATE(owner, ROWS_PER_POINT * capacity * wider, float), wider},
                            .left = {HSB_ALLOCATE(owner, ROWS_PER_POINT * capacity * width, float), width},
                            .amounts = HSB_ALLOCATE(owner, ROWS_PER_POINT * capacity, float),
                            .answers = HSB_ALLOCATE(owner, ARRAY_STEP * rows, float),
                            .pulls = HSB_ALLOCATE(owner, ARRAY_STEP * width, double)};
}

static void start_from_model(cell_operator *cells, released_cells *own)
{
    const size_t order = CELL_ROWS * cells->count;
    const size_t width = cells->width;
    hsb_cells_read_model(cells);
    hsb_cells_factor(cells, own->model_factor);
    memcpy(own->case_loads, cells->case_loads, cells->data->cases.count * width * sizeof(double));
    cells->stiffness = memcpy(own->stiffness, cells->stiffness, order * order * sizeof(double));
    cells->shapes = memcpy(own->shapes, cells->shapes, cells->data->compliance.padded_rows * width * sizeof(float));
    own->row_count = 0;
}

/* Finds the loads of the new columns of V, and gives the load cases their share of them. */
static void find_loads(const part_operator *elastic, size_t end)
{
    const galerkin_operator *const data = elastic->data;
    const released_cells *const own = &elastic->release.cells;
    const uint32_t *const rows = hsb_released_rows(elastic->release.released);
    const size_t width = elastic->cells.width;
    for (size_t i = own->row_count; i < end; i++) {
        float *const loads =
            memcpy(strip_row(own->loads, i), data->cells.shapes + rows[i] * width, width * sizeof(float));
        for (size_t j = 0; j < data->cases.count; j++) {
            loads[width + j] = data->cases.answers[j * data->compliance.padded_rows + rows[i]];
        }
        memset(own->shapes + rows[i] * width, 0, width * sizeof(float));
    }
    hsb_released_solve_strip(elastic->release.released, own->row_count, own->loads);
    for (size_t i = own->row_count; i < end; i++) {
        const float *const loads =
            memcpy(strip_row(own->left, i - own->row_count), strip_row(own->loads, i), width * sizeof(float));
        for (size_t j = 0; j < data->cases.count; j++) {
            const double work = (double)strip_row(own->loads, i)[width + j];
            for (size_t k = 0; k < width; k++) {
                own->case_loads[j * width + k] += work * (double)loads[k];
            }
        }
    }
}

/* Finds the gradients that some loads give the model's cells, and returns their energy. */
static double find_gradients(const part_operator *elastic, const float *loads, cell_vector *gradients)
{
    const cell_operator *const cells = &elastic->cells;
    cell_vector wide;
    for (size_t i = 0; i < cells->width; i++) {
        wide.at[i] = (double)loads[i];
    }
    cells_copy(cells, &wide, gradients);
    cells->kernels->solve(cells->width, elastic->release.cells.model_factor, gradients->at);
    return cells_dot(cells, &wide, gradients);
}

/* One step of the power method, from the largest of the loads that are left, finds a unit vector of amounts of the new
 * columns. Their loads are taken from those that are left. Returns the energy of their gradients. */
static double find_next_way(const part_operator *elastic, size_t count, cell_vector *gradients)
{
    const cell_operator *const cells = &elastic->cells;
    const released_cells *const own = &elastic->release.cells;
    const array_kernels *const array = elastic->array;
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        own->amounts[i] = array->dot(cells->width, strip_row(own->left, i), strip_row(own->left, i));
        largest = own->amounts[i] > own->amounts[largest] ? i : largest;
    }
    const double energy = find_gradients(elastic, strip_row(own->left, largest), gradients);
    if (!(energy > 0)) {
        return 0;
    }
    cell_pair pair;
    cells_clear_pair(cells, &pair);
    cells_narrow(cells, 1 / sqrt(energy), gradients, 0, &pair);
    float *const loads = pair.at + cells->width;
    double square = 0;
    for (size_t i = 0; i < count; i++) {
        own->amounts[i] = array->dot(cells->width, strip_row(own->left, i), pair.at);
        square += (double)own->amounts[i] * (double)own->amounts[i];
    }
    for (size_t i = 0; i < count && square > 0; i++) {
        own->amounts[i] = (float)((double)own->amounts[i] / sqrt(square));
        array->combine(cells->width, own->amounts[i], strip_row(own->left, i), 1, loads);
    }
    for (size_t i = 0; i < count; i++) {
        array->combine(cells->width, -own->amounts[i], loads, 1, strip_row(own->left, i));
    }
    return find_gradients(elastic, loads, gradients);
}

/* Updates K, and keeps h and the pull  k / (1 + h . k)  at a place of the batch. The updates of Psi that are waiting
 * will change Psi h, so their pulls make up for that. */
static void soften(const part_operator *elastic, const cell_vector *gradients, size_t place)
{
    const cell_operator *const cells = &elastic->cells;
    const released_cells *const own = &elastic->release.cells;
    const size_t order = CELL_ROWS * cells->count;
    const size_t width = cells->width;
    cell_vector forces;
    cells_multiply(cells, gradients, &forces);
    const double share = 1 / (1 + cells_dot(cells, gradients, &forces));
    for (size_t i = 0; i < order; i++) {
        for (size_t j = 0; j < order; j++) {
            own->stiffness[i * order + j] -= share * (forces.at[i] * forces.at[j]);
        }
    }
    double overlaps[ARRAY_STEP];
    cells->kernels->multiply(place, width, own->pulls, gradients->at, overlaps);
    overlaps[place] = -1;
    memset(own->pulls + place * width, 0, width * sizeof(double));
    for (size_t k = 0; k <= place; k++) {
        cells->kernels->add_transposed(1, width, forces.at, -share, &overlaps[k], own->pulls + k * width);
    }
    cells_put_in_strip(cells, gradients, place, cells->float_bank);
}

/* Psi gains  (v - Psi h) pull'  for each of a batch, in one reading. */
static void update_shapes(const part_operator *elastic, size_t count)
{
    const cell_operator *const cells = &elastic->cells;
    const released_cells *const own = &elastic->release.cells;
    const size_t rows = elastic->data->compliance.padded_rows;
    float *const pulls = cells->float_bank + ARRAY_STEP * cells->width;
    for (size_t i = 0; i < count * cells->width; i++) {
        pulls[i] = (float)own->pulls[i];
    }
    for (size_t first = 0; first < rows; first += PANEL_ROWS) {
        float remainders[PANEL_ROWS * ARRAY_STEP] = {0};
        for (size_t k = 0; k < count; k++) {
            for (size_t i = 0; i < PANEL_ROWS; i++) {
                remainders[i * ARRAY_STEP + k] = own->answers[k * rows + first + i];
            }
        }
        cells_spread_strip(cells, first, -1, cells->float_bank, remainders);
        cells->strips->add_product(1, (float_matrix){remainders, PANEL_ROWS, count, ARRAY_STEP, 1}, pulls,
                                   (strip){own->shapes + first * cells->width, cells->width});
    }
}

_Static_assert(2 * ARRAY_STEP <= (int)MAX_MODES, "the bank must hold the gradients and the pulls of a batch");

static void take_rows(part_operator *elastic, size_t end)
{
    released_cells *const own = &elastic->release.cells;
    const size_t count = end - own->row_count;
    find_loads(elastic, end);
    size_t waiting = 0;
    cell_vector gradients;
    for (size_t way = 0; way < count && find_next_way(elastic, count, &gradients) > slight_energy; way++) {
        hsb_released_column(elastic->release.released, &elastic->everywhere, own->row_count, own->amounts,
                            own->answers + waiting * elastic->data->compliance.padded_rows);
        soften(elastic, &gradients, waiting++);
        if (waiting == ARRAY_STEP) {
            update_shapes(elastic, waiting);
            waiting = 0;
        }
    }
    if (waiting > 0) {
        update_shapes(elastic, waiting);
    }
    own->row_count = end;
}

/* The centre of mass stays, and gravity strains nothing. */
static void relieve(const part_operator *elastic)
{
    const cell_operator *const cells = &elastic->cells;
    const size_t rows = elastic->data->compliance.padded_rows;
    for (size_t j = 0; j < GRAVITY_CASE_COUNT; j++) {
        cell_pair loads;
        for (size_t i = 0; i < cells->width; i++) {
            loads.at[i] = (float)cells->case_loads[j * cells->width + i];
            cells->case_loads[j * cells->width + i] = 0;
        }
        for (size_t row = 0; row < rows; row++) {
            elastic->array->combine(cells->width, -elastic->release.relieved.vectors[j * rows + row], loads.at, 1,
                                    elastic->release.cells.shapes + row * cells->width);
        }
    }
}

bool hsb_released_cells_update(part_operator *elastic, const part_support *support)
{
    cell_operator *const cells = &elastic->cells;
    released_cells *const own = &elastic->release.cells;
    const size_t row_count = ROWS_PER_POINT * support->released_count;
    if (own->row_count == row_count) {
        return false;
    }
    if (own->row_count == 0 || support->freedom.free_count > 0) {
        start_from_model(cells, own);
    }
    take_rows(elastic, row_count);
    const size_t order = CELL_ROWS * cells->count;
    for (size_t first = 0; first < elastic->data->cases.count * cells->width; first += cells->width) {
        cell_vector gradients;
        memcpy(gradients.at, own->case_loads + first, cells->width * sizeof(double));
        cells->kernels->solve(cells->width, own->model_factor, gradients.at);
        cells->kernels->multiply(order, order, cells->stiffness, gradients.at, cells->case_loads + first);
    }
    if (elastic->is_relieved) {
        relieve(elastic);
    }
    hsb_cells_prepare(cells, elastic->part, hsb_operator_case_answers(elastic));
    return true;
}
