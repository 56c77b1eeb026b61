/* The smooth surface of a binary label map. Marching cubes puts a vertex on each edge between the centres of an inside
 * and an outside voxel. The vertices then slide along those edges, so the surface keeps every centre on its own side
 * while its curvature evens out. Positions are in the grid's coordinates, and curvature is that in space. */
#include "base/sizes.h"
#include "base/small_eigen.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/prepare/terraces.h"
#include "mesh/prepare/voxels.h"

enum { MOMENT_COUNT = 4, SWEEPS = 48, MOMENT_ROUNDS = 8 };
static const double MAX_VOXELS = 4e9;
/* A vertex keeps this far from a voxel's centre, in the voxel's shortest sides. A lone voxel's octahedron can then
 * still have its volume. */
static const double CLEARANCE = 0.08;
/* The sweeps are a heavy-ball iteration, which levels a terrace in the root of the steps that a plain one takes. */
static const double STEP = 0.35;
static const double MOMENTUM = 0.8;

typedef struct slider {
    double velocity;
    vec3 area_normal; /* The volume grows by this times a displacement. */
    vec3
        umbrella; /* This and the next two are weighted sums over its edges: of the vectors, their squares, and ones. */
    double spread;
    double weight;
    double degree;
    double height; /* The umbrella along the normal. Over the spread, it is half of the curvature. */
    double ring_height;
    double ring_spread;
} slider;

typedef struct sliding_surface {
    surface shape;
    vec3 spacing; /* the sides of a voxel, over the shortest */
    vec3 *positions;
    track *tracks;
    slider *sliders;
} sliding_surface;

static vec3 along_axis(unsigned axis)
{
    return (vec3){axis == 0, axis == 1, axis == 2};
}

static void start_track(vec3 position, track *made)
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

static void slide_to(const sliding_surface *work, track *along, double slide)
{
    if (along->axis != NO_AXIS) {
        const double limit = 0.5 - CLEARANCE / vec3_component(work->spacing, along->axis);
        along->slide = clamp(slide, -limit, limit);
    }
}

/* Long edges weigh less, so that the curvature across thick slices does not drown that within them. */
static void measure(const sliding_surface *work)
{
    for (slider *at = work->sliders; at < work->sliders + work->shape.vertex_count; at++) {
        *at = (slider){.velocity = at->velocity};
    }
    for (size_t t = 0; t < work->shape.triangle_count; t++) {
        const uint32_t *const corners = work->shape.triangles[t].corners;
        const vec3 third = vec3_scale(1.0 / 3, surface_area_normal(&work->shape, t));
        for (size_t k = 0; k < 3; k++) {
            slider *const at = &work->sliders[corners[k]];
            const vec3 edge =
                stretched(vec3_sub(work->positions[corners[(k + 1) % 3]], work->positions[corners[k]]), work->spacing);
            const double weight = 1 / (1 + vec3_dot(edge, edge));
            at->area_normal = vec3_add(at->area_normal, third);
            at->umbrella = vec3_add_scaled(at->umbrella, weight, edge);
            at->spread += weight * vec3_dot(edge, edge);
            at->weight += weight;
            at->degree++;
        }
    }
}

static void place_vertices(const sliding_surface *work)
{
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        const track *const at = &work->tracks[v];
        work->positions[v] =
            at->axis == NO_AXIS ? (vec3){0, 0, 0} : vec3_add_scaled(at->middle, at->slide, along_axis(at->axis));
    }
    for (size_t t = 0; t < work->shape.triangle_count; t++) { /* The centre of a loop is corner 0 of its triangles. */
        const uint32_t *const corners = work->shape.triangles[t].corners;
        if (work->tracks[corners[0]].axis == NO_AXIS) {
            work->positions[corners[0]] = vec3_add_scaled(
                work->positions[corners[0]], 1 / work->sliders[corners[0]].degree, work->positions[corners[1]]);
        }
    }
}

/* Each vertex moves towards the curvature of its ring. Planes, balls and rods are at rest, so nothing shrinks. */
static void even_curvature(const sliding_surface *work)
{
    slider *const sliders = work->sliders;
    for (slider *at = sliders; at < sliders + work->shape.vertex_count; at++) {
        at->area_normal = vec3_unit(
            stretched(at->area_normal, (vec3){1 / work->spacing.x, 1 / work->spacing.y, 1 / work->spacing.z}));
        at->height = vec3_dot(at->umbrella, at->area_normal);
    }
    for (size_t t = 0; t < work->shape.triangle_count; t++) {
        const uint32_t *const corners = work->shape.triangles[t].corners;
        for (size_t k = 0; k < 3; k++) {
            sliders[corners[k]].ring_height += sliders[corners[(k + 1) % 3]].height;
            sliders[corners[k]].ring_spread += sliders[corners[(k + 1) % 3]].spread;
        }
    }
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        slider *const at = &sliders[v];
        track *const along = &work->tracks[v];
        if (along->axis != NO_AXIS) {
            const double rise = (at->height - at->spread * at->ring_height / at->ring_spread) / at->weight;
            const double cosine = vec3_component(at->area_normal, along->axis);
            const double length = rise * cosine / greater(cosine * cosine, 0.25);
            const double before = along->slide;
            slide_to(work, along,
                     before + MOMENTUM * at->velocity + STEP * length / vec3_component(work->spacing, along->axis));
            at->velocity = along->slide - before;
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
        shells[shell_of[v]].origin = work->tracks[v].middle;
    }
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        const vec3 face = work->tracks[v].middle;
        if (work->tracks[v].axis == 2) {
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

/* Returns how far a vertex slides for a unit of rise. One near a voxel's centre stays, or the terraces would return. */
static double mobility(const sliding_surface *work, size_t v)
{
    const track *const along = &work->tracks[v];
    return (1 - 4 * along->slide * along->slide) *
           vec3_dot(vec3_unit(work->sliders[v].area_normal), along_axis(along->axis));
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
        shell_moments *const shell = &shells[shell_of[v]];
        const vec3 arm = vec3_sub(work->positions[v], shell->origin);
        const double rate =
            mobility(work, v) * vec3_dot(work->sliders[v].area_normal, along_axis(work->tracks[v].axis));
        for (size_t k = 0; k < MOMENT_COUNT; k++) {
            add_moments(k == 0 ? rate : rate * vec3_component(arm, k - 1), arm, shell->rates + MOMENT_COUNT * k);
        }
    }
    for (size_t s = 0; s < shell_count; s++) {
        solve_amounts(&shells[s]);
    }
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        const shell_moments *const shell = &shells[shell_of[v]];
        const double rise =
            shell->amounts[0] + vec3_dot(vec3_load(shell->amounts + 1), vec3_sub(work->positions[v], shell->origin));
        slide_to(work, &work->tracks[v], work->tracks[v].slide + rise * mobility(work, v));
    }
}

static hssbem_status start_sliding(const sliding_surface *work, arena *scratch)
{
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        start_track(work->positions[v], &work->tracks[v]);
    }
    groups corners;
    HSB_TRY(hsb_group(3 * work->shape.triangle_count, (const uint32_t *)work->shape.triangles, work->shape.vertex_count,
                      scratch, &corners));
    for (unsigned axis = 0; axis < 3; axis++) {
        HSB_TRY(hsb_slope_terraces(&work->shape, &corners, work->spacing, axis, scratch, work->tracks));
    }
    for (size_t v = 0; v < work->shape.vertex_count; v++) {
        slide_to(work, &work->tracks[v], work->tracks[v].slide);
    }
    measure(work);
    place_vertices(work);
    return HSSBEM_OK;
}

static hssbem_status smooth(const voxels *grid, vec3 spacing, soup *mesh, arena *scratch)
{
    const sliding_surface work = {
        soup_surface(mesh), vec3_scale(1 / fmin(spacing.x, fmin(spacing.y, spacing.z)), spacing), mesh->vertices,
        HSB_ALLOCATE(scratch, mesh->vertex_count, track), HSB_ALLOCATE(scratch, mesh->vertex_count, slider)};
    uint32_t *shell_of;
    size_t shell_count;
    HSB_TRY(hsb_number_shells(&work.shape, scratch, &shell_of, &shell_count));
    shell_moments *const shells = HSB_ALLOCATE(scratch, shell_count, shell_moments);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(start_sliding(&work, scratch));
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

static double column_length(const double affine[12], size_t column)
{
    return vec3_length((vec3){affine[column], affine[4 + column], affine[8 + column]});
}

static hssbem_status find_surface(const size_t counts[3], const uint8_t *is_inside, const double affine[12],
                                  arena *scratch, hssbem_mesh **mesh)
{
    const box extent = find_extent(counts, is_inside);
    if (extent.low.x > extent.high.x) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "no voxel is inside, so there is no surface");
    }
    const vec3 spacing = {column_length(affine, 2), column_length(affine, 1), column_length(affine, 0)};
    if (!isnormal(spacing.x * spacing.y * spacing.z)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the affine is singular, so a voxel has no volume");
    }
    voxels grid;
    soup contour = {.memory = scratch};
    HSB_TRY(crop(counts, is_inside, extent, scratch, &grid));
    HSB_TRY(hsb_contour(&grid, 0.5, &contour));
    HSB_TRY(smooth(&grid, spacing, &contour, scratch));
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
    HSB_MASK_TRAPS;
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
