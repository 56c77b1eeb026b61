/* Gauges see each panel in closed form. */
#include "precompute/cut/gauges.h"

#include "base/status.h"
#include "model/cells.h"

typedef struct cell_sums {
    point_integrals inner; /* These are over the faces between cells. */
    vec3 layer;            /* This is Laplace's single layer of the normal, over the whole boundary. */
} cell_sums;

hssbem_status hsb_make_gauges(double poisson, size_t point_count, const vec3 *points, const wound_cells *cells,
                              size_t cell_count, arena *owner, gauge_set *made)
{
    const size_t count = 3 * point_count + CELL_ROWS * cell_count;
    *made = (gauge_set){.poisson = poisson,
                        .kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()),
                        .point_count = point_count,
                        .points = HSB_ALLOCATE(owner, size_divide_up(point_count, GROUP_SIZE), point_group),
                        .cells = cells,
                        .cell_count = cell_count,
                        .count = count,
                        .sums = HSB_ALLOCATE(owner, cell_count, cell_sums),
                        .loads = HSB_ALLOCATE(owner, count, panel_load)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < size_round_up(point_count, GROUP_SIZE); i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            made->points[i / GROUP_SIZE].points[axis][i % GROUP_SIZE] =
                vec3_component(points[size_min(i, point_count - 1)], axis);
        }
    }
    return HSSBEM_OK;
}

static void sum_faces(const gauge_set *gauges, const panel *face)
{
    const wound_cells *const cells = gauges->cells;
    for (size_t c = 0; c < gauges->cell_count; c++) {
        gauges->sums[c] = (cell_sums){0};
    }
    for (size_t f = 0; f < cells->face_count; f++) {
        const wound_face *const between = &cells->faces[f];
        if (size_min(between->cells[BEHIND], between->cells[IN_FRONT]) >= gauges->cell_count) {
            continue;
        }
        const point_integrals found =
            gauges->kernels->sum_points(face, HUGE_VAL, between->group_count, between->groups);
        double layer[3];
        for (size_t j = 0; j < 3; j++) {
            layer[j] = found.of[j][0] + found.of[j][1] + found.of[j][2];
        }
        for (size_t side = 0; side < 2; side++) {
            if (between->cells[side] < gauges->cell_count) {
                cell_sums *const sums = &gauges->sums[between->cells[side]];
                const double weight = (side == BEHIND ? 1 : -1) / cells->cells[between->cells[side]].volume;
                sums->layer = vec3_add_scaled(sums->layer, weight, vec3_load(layer));
                for (size_t k = 0; between->cells[IN_FRONT] != HSB_NONE && k < 3 * (size_t)POINT_INTEGRAL_COUNT; k++) {
                    sums->inner.of[k % 3][k / 3] += weight * found.of[k % 3][k / 3];
                }
            }
        }
    }
}

static void add_load(panel_load *sum, double factor, const panel_load *added)
{
    sum->field = vec3_add_scaled(sum->field, factor, added->field);
    sum->potential = vec3_add_scaled(sum->potential, factor, added->potential);
    for (size_t k = 0; k < 3; k++) {
        sum->forces[k] = vec3_add_scaled(sum->forces[k], factor, added->forces[k]);
    }
}

/* The closed layer is given no potential. Between two such layers the work is known. */
static void find_cell_loads(double poisson, const panel *face, const cell_sums *sums, panel_load loads[CELL_ROWS])
{
    panel_load change = {.field = vec3_scale(pressure_factor(poisson), sums->layer)};
    for (size_t k = 0; k < 3; k++) {
        change.forces[k] = vec3_scale(-2, vec3_cross(panel_curl(face, k), change.field));
    }
    for (size_t entry = 0; entry < CELL_ROWS; entry++) {
        loads[entry] = load_of_forces(poisson, face, sums->inner.of[entry / 3], entry % 3);
        add_load(&change, entry % 4 == 0 ? -1 : 0, &loads[entry]);
    }
    for (size_t entry = 0; entry < CELL_ROWS; entry += 4) {
        add_load(&loads[entry], 1.0 / 3, &change);
    }
}

void hsb_gauge_panel(const gauge_set *gauges, const panel *face)
{
    for (size_t first = 0; first < gauges->point_count; first += GROUP_SIZE) {
        double integrals[GROUP_SIZE][POINT_INTEGRAL_COUNT];
        gauges->kernels->view_points(face, &gauges->points[first / GROUP_SIZE], integrals);
        for (size_t i = first; i < size_min(first + GROUP_SIZE, gauges->point_count); i++) {
#pragma GCC unroll 3
            for (size_t axis = 0; axis < 3; axis++) {
                gauges->loads[3 * i + axis] = load_of_forces(gauges->poisson, face, integrals[i - first], axis);
            }
        }
    }
    sum_faces(gauges, face);
    for (size_t c = 0; c < gauges->cell_count; c++) {
        find_cell_loads(gauges->poisson, face, &gauges->sums[c],
                        gauges->loads + 3 * gauges->point_count + CELL_ROWS * c);
    }
}

/* The panel's normal, as weighted here, points out of the cell. */
static void add_panel_field(const gauge_set *gauges, vec3 normal, bool is_inner, matrix readings)
{
    const double beta = pressure_factor(gauges->poisson);
    for (size_t row = 0; row < gauges->count; row++) {
        const panel_load *const load = &gauges->loads[row];
        const vec3 field = vec3_scale(is_inner, load->field);
        const double pressure = (beta * vec3_dot(normal, load->potential) - vec3_dot(normal, field)) / 3;
#pragma GCC unroll 9
        for (size_t entry = 0; entry < CELL_ROWS; entry++) {
            *matrix_at(readings, row, entry) +=
                vec3_component(normal, entry / 3) * vec3_component(field, entry % 3) + (entry % 4 == 0 ? pressure : 0);
        }
    }
}

void hsb_gauge_cell_fields(const gauge_set *gauges, size_t first_cell, matrix readings)
{
    const wound_cells *const cells = gauges->cells;
    const size_t count = readings.columns / CELL_ROWS;
    for (const wound_face *between = cells->faces; between < cells->faces + cells->face_count; between++) {
        const size_t ends[2] = {between->cells[BEHIND] - first_cell, between->cells[IN_FRONT] - first_cell};
        for (size_t k = 0; size_min(ends[0], ends[1]) < count && k < between->panel_count; k++) {
            const surface one = {.vertices = between->panels[k].corners, .triangles = &(triangle){{0, 1, 2}}};
            const panel face = hsb_panel(&one, 0);
            hsb_gauge_panel(gauges, &face);
            for (size_t side = 0; side < 2; side++) {
                if (ends[side] < count) {
                    const double weight = (side == BEHIND ? 1 : -1) / cells->cells[between->cells[side]].volume;
                    add_panel_field(gauges, vec3_scale(weight, face.normal), between->cells[IN_FRONT] != HSB_NONE,
                                    matrix_columns(readings, CELL_ROWS * ends[side], CELL_ROWS));
                }
            }
        }
    }
    for (size_t c = first_cell; c < size_min(first_cell + count, gauges->cell_count); c++) {
        for (size_t k = 0; k < CELL_ROWS; k++) {
            *matrix_at(readings, 3 * gauges->point_count + CELL_ROWS * c + 4 * (k % 3),
                       CELL_ROWS * (c - first_cell) + 4 * (k / 3)) +=
                pressure_factor(gauges->poisson) / (9 * cells->cells[c].volume);
        }
    }
}
