/* Seating one mesh on another. The mesh backs out of the bed, and then its centre of mass descends by gradient
 * projection in a trust region: each step obeys the linearised limits, and Newton's method restores the true ones.
 * So every pose that is accepted is free of crossings.
 *
 * Positions count from where the centre of mass starts, and the unit of length is the mesh's radius about it. */
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/clearance.h"
#include "mesh/queries.h"

/* A limit counts as met within this, which is a thousandth of the least gap. */
static const double TOLERANCE = 1e-7;
static const double MIN_GAP = 1e-4;
/* Within this many radii, rounding stays far below the tolerance. */
static const double MAX_EXTENT = 1e6;
/* The longest step, whose error of linearisation is then about 0.1% of the radius. */
static const double MAX_STEP = 0.04;
/* The steepest descent is lengthened by up to this factor, so that steps are long on gentle slopes too. */
static const double MAX_BOOST = 4096;
/* The centre of mass is off by this much, so that a symmetric mesh does not stay balanced on a tip. */
static const double IMBALANCE = 1e-4;
/* A surface counts as a solid if its holes are under this share of its area A, and its volume over this share of
 * A^1.5. */
static const double MAX_HOLE_SHARE = 0.01;
static const double MIN_VOLUME_SHARE = 1e-6;
/* The first bounds the work, and leaves a pose that meets all limits. A step that needs more than the second was too
 * long. */
enum { MAX_STEPS = 2000, MAX_RESTORATIONS = 5 };

typedef struct seating {
    vec3 origin; /* this and the radius are in the caller's coordinates */
    double radius;
    vec3 down;
    double gap;
    double max_slide;
    double max_turn;

    surface_pair pair;
    motion_limits limits;
    double longest_step;
    double bed_bottom; /* along `down` */
} seating;

/* Returns the centroid of the solid, or of the surface if it encloses nothing. */
static vec3 centre_of_mass(const surface *shape, double *area)
{
    const vec3 first = surface_corner(shape, 0, 0);
    vec3 moment = {0};
    vec3 holes = {0};
    *area = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 normal = surface_area_normal(shape, t);
        *area += vec3_length(normal);
        holes = vec3_add(holes, normal);
        moment = vec3_add_scaled(moment, vec3_length(normal), vec3_sub(surface_centroid(shape, t), first));
    }
    const vec3 apex = vec3_add_scaled(first, 1 / *area, moment);
    double volume = 0;
    moment = (vec3){0};
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 arm = vec3_sub(surface_centroid(shape, t), apex);
        const double cone = vec3_dot(arm, surface_area_normal(shape, t)) / 3;
        volume += cone;
        moment = vec3_add_scaled(moment, 0.75 * cone, arm);
    }
    const bool is_solid =
        vec3_length(holes) < MAX_HOLE_SHARE * *area && fabs(volume) > MIN_VOLUME_SHARE * *area * sqrt(*area);
    return is_solid ? vec3_add_scaled(apex, 1 / volume, moment) : apex;
}

/* Returns how far the corners of triangles reach from a point; other vertices do not count. */
static double radius_about(const surface *shape, vec3 centre)
{
    double square = 0;
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        square = fmax(square, vec3_squared_distance(surface_corner(shape, k / 3, k % 3), centre));
    }
    return sqrt(square);
}

static hssbem_status normalise(const seating *seat, const surface *shape, arena *owner, surface *result)
{
    vec3 *const vertices = HSB_ALLOCATE(owner, shape->vertex_count, vec3);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t v = 0; v < shape->vertex_count; v++) {
        vertices[v] = vec3_scale(1 / seat->radius, vec3_sub(shape->vertices[v], seat->origin));
    }
    *result = (surface){shape->vertex_count, shape->triangle_count, vertices, shape->triangles};
    return HSSBEM_OK;
}

/* Takes a seating whose lengths are the caller's. */
static hssbem_status prepare(seating *seat, const surface *mesh, const surface *bed, arena *owner)
{
    double area = 0;
    const vec3 centre = mesh->triangle_count > 0 ? centre_of_mass(mesh, &area) : (vec3){0};
    if (!(area > 0 && area < HUGE_VAL) || bed->triangle_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "the %s has no area, so nothing can be seated",
                        bed->triangle_count == 0 ? "bed" : "mesh");
    }
    seat->origin = vec3_add_scaled(centre, IMBALANCE, vec3_sub(surface_centroid(mesh, 0), centre));
    seat->radius = radius_about(mesh, seat->origin);
    if (!(radius_about(bed, seat->origin) < MAX_EXTENT * seat->radius)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the bed reaches over %g times the mesh's radius from it; give both the same unit", MAX_EXTENT);
    }
    if (!(seat->gap >= MIN_GAP * seat->radius && seat->gap <= seat->radius)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the gap is %g, but must be from %g to the mesh's radius, %g", seat->gap,
                        MIN_GAP * seat->radius, seat->radius);
    }
    seat->gap /= seat->radius;
    seat->max_slide /= seat->radius;
    /* Steps of about an edge keep the number of limits in proportion to the number of triangles. */
    seat->longest_step = fmin(MAX_STEP, fmax(seat->gap, sqrt(area / (double)mesh->triangle_count) / seat->radius));
    seat->limits.owner = owner;

    surface mover;
    surface fixed;
    HSB_TRY(normalise(seat, mesh, owner, &mover));
    HSB_TRY(normalise(seat, bed, owner, &fixed));
    seat->bed_bottom = -HUGE_VAL;
    for (size_t k = 0; k < 3 * fixed.triangle_count; k++) {
        seat->bed_bottom = fmax(seat->bed_bottom, vec3_dot(seat->down, surface_corner(&fixed, k / 3, k % 3)));
    }
    return hsb_surface_pair_build(&mover, &fixed, owner, &seat->pair);
}

/* Keeps an offset, which is the shift or the turn as `first` is 0 or 3, in a cube that touches a ball where the offset
 * points. Only the first axis_count of the axes are limited. */
static bool add_ball(seating *seat, size_t first, vec3 offset, double radius, const vec3 *axes, size_t axis_count)
{
    bool has_room = true;
    for (size_t k = 0; k < 2 * axis_count && has_room; k++) {
        const vec3 inward = vec3_scale(k % 2 == 0 ? 1 : -1, axes[k / 2]);
        screw line = {0};
        vec3_store(inward, line.at + first);
        has_room = hsb_add_motion_limit(&seat->limits, line, radius + vec3_dot(inward, offset));
    }
    return has_room;
}

/* Lists the limits that a motion of this reach could break. Returns false if the surfaces cross. */
static bool find_limits(seating *seat, const pose *at, double reach)
{
    const vec3 slide = vec3_add_scaled(at->position, -vec3_dot(at->position, seat->down), seat->down);
    const vec3 outward = vec3_length(slide) > TOLERANCE ? vec3_unit(slide) : vec3_unit_across(seat->down);
    const vec3 slide_axes[2] = {outward, vec3_cross(seat->down, outward)};
    const vec3 turn = hsb_turn_between(pose_identity().rotation, at->rotation);
    const vec3 axis = vec3_length(turn) > 0 ? vec3_unit(turn) : seat->down;
    const vec3 turn_axes[3] = {axis, vec3_unit_across(axis), vec3_cross(axis, vec3_unit_across(axis))};
    seat->limits.count = 0;
    return add_ball(seat, 0, slide, seat->max_slide, slide_axes, 2) &&
           (seat->max_turn >= HSB_PI || add_ball(seat, 3, turn, seat->max_turn, turn_axes, 3)) &&
           hsb_add_gap_limits(&seat->pair, at, seat->gap, reach, &seat->limits);
}

static bool meets_limits(const motion_limits *limits)
{
    for (size_t i = 0; i < limits->count; i++) {
        if (limits->items[i].slack < -TOLERANCE) {
            return false;
        }
    }
    return true;
}

/* Returns how far the mesh can go in any direction before it can be within the gap of the bed. */
static double free_path(const seating *seat, const pose *at)
{
    return hsb_closest_point(&seat->pair.bed, &seat->pair.bed_tree, at->position, HUGE_VAL).distance - 1 - seat->gap;
}

/* Moves against the direction to the first pose that is clear of the bed. */
static hssbem_status back_out(seating *seat, pose *at)
{
    const vec3 up = vec3_scale(-1, seat->down);
    while (!find_limits(seat, at, 0) || !meets_limits(&seat->limits) || hsb_surfaces_nest(&seat->pair, up)) {
        HSB_TRY(hsb_arena_status(seat->limits.owner));
        at->position = vec3_add_scaled(at->position, fmax(MAX_STEP, free_path(seat, at)), up);
    }
    return HSSBEM_OK;
}

/* No point of the mesh moves farther than this. */
static double length_of(const screw *motion)
{
    return vec3_length(vec3_load(motion->at)) + vec3_length(vec3_load(motion->at + 3));
}

static pose moved(const pose *from, const screw *motion)
{
    return (pose){vec3_add(from->position, vec3_load(motion->at)),
                  quaternion_product(quaternion_of_turn(vec3_load(motion->at + 3)), from->rotation)};
}

/* Returns the longest projected descent that is within reach. It asks for no more slack than there is. */
static screw plan_step(seating *seat, double reach)
{
    for (size_t i = 0; i < seat->limits.count; i++) {
        seat->limits.items[i].slack = fmax(seat->limits.items[i].slack, 0);
    }
    for (int halvings = 0; ldexp(MAX_BOOST, -halvings) >= 0.25; halvings++) {
        screw motion = {0};
        vec3_store(vec3_scale(ldexp(MAX_BOOST, -halvings) * reach, seat->down), motion.at);
        if (hsb_project_motion(&seat->limits, TOLERANCE / 10, &motion) && length_of(&motion) <= reach) {
            return motion;
        }
    }
    return (screw){0};
}

/* Corrects a pose until it meets all limits, by motions that are shorter than the reach. */
static bool restore(seating *seat, double reach, pose *at)
{
    for (size_t k = 0; k < MAX_RESTORATIONS && find_limits(seat, at, reach); k++) {
        if (meets_limits(&seat->limits)) {
            return true;
        }
        screw motion = {0};
        if (!hsb_project_motion(&seat->limits, TOLERANCE / 10, &motion) || length_of(&motion) > reach) {
            return false;
        }
        *at = moved(at, &motion);
    }
    return false;
}

static hssbem_status descend(seating *seat, pose *at)
{
    double reach = seat->longest_step;
    bool has_touched = false;
    for (size_t steps = 0; steps < MAX_STEPS && reach > TOLERANCE;) {
        if (vec3_dot(at->position, seat->down) - 1 - seat->gap > seat->bed_bottom) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                            has_touched ? "the mesh slips off the bed; start it nearer the middle of the bed, or "
                                          "allow it less slide and turn"
                                        : "the mesh misses the bed; the direction must point from the mesh to the bed");
        }
        at->position = vec3_add_scaled(at->position, fmax(0, free_path(seat, at)), seat->down);
        find_limits(seat, at, reach);
        const screw motion = plan_step(seat, reach);
        const double promised = vec3_dot(vec3_load(motion.at), seat->down);
        const bool falls_freely = promised > (1 - TOLERANCE) * length_of(&motion) && promised >= reach / 2;
        pose trial = moved(at, &motion);
        const bool is_restored = restore(seat, reach / 4, &trial);
        HSB_TRY(hsb_arena_status(seat->limits.owner));
        /* The usual rules of a trust region, by the share of the promised descent that came true. */
        const double gained = is_restored ? vec3_dot(vec3_sub(trial.position, at->position), seat->down) : 0;
        if (gained > 0) {
            *at = trial;
        }
        if (promised < TOLERANCE / 10) {
            break;
        }
        if (gained < promised / 4) {
            reach /= 4;
        } else if (gained > promised / 2) {
            reach = fmin(2 * reach, seat->longest_step);
        }
        has_touched |= !falls_freely;
        steps += !falls_freely;
    }
    return HSSBEM_OK;
}

static void store_matrix(const pose *placed, double matrix[12])
{
    for (size_t j = 0; j < 4; j++) {
        const vec3 axis = {j == 0, j == 1, j == 2};
        const vec3 column = j < 3 ? quaternion_rotate(placed->rotation, axis) : placed->position;
        for (size_t i = 0; i < 3; i++) {
            matrix[4 * i + j] = vec3_component(column, i);
        }
    }
}

static hssbem_status find_pose(seating *seat, const surface *mesh, const surface *bed, arena *scratch, pose *found)
{
    pose at = pose_identity();
    HSB_TRY(prepare(seat, mesh, bed, scratch));
    HSB_TRY(back_out(seat, &at));
    HSB_TRY(descend(seat, &at));
    const vec3 centre = vec3_add_scaled(seat->origin, seat->radius, at.position);
    *found = (pose){vec3_sub(centre, quaternion_rotate(at.rotation, seat->origin)), at.rotation};
    return HSSBEM_OK;
}

hssbem_status hssbem_mesh_seat(const hssbem_mesh *mesh, const hssbem_mesh *bed, const double direction[3], double gap,
                               double max_slide, double max_turn, double position[3], double rotation_wxyz[4],
                               double matrix[12])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(bed);
    HSB_TRY(hsb_check_same_space(mesh, bed, "the bed"));
    HSB_REQUIRE(direction);
    HSB_TRY(hsb_check_load("component of the direction", 3, 1, direction));
    if (!(vec3_length(vec3_load(direction)) > 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the direction is zero; it must point from the mesh to the bed");
    }
    if (!(max_slide >= 0 && max_turn >= 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the greatest slide and turn are %g and %g, but must be 0 or more",
                        max_slide, max_turn);
    }
    seating seat = {.down = vec3_unit(vec3_load(direction)), .gap = gap, .max_slide = max_slide, .max_turn = max_turn};
    arena scratch = {0};
    pose found;
    const hssbem_status status = find_pose(&seat, &mesh->surface, &bed->surface, &scratch, &found);
    hsb_arena_free(&scratch);
    if (status == HSSBEM_OK) {
        hsb_store_pose(&found, position, rotation_wxyz);
        if (matrix != NULL) {
            store_matrix(&found, matrix);
        }
    }
    return status;
}
