/* Keeping the pieces of a solid in step with its cuts. Pieces that a cut does not reach stay just as they were. */
#include "base/status.h"
#include "mesh/lumps.h"
#include "mesh/partition_steps.h"

/* A piece is sliced along a slit that takes this share of its section, since its two sides may then turn apart. */
static const double slit_share = 0.25;
/* A piece that has less than this share of a neighbour's volume joins it, if their face is this share of its boundary.
 * With a smaller face it is a flap on a hinge, which stays a piece unless it is a crumb. */
static const double small_share = 0.15;
static const double joined_share = 0.1;
static const double crumb_share = 0.005;

typedef struct regrouping {
    partition *made;
    const uint8_t *marks;
    bool is_changed[MAX_SLICED];
    double (*shared)[MAX_SLICED]; /* These are the areas between the pieces. */
} regrouping;

static bool has_mark(const regrouping *work, const facet *face, uint8_t mark)
{
    return face->triangle != HSB_NONE && (work->marks[face->triangle] & mark) != 0;
}

static size_t count_pieces(const partition *made)
{
    size_t count = 0;
    for (size_t piece = 0; piece < MAX_SLICED; piece++) {
        count += made->pieces[piece].area > 0;
    }
    return count;
}

/* Gives the second largest lump of a piece a piece of its own, if there is one. */
static hssbem_status part_a_lump(regrouping *work, uint32_t piece, arena *scratch, bool *is_done)
{
    partition *const made = work->made;
    lumps all = {.solid = &made->solid, .pieces = {piece, piece}};
    HSB_TRY(hsb_find_lumps(&all, scratch));
    const uint32_t second = hsb_weigh_lumps(&all, hsb_weigh_lumps(&all, HSB_NONE));
    *is_done = second == HSB_NONE || count_pieces(made) + 1 >= MAX_SLICED;
    if (*is_done) {
        return HSSBEM_OK;
    }
    const partition_step move = hsb_lump_move(piece, hsb_unused_piece(made), hsb_lump_box(&all, second));
    work->is_changed[move.to] = true;
    HSB_TRY(hsb_take_step(made, &move));
    *is_done = made->pieces[piece].area == 0;
    return HSSBEM_OK;
}

static hssbem_status part_lumps(regrouping *work, uint32_t piece)
{
    hssbem_status status = HSSBEM_OK;
    for (bool is_done = false; status == HSSBEM_OK && !is_done;) {
        arena scratch = {0};
        status = part_a_lump(work, piece, &scratch, &is_done);
        hsb_arena_free(&scratch);
    }
    return status;
}

/* Where both faces of a slit bound the piece, their normals cancel. */
static hssbem_status slice_along_slit(regrouping *work, uint32_t piece)
{
    partition *const made = work->made;
    double area = 0;
    vec3 net = {0, 0, 0};
    vec3 centre = {0, 0, 0};
    mat3 normals = {0};
    for (const facet *face = made->solid.facets; face < made->solid.facets + made->solid.facet_count; face++) {
        for (size_t k = 2;
             face->pieces[BEHIND] == piece && has_mark(work, face, FACE_IS_IN_SLIT) && k < face->corner_count; k++) {
            const vec3 normal = facet_fan_normal(face, k);
            const vec3 corners = vec3_add(face->corners[0], vec3_add(face->corners[k - 1], face->corners[k]));
            area += vec3_length(normal);
            net = vec3_add(net, normal);
            centre = vec3_add_scaled(centre, vec3_length(normal) / 3, corners);
            mat3_add_dyad(&normals, normal, face->normal);
        }
    }
    if (area == 0 || count_pieces(made) + 1 >= MAX_SLICED) {
        return HSSBEM_OK;
    }
    vec3 axes[3];
    hsb_principal_axes(&normals, axes);
    const piece_moments *const whole = &made->pieces[piece];
    const double section = whole->volume / sqrt(12 * vec3_dot(axes[2], mat3_apply(&whole->covariance, axes[2])));
    if (!((area - vec3_length(net)) / 2 > slit_share * section)) {
        return HSSBEM_OK;
    }
    work->is_changed[hsb_unused_piece(made)] = true;
    return hsb_divide_piece(made, piece, (plane){vec3_scale(1 / area, centre), axes[2]}, axes[1]);
}

static void measure_faces(const regrouping *work)
{
    const sliced_solid *const solid = &work->made->solid;
    for (size_t k = 0; k < (size_t)MAX_SLICED * MAX_SLICED; k++) {
        work->shared[k / MAX_SLICED][k % MAX_SLICED] = 0;
    }
    for (const facet *face = solid->facets; face < solid->facets + solid->facet_count; face++) {
        for (size_t side = 0; face->triangle == HSB_NONE && side < 2; side++) {
            work->shared[face->pieces[side]][face->pieces[1 - side]] += facet_area(face);
        }
    }
}

/* Of the pairs that may be joined it takes the one that is smallest beside the face between them. */
static bool choose_pair(const regrouping *work, bool must_join, partition_step *move)
{
    const piece_moments *const pieces = work->made->pieces;
    double least = HUGE_VAL;
    for (uint32_t k = 0; k < MAX_SLICED * MAX_SLICED; k++) {
        const piece_moments *const smaller = &pieces[k / MAX_SLICED];
        const piece_moments *const larger = &pieces[k % MAX_SLICED];
        const double face = work->shared[k / MAX_SLICED][k % MAX_SLICED];
        const double allowed = face > joined_share * smaller->area ? small_share : crumb_share;
        if (face > 0 && smaller->volume <= larger->volume &&
            (must_join || (work->is_changed[k / MAX_SLICED] && smaller->volume < allowed * larger->volume))) {
            const double cost = smaller->volume * cbrt(pow(smaller->volume + larger->volume, 2)) / face;
            if (cost < least) {
                least = cost;
                *move = hsb_lump_move(k / MAX_SLICED, k % MAX_SLICED,
                                      box_widen((box){smaller->centre, smaller->centre}, 4));
            }
        }
    }
    return least < HUGE_VAL;
}

static hssbem_status join_pieces(const regrouping *work, size_t max_count)
{
    for (size_t round = 0; round < MAX_SLICED; round++) {
        partition_step move;
        measure_faces(work);
        if (!choose_pair(work, false, &move) &&
            !(count_pieces(work->made) > max_count && choose_pair(work, true, &move))) {
            break;
        }
        HSB_TRY(hsb_take_step(work->made, &move));
    }
    return HSSBEM_OK;
}

/* Numbers the pieces from 0, though not in the plan. */
static void close_up(partition *made)
{
    uint32_t numbers[MAX_SLICED];
    made->piece_count = 0;
    for (size_t piece = 0; piece < MAX_SLICED; piece++) {
        numbers[piece] = (uint32_t)made->piece_count;
        if (made->pieces[piece].area > 0) {
            made->pieces[made->piece_count++] = made->pieces[piece];
        }
    }
    for (size_t item = 0; item < 2 * made->solid.facet_count; item++) {
        uint32_t *const piece = &made->solid.facets[item / 2].pieces[item % 2];
        *piece = *piece != HSB_NONE ? numbers[*piece] : HSB_NONE;
    }
}

hssbem_status hsb_repartition(const surface *boundary, const uint8_t *marks, partition_plan former, size_t min_count,
                              size_t max_count, arena *owner, partition *made)
{
    regrouping work = {made, marks, {false}, hsb_arena_allocate(owner, MAX_SLICED, sizeof *work.shared)};
    HSB_TRY(hsb_start_partition(boundary, owner, made));
    for (size_t k = 0; k < former.count; k++) {
        HSB_TRY(hsb_take_step(made, &former.steps[k]));
    }
    for (const facet *face = made->solid.facets; face < made->solid.facets + made->solid.facet_count; face++) {
        work.is_changed[face->pieces[BEHIND]] |= has_mark(&work, face, FACE_IS_NEW);
    }
    const regrouping reached = work;
    for (uint32_t piece = 0; piece < MAX_SLICED; piece++) {
        if (reached.is_changed[piece]) {
            HSB_TRY(part_lumps(&work, piece));
            HSB_TRY(slice_along_slit(&work, piece));
        }
    }
    HSB_TRY(join_pieces(&work, max_count));
    for (size_t count = count_pieces(made); count < min_count; count++) {
        HSB_TRY(hsb_halve_longest(made));
    }
    close_up(made);
    hsb_arena_drop(owner, work.shared);
    return hsb_assign_triangles(boundary, owner, made);
}
