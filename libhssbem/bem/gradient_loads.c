/* A piece's mean gradient is the integral of u n' over its boundary, divided by its volume. So its load is a layer of
 * forces e_i n_j there. On whole triangles those are nodal forces. On the faces they are sources inside the solid:
 *
 *     g = V_si a        f = nodal forces - (L + H G)_is' a        works = a' V_ii a
 *
 * The points of the faces see each triangle almost exactly. Somigliana's identity then holds at each point, so a linear
 * field has its exact gradient, and the faces within a region of uniform stress cancel exactly.
 *
 * Where there are faces, a pressure needs more. It hardly moves a solid that is nearly incompressible, which the above
 * would leave to cancellation. So all of its layer, the triangles too, counts as a source. Its field is then beta psi,
 * where psi is Laplace's single layer of n and beta = (1 - 2 nu) / (2 - 2 nu), and every term has the small factor:
 *
 *     g = beta psi        f = -2 G' g        works = beta times the flux of psi, which is the piece's own volume */
#include "bem/gradient_loads.h"

#include "base/status.h"
#include "bem/face_rule.h"
#include "bem/panel_load.h"

/* Panels are integrated this many at a time. */
enum { STRIP_PANELS = 256 };

/* What a piece's boundary does on one panel. */
typedef struct piece_sums {
    point_integrals faces;
    vec3 whole_layer; /* the share of psi that comes from whole triangles */
} piece_sums;

/* A whole triangle as it is seen from afar. */
typedef struct triangle_moments {
    vec3 centroid;
    double reach; /* It is near whatever has its centroid within this distance. */
    vec3 area_normal;
    double quadrupole[6]; /* half of 3 covariance - its trace, as the factors of xx yy zz xy yz xz */
} triangle_moments;

typedef struct load_assembly {
    const surface *boundary;
    double poisson;
    const partition *pieces;
    const pair_kernels *kernels;
    face_rule rule;
    const near_pairs *near;
    panel *panels; /* of the whole triangles */
    triangle_moments *moments;
    size_t first;     /* the strip's first panel; the surface's triangles come before the faces' */
    piece_sums *sums; /* for each panel of the strip and each piece */
    inner_loads loads;
    matrix layers; /* psi: xyz rows for each triangle, and a column for each piece */
    matrix fluxes; /* the work of each load's faces on each piece's psi */
} load_assembly;

/* Points see a panel in closed form within this many of its radii. An error on a triangle spoils the exact gradient of
 * a linear field, so it is held to 3e-7. One on a face cancels in a uniform stress, and may be 2e-5. */
static const double triangle_clearance = 5;
static const double face_clearance = 2.5;

static sided_panel panel_at(const load_assembly *work, size_t index)
{
    const surface *const shape = work->boundary;
    if (index >= shape->triangle_count) {
        return work->rule.panels[index - shape->triangle_count];
    }
    return (sided_panel){
        {surface_corner(shape, index, 0), surface_corner(shape, index, 1), surface_corner(shape, index, 2)},
        {work->pieces->triangle_pieces[index], HSB_NONE},
        work->rule.face_count};
}

static triangle_moments find_moments(const panel *face)
{
    triangle_moments found = {face->centroid, NEAR_CLEARANCE * face->radius, vec3_scale(face->area, face->normal), {0}};
    for (size_t corner = 0; corner < 3; corner++) {
        const vec3 arm = vec3_sub(face->corners[corner], face->centroid);
        for (size_t k = 0; k < 3; k++) {
            const double along = vec3_component(arm, k);
            found.quadrupole[k] += (3 * along * along - vec3_dot(arm, arm)) / 24;
            found.quadrupole[3 + k] += along * vec3_component(arm, (k + 1) % 3) / 4;
        }
    }
    return found;
}

/* Returns the mean of 1 / (4 pi |r|) over two triangles that are not near, to a few millionths. */
static double far_single_layer(const triangle_moments *a, const triangle_moments *b, vec3 r, double square)
{
    const double products[6] = {r.x * r.x, r.y * r.y, r.z * r.z, r.x * r.y, r.y * r.z, r.x * r.z};
    double spread = 0;
    for (size_t k = 0; k < 6; k++) {
        spread += (a->quadrupole[k] + b->quadrupole[k]) * products[k];
    }
    return (square * square + spread) / (4 * HSB_PI * square * square * sqrt(square));
}

static void sum_whole_triangles(const load_assembly *work, size_t number, piece_sums *sums)
{
    const triangle_moments own = work->moments[number];
    const panel *const face = &work->panels[number];
    for (size_t t = 0; t < work->boundary->triangle_count; t++) {
        const triangle_moments *const other = &work->moments[t];
        const vec3 r = vec3_sub(own.centroid, other->centroid);
        const double square = vec3_dot(r, r);
        const double reach = own.reach > other->reach ? own.reach : other->reach;
        vec3 *const sum = &sums[work->pieces->triangle_pieces[t]].whole_layer;
        if (square < reach * reach) {
            const pair_integrals pair = hsb_near_pair(work->near, work->kernels, face, number, &work->panels[t], t);
            *sum = vec3_add_scaled(*sum, pair.dyads[0] + pair.dyads[1] + pair.dyads[2], work->panels[t].normal);
        } else {
            *sum = vec3_add_scaled(*sum, face->area * far_single_layer(&own, other, r, square), other->area_normal);
        }
    }
}

static void integrate_panel(void *job, size_t index)
{
    const load_assembly *const work = job;
    const size_t number = work->first + index;
    const bool is_whole = number < work->boundary->triangle_count;
    const sided_panel sided = panel_at(work, number);
    const panel face = is_whole ? hsb_panel(work->boundary, number)
                                : hsb_panel(&(surface){3, 1, sided.corners, &(triangle){{0, 1, 2}}}, 0);
    piece_sums *const sums = work->sums + index * work->pieces->piece_count;
    for (size_t c = 0; c < work->pieces->piece_count; c++) {
        sums[c] = (piece_sums){0};
    }
    /* A pair of faces is integrated once. The transpose is added later, so a face counts itself by half. */
    for (size_t f = 0; f <= sided.face && f < work->rule.face_count; f++) {
        const piece_face *const between = &work->rule.faces[f];
        const double weight = f == sided.face ? 0.5 : 1;
        const point_integrals found =
            work->kernels->sum_points(&face, is_whole ? triangle_clearance : face_clearance, between->group_count,
                                      work->rule.groups + between->first_group);
        for (size_t j = 0; j < 3; j++) {
            for (size_t k = 0; k < POINT_INTEGRAL_COUNT; k++) {
                sums[between->pieces[BEHIND]].faces.of[j][k] += weight * found.of[j][k];
                sums[between->pieces[IN_FRONT]].faces.of[j][k] -= weight * found.of[j][k];
            }
        }
    }
    if (is_whole && work->pieces->piece_count > 1) {
        sum_whole_triangles(work, number, sums);
    }
}

static vec3 unit_vector(size_t axis)
{
    return mat3_identity().columns[axis];
}

/* The normal n_j of a panel, times a field, is the work of its pieces' loads 3 j + i on that field. */
static void add_work(const sided_panel *face, vec3 normal, vec3 field, matrix works, size_t column)
{
    for (size_t side = 0; side < 2; side++) {
        for (size_t j = 0; face->pieces[side] != HSB_NONE && j < 3; j++) {
            matrix_add_vector(works, 3 * (size_t)face->pieces[side] + j, column,
                              (side == BEHIND ? 1 : -1) * vec3_component(normal, j), field);
        }
    }
}

/* `sums` are those of the piece's faces with the weight n_j, where the column is 9 piece + 3 j + i. */
static void add_column(const load_assembly *work, size_t number, const sided_panel *sided, const panel *face,
                       size_t column, const double *sums)
{
    const size_t i = column % 3;
    const vec3 axis = unit_vector(i);
    const panel_load load = load_of_forces(work->poisson, face, sums, i);
    const double w = vec3_component(load.potential, i);
    if (number >= work->boundary->triangle_count) {
        add_work(sided, face->normal, load.field, work->loads.works, column);
        return;
    }
    *matrix_at(work->fluxes, column, sided->pieces[BEHIND]) += w * vec3_component(face->normal, i);
    matrix_add_vector(work->loads.tractions, number, column, 1, load.field);
    const double nodal =
        column / 9 == sided->pieces[BEHIND] ? face->area / 3 * vec3_component(face->normal, column / 3 % 3) : 0;
    for (size_t k = 0; k < 3; k++) {
        matrix_add_vector(work->loads.forces, face->vertices[k], column, 1,
                          vec3_add_scaled(load.forces[k], nodal, axis));
    }
    if (column / 3 % 3 == i) {
        matrix_add_vector(work->layers, number, column / 9, w, axis);
    }
}

static void add_panel(const load_assembly *work, size_t number, const piece_sums *sums)
{
    const bool is_whole = number < work->boundary->triangle_count;
    const sided_panel sided = panel_at(work, number);
    const panel face = is_whole ? hsb_panel(work->boundary, number)
                                : hsb_panel(&(surface){3, 1, sided.corners, &(triangle){{0, 1, 2}}}, 0);
    for (size_t column = 0; column < work->loads.works.columns; column++) {
        add_column(work, number, &sided, &face, column, sums[column / 9].faces.of[column / 3 % 3]);
    }
    for (size_t c = 0; is_whole && c < work->pieces->piece_count; c++) {
        matrix_add_vector(work->layers, number, c, 1, sums[c].whole_layer);
    }
}

/* Between faces, W is in the trace of V. */
static void add_face_fluxes(const load_assembly *work)
{
    const double share = (2 - 2 * work->poisson) / (5 - 6 * work->poisson);
    for (size_t c = 0; c < work->fluxes.columns; c++) {
        for (size_t load = 0; load < work->fluxes.rows; load++) {
            for (size_t k = 0; k < 3; k++) {
                *matrix_at(work->fluxes, load, c) +=
                    share * *matrix_at(work->loads.works, 9 * c + 3 * (load % 3) + k, load - load % 3 + k);
            }
        }
    }
}

/* Takes the pressure out of each piece's nine entries, which lie `step` apart, and puts another in its place. */
static void replace_trace(double *entries, size_t step, double trace)
{
    const double change = (trace - entries[0] - entries[4 * step] - entries[8 * step]) / 3;
    for (size_t k = 0; k < 9; k += 4) {
        entries[k * step] += change;
    }
}

static void replace_pressures(const load_assembly *work, matrix forces)
{
    const double beta = pressure_factor(work->poisson);
    const inner_loads *const loads = &work->loads;
    const size_t count = work->pieces->piece_count;
    for (size_t t = 0; t < work->boundary->triangle_count; t++) {
        const panel face = hsb_panel(work->boundary, t);
        for (size_t k = 0; k < 3 * count; k++) {
            const vec3 layer = vec3_load(matrix_at(work->layers, 3 * t, k / 3));
            matrix_add_vector(forces, face.vertices[k % 3], k / 3, -2, vec3_cross(panel_curl(&face, k % 3), layer));
        }
    }
    for (size_t k = 0; k < count * count; k++) {
        replace_trace(matrix_at(work->fluxes, 9 * (k % count), k / count), 1,
                      k % count == k / count ? work->pieces->pieces[k / count].volume : 0);
    }
    const matrix pressures[3] = {work->layers, forces, work->fluxes};
    const matrix all[3] = {loads->tractions, loads->forces, loads->works};
    for (size_t m = 0; m < 3; m++) {
        for (size_t c = 0; c < count; c++) {
            for (size_t row = 0; row < all[m].rows; row++) {
                replace_trace(matrix_at(all[m], row, 9 * c), all[m].stride, beta * *matrix_at(pressures[m], row, c));
            }
        }
    }
    for (size_t column = 0; column < 9 * count; column++) {
        for (size_t c = 0; c < count; c++) {
            replace_trace(matrix_at(loads->works, 9 * c, column), 1, beta * *matrix_at(work->fluxes, column, c));
        }
    }
}

static hssbem_status describe_triangles(load_assembly *work, arena *scratch)
{
    work->panels = HSB_ALLOCATE(scratch, work->boundary->triangle_count, panel);
    work->moments = HSB_ALLOCATE(scratch, work->boundary->triangle_count, triangle_moments);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < work->boundary->triangle_count; t++) {
        work->panels[t] = hsb_panel(work->boundary, t);
        work->moments[t] = find_moments(&work->panels[t]);
    }
    return HSSBEM_OK;
}

static hssbem_status assemble(load_assembly *work, const thread_pool *pool, arena *scratch)
{
    const size_t count = work->pieces->piece_count;
    const inner_loads *const loads = &work->loads;
    work->sums = HSB_ALLOCATE(scratch, STRIP_PANELS * count, piece_sums);
    work->layers = matrix_allocate(scratch, loads->tractions.rows, count);
    work->fluxes = matrix_allocate(scratch, 9 * count, count);
    const matrix pressure_forces = matrix_allocate(scratch, loads->forces.rows, count);
    double *const factors = HSB_ALLOCATE(scratch, 9 * count, double);
    HSB_TRY(describe_triangles(work, scratch));
    HSB_TRY(hsb_face_rule(work->pieces, scratch, &work->rule));
    const size_t panel_count = work->boundary->triangle_count + work->rule.panel_count;
    for (work->first = 0; work->first < panel_count; work->first += STRIP_PANELS) {
        HSB_TRY(hsb_report(pool, (double)work->first / (double)panel_count));
        const size_t width = size_min(STRIP_PANELS, panel_count - work->first);
        hsb_parallel_for(pool, width, integrate_panel, work);
        for (size_t i = 0; i < width; i++) {
            add_panel(work, work->first + i, work->sums + i * count);
        }
    }
    for (size_t j = 0; j < 9 * count; j++) {
        factors[j] = 1 / work->pieces->pieces[j / 9].volume;
    }
    hsb_matrix_add_transpose(loads->works);
    add_face_fluxes(work);
    if (count > 1) {
        replace_pressures(work, pressure_forces);
    }
    hsb_matrix_scale(NULL, loads->tractions, factors);
    hsb_matrix_scale(NULL, loads->forces, factors);
    hsb_matrix_scale(factors, loads->works, factors);
    return HSSBEM_OK;
}

hssbem_status hsb_gradient_loads(const surface *boundary, const near_pairs *near, double poisson,
                                 const partition *pieces, const thread_pool *pool, arena *owner, inner_loads *loads)
{
    const size_t columns = 9 * pieces->piece_count;
    *loads = (inner_loads){matrix_allocate(owner, 3 * boundary->triangle_count, columns),
                           matrix_allocate(owner, 3 * boundary->vertex_count, columns),
                           matrix_allocate(owner, columns, columns), matrix_allocate(owner, columns, 1)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t j = 0; j < columns; j++) {
        loads->even.data[j] = j % 9 % 4 == 0 ? pieces->pieces[j / 9].volume : 0;
    }
    load_assembly work = {.boundary = boundary,
                          .near = near,
                          .poisson = poisson,
                          .pieces = pieces,
                          .kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()),
                          .loads = *loads};
    arena scratch = {0};
    const hssbem_status status = assemble(&work, pool, &scratch);
    hsb_arena_free(&scratch);
    return status;
}
