/* The smooth surface of a binary label map. Marching cubes puts a vertex on each edge between the centres of an inside
 * and an outside voxel. The vertices then slide along those edges, so the surface keeps every centre on its own side
 * while its curvature evens out. Work is in the grid's coordinates, where the steps have one size along every axis. */
#include "base/sizes.h"
#include "base/small_eigen.h"
#include "base/status.h"
#include "mesh/prepare/voxels.h"

enum { NO_AXIS = 3, MOMENT_COUNT = 4, SWEEPS = 48, MOMENT_ROUNDS = 8 };
static const double MAX_VOXELS = 4e9;
/* A vertex may slide this far from the middle of its edge, which lets a lone voxel's octahedron have its volume. */
static const double MAX_SLIDE = 0.42;
/* The sweeps are a heavy-ball iteration, which levels a terrace in the root of the steps that a plain one takes. */
static const double STEP = 0.35;
static const double MOMENTUM = 0.8;

typedef struct slider {
    vec3 middle;
    unsigned axis; /* NO_AXIS for the centre of a loop, which follows its neighbours */
    double slide;
    double velocity;
    vec3 area_normal; /* The volume grows by this times a displacement. */
    vec3 umbrella;    /* This and the next two are sums over its edges: of the vectors, their squares, and ones. */
    double spread;
    double degree;
    double height; /* The umbrella along the normal. Over the spread, it is half of the curvature. */
    double ring_height;
    double ring_spread;
} slider;

typedef struct sliding_surface {
    surface shape;
    vec3 *positions;
    slider *sliders;
} sliding_surface;

static vec3 along_axis(unsigned axis)
{
    return (vec3){axis == 0, axis == 1, axis == 2};
}

static void start_slider(vec3 position, slider *made)
{
    double middle[3];
    size_t off_grid = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        const double coordinate = vec3_component(position, axis);
        middle[axis] = coordinate;
        if (coordinate != floor(coordinate)) {
            middle[axis] = floor(coordinate) + 0.5;
            made->axis = off_grid++ == 0 ? axis : NO_AXIS;
        }
    }
    made->middle = vec3_load(middle);
}

static void measure(const sliding_surface *work)
{
    for (slider *at = work->sliders; at < work->sliders + work->shape.vertex_count; at++) {
        *at = (slider){.middle = at->middle, .axis = at->axis, .slide = at->slide, .velocity = at->velocity};
    }
    for (size_t t = 0; t < work->shape.triangle_count; t++) {
        const uint32_t *const corners = work->shape.triangles[t].corners;
        const vec3 third = vec3_scale(1.0 / 3, surface_area_normal(&work->shape, t));
        for (size_t k = 0; k < 3; k++) {
            slider *const at = &work->sliders[corners[k]];
            const vec3 edge = vec3_sub(work->positions[corners[(k + 1) % 3]], work->positions[corners[k]]);
            at->area_normal = vec3_add(at->area_normal, third);
            at->umbrella = vec3_add(at->umbrella, edge);
            at->spread += vec3_dot(edge, edge);
            at->degree++;
        }
    }
}

static void place_vertices(const sliding_surface *work)
{
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        const slider *const at = &work->sliders[v];
        work->positions[v] =
            at->axis == NO_AXIS ? (vec3){0, 0, 0} : vec3_add_scaled(at->middle, at->slide, along_axis(at->axis));
    }
    for (size_t t = 0; t < work->shape.triangle_count; t++) { /* The centre of a loop is corner 0 of its triangles. */
        const uint32_t *const corners = work->shape.triangles[t].corners;
        const slider *const first = &work->sliders[corners[0]];
        if (first->axis == NO_AXIS) {
            work->positions[corners[0]] =
                vec3_add_scaled(work->positions[corners[0]], 1 / first->degree, work->positions[corners[1]]);
        }
    }
}

/* Each vertex moves towards the curvature of its ring. Planes, balls and rods are at rest, so nothing shrinks. */
static void even_curvature(const sliding_surface *work)
{
    slider *const sliders = work->sliders;
    for (slider *at = sliders; at < sliders + work->shape.vertex_count; at++) {
        at->area_normal = vec3_unit(at->area_normal);
        at->height = vec3_dot(at->umbrella, at->area_normal);
    }
    for (size_t t = 0; t < work->shape.triangle_count; t++) {
        const uint32_t *const corners = work->shape.triangles[t].corners;
        for (size_t k = 0; k < 3; k++) {
            sliders[corners[k]].ring_height += sliders[corners[(k + 1) % 3]].height;
            sliders[corners[k]].ring_spread += sliders[corners[(k + 1) % 3]].spread;
        }
    }
    for (slider *at = sliders; at < sliders + work->shape.vertex_count; at++) {
        if (at->axis != NO_AXIS) {
            const double rise = (at->height - at->spread * at->ring_height / at->ring_spread) / at->degree;
            const double cosine = vec3_component(at->area_normal, at->axis);
            const double wanted =
                at->slide + MOMENTUM * at->velocity + STEP * rise * cosine / greater(cosine * cosine, 0.25);
            at->velocity = clamp(wanted, -MAX_SLIDE, MAX_SLIDE) - at->slide;
            at->slide += at->velocity;
        }
    }
}

/* A shell's volume, and its first moments about an origin near it. */
typedef struct shell_moments {
    vec3 origin;
    double wanted[MOMENT_COUNT];
    double missing[MOMENT_COUNT];
    double rates[MOMENT_COUNT * MOMENT_COUNT];
    double amounts[MOMENT_COUNT];
} shell_moments;

static void add_moments(double volume, vec3 centre, double moments[MOMENT_COUNT])
{
    moments[0] += volume;
    vec3_store(vec3_add_scaled(vec3_load(moments + 1), volume, centre), moments + 1);
}

/* Each vertex on an edge along z stands for a face of a voxel, which ends a column of them. */
static void count_voxels(const sliding_surface *work, const voxels *grid, const uint32_t *shell_of,
                         shell_moments *shells)
{
    for (size_t v = work->shape.vertex_count; v-- > 0;) {
        shells[shell_of[v]].origin = work->sliders[v].middle;
    }
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        const vec3 face = work->sliders[v].middle;
        if (work->sliders[v].axis == 2) {
            const size_t below = ((size_t)face.x * grid->counts[1] + (size_t)face.y) * grid->counts[2] + (size_t)face.z;
            const vec3 top = vec3_sub(face, shells[shell_of[v]].origin);
            add_moments(grid->fill[below] > 0 ? top.z : -top.z, (vec3){top.x, top.y, top.z / 2},
                        shells[shell_of[v]].wanted);
        }
    }
}

static void solve_amounts(shell_moments *shell)
{
    double values[MOMENT_COUNT];
    double entries[MOMENT_COUNT * MOMENT_COUNT];
    const matrix vectors = matrix_view(entries, MOMENT_COUNT, MOMENT_COUNT);
    hsb_small_eigen(matrix_view(shell->rates, MOMENT_COUNT, MOMENT_COUNT), values, vectors);
    for (size_t j = 0; j < MOMENT_COUNT; j++) {
        double share = 0;
        for (size_t k = 0; k < MOMENT_COUNT; k++) {
            share += *matrix_at(vectors, k, j) * shell->missing[k];
        }
        for (size_t k = 0; k < MOMENT_COUNT && values[j] > 1e-12 * values[MOMENT_COUNT - 1]; k++) {
            shell->amounts[k] += *matrix_at(vectors, k, j) * share / values[j];
        }
    }
}

/* Makes a step of Newton's method towards the volume and the centroid of each shell's voxels. The shell moves out by a
 * distance that is linear in space. */
static void restore_moments(const sliding_surface *work, const uint32_t *shell_of, size_t shell_count,
                            shell_moments *shells)
{
    for (shell_moments *shell = shells; shell < shells + shell_count; shell++) {
        const double *const own = shell->wanted;
        *shell = (shell_moments){
            shell->origin, {own[0], own[1], own[2], own[3]}, {own[0], own[1], own[2], own[3]}, {0}, {0}};
    }
    for (size_t t = 0; t < work->shape.triangle_count; t++) {
        shell_moments *const shell = &shells[shell_of[work->shape.triangles[t].corners[0]]];
        const vec3 base = vec3_sub(surface_centroid(&work->shape, t), shell->origin);
        add_moments(-vec3_dot(base, surface_area_normal(&work->shape, t)) / 3, vec3_scale(0.75, base), shell->missing);
    }
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        const slider *const at = &work->sliders[v];
        shell_moments *const shell = &shells[shell_of[v]];
        const vec3 arm = vec3_sub(work->positions[v], shell->origin);
        const double rate =
            vec3_length(at->area_normal) * pow(vec3_dot(vec3_unit(at->area_normal), along_axis(at->axis)), 2);
        for (size_t k = 0; k < MOMENT_COUNT; k++) {
            add_moments(k == 0 ? rate : rate * vec3_component(arm, k - 1), arm, shell->rates + MOMENT_COUNT * k);
        }
    }
    for (size_t s = 0; s < shell_count; s++) {
        solve_amounts(&shells[s]);
    }
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        slider *const at = &work->sliders[v];
        const shell_moments *const shell = &shells[shell_of[v]];
        const double rise =
            shell->amounts[0] + vec3_dot(vec3_load(shell->amounts + 1), vec3_sub(work->positions[v], shell->origin));
        at->slide =
            clamp(at->slide + rise * vec3_dot(vec3_unit(at->area_normal), along_axis(at->axis)), -MAX_SLIDE, MAX_SLIDE);
    }
}

static hssbem_status smooth(const voxels *grid, soup *mesh, arena *scratch)
{
    const sliding_surface work = {soup_surface(mesh), mesh->vertices,
                                  HSB_ALLOCATE(scratch, mesh->vertex_count, slider)};
    uint32_t *shell_of;
    size_t shell_count;
    HSB_TRY(hsb_number_shells(&work.shape, scratch, &shell_of, &shell_count));
    shell_moments *const shells = HSB_ALLOCATE(scratch, shell_count, shell_moments);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        start_slider(mesh->vertices[v], &work.sliders[v]);
    }
    count_voxels(&work, grid, shell_of, shells);
    for (size_t sweep = 0; sweep < SWEEPS + MOMENT_ROUNDS; sweep++) {
        measure(&work);
        if (sweep < SWEEPS) {
            even_curvature(&work);
        } else {
            restore_moments(&work, shell_of, shell_count, shells);
        }
        place_vertices(&work);
    }
    return HSSBEM_OK;
}

/* Returns the box of the indices of the voxels that are inside. */
static box find_extent(const size_t counts[3], const uint8_t *is_inside)
{
    box extent = box_empty();
    for (size_t row = 0; row < counts[1] * counts[2]; row++) {
        const uint8_t *const flags = is_inside + row * counts[0];
        size_t first = 0;
        size_t end = counts[0];
        for (; first < end && !flags[first]; first++) {
        }
        for (; first < end && !flags[end - 1]; end--) {
        }
        if (first < end) {
            const size_t slice = row / counts[1];
            const vec3 start = {(double)first, (double)(row % counts[1]), (double)slice};
            extent = box_include(box_include(extent, start), (vec3){(double)(end - 1), start.y, start.z});
        }
    }
    return extent;
}

/* The grid has an empty border, and its axes come in the other order, since its last runs fastest. */
static hssbem_status crop(const size_t counts[3], const uint8_t *is_inside, box extent, arena *owner, voxels *grid)
{
    const vec3 size = box_size(extent);
    *grid = (voxels){{-0.5, -0.5, -0.5}, 1, {(size_t)size.z + 3, (size_t)size.y + 3, (size_t)size.x + 3}, NULL, 0};
    grid->fill = HSB_ALLOCATE(owner, grid->counts[0] * grid->counts[1] * grid->counts[2], uint8_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k + 2 < grid->counts[0]; k++) {
        for (size_t j = 0; j + 2 < grid->counts[1]; j++) {
            const size_t row = (k + (size_t)extent.low.z) * counts[1] + j + (size_t)extent.low.y;
            const uint8_t *const from = is_inside + row * counts[0] + (size_t)extent.low.x;
            uint8_t *const to = grid->fill + ((k + 1) * grid->counts[1] + j + 1) * grid->counts[2] + 1;
            for (size_t i = 0; i + 2 < grid->counts[2]; i++) {
                to[i] = from[i] ? VOXEL_FULL : 0;
            }
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_surface(const size_t counts[3], const uint8_t *is_inside, const double affine[12],
                                  arena *scratch, hssbem_mesh **mesh)
{
    const box extent = find_extent(counts, is_inside);
    if (extent.low.x > extent.high.x) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "no voxel is inside, so there is no surface");
    }
    voxels grid;
    soup contour = {.memory = scratch};
    HSB_TRY(crop(counts, is_inside, extent, scratch, &grid));
    HSB_TRY(hsb_contour(&grid, 0.5, &contour));
    HSB_TRY(smooth(&grid, &contour, scratch));
    double to_world[12];
    for (const double *row = affine; row < affine + 12; row += 4) {
        double *const made = to_world + (row - affine);
        vec3_store((vec3){row[2], row[1], row[0]}, made);
        made[3] = row[3] + vec3_dot(vec3_load(row), vec3_sub(extent.low, (vec3){1, 1, 1}));
    }
    return hssbem_mesh_transform(&(hssbem_mesh){.surface = soup_surface(&contour)}, to_world, mesh);
}

hssbem_status hssbem_mesh_create_from_voxels(const size_t counts[3], const uint8_t *is_inside, const double affine[12],
                                             hssbem_mesh **mesh)
{
    HSB_REQUIRE(counts);
    HSB_REQUIRE(is_inside);
    HSB_REQUIRE(mesh);
    HSB_TRY(hsb_check_finite("entry of the affine", 12, 1, affine));
    const double count = (double)counts[0] * (double)counts[1] * (double)counts[2];
    if (count == 0 || count > MAX_VOXELS) {
        return HSB_FAIL(count == 0 ? HSSBEM_ERROR_ARGUMENT : HSSBEM_ERROR_CAPACITY,
                        "a grid has from 1 to %.0f voxels, not %zu by %zu by %zu", MAX_VOXELS, counts[0], counts[1],
                        counts[2]);
    }
    arena scratch = {0};
    const hssbem_status status = find_surface(counts, is_inside, affine, &scratch, mesh);
    hsb_arena_free(&scratch);
    return status;
}
