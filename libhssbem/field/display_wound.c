/* The wound of a display is the model's cut faces. One on a lip becomes a fan over the skin's border there. The wound
 * has vertices of its own for the sake of its normals, but those on the border share the skin's places and feet. */
#include "base/disjoint_sets.h"
#include "base/groups.h"
#include "base/status.h"
#include "field/display_split.h"
#include "field/lips.h"

/* A cosine: faces that are more than 45 degrees apart meet in a hard edge. */
static const double SMOOTH = 0.7;
/* The wound follows the skin's offset from the model down to this many times that. Beyond 1, it never folds over. */
static const double FADING = 3;

typedef struct wounder {
    const coarse_surface *coarse;
    display_draft *draft;
    groups on_lips;  /* These are the segments of each side. */
    vec3 *positions; /* These are for the nodes that the skin has no vertex at, once they are placed. */
    bool *is_placed;
    uint32_t face;
} wounder;

static uint32_t add_with_normal(const wounder *work, vertex_kind kind, uint32_t number, added_vertex vertex)
{
    const vec3 normal = coarse_normal(work->coarse, work->face);
    for (size_t ordinal = 0;; ordinal++) {
        vertex.key = vertex_key(kind, number, 0, ordinal);
        const added_vertex *const found = hsb_draft_find(work->draft, vertex.key, vertex.position);
        if (found == NULL || vec3_dot(vec3_unit(found->normal), normal) > SMOOTH) {
            vertex.normal = found != NULL ? vec3_add(found->normal, normal) : normal;
            return hsb_draft_vertex(work->draft, vertex);
        }
    }
}

static uint32_t at_skin(const wounder *work, uint32_t vertex)
{
    return add_with_normal(work, WOUND_AT_SKIN, vertex, drafted_vertex(work->draft, vertex));
}

/* Where the skin lies inside the model, the wound must not stick out of it. */
static vec3 under_skin(const display_draft *draft, vec3 point)
{
    vec3 offset = {0, 0, 0};
    double least = HUGE_VAL;
    for (const lip_segment *at = draft->segments; at < draft->segments + draft->segment_count; at++) {
        const added_vertex *const border = &draft->added[at->ends[0] - draft->given->vertex_count];
        const double square = vec3_squared_distance(border->foot.position, point);
        if (square < least) {
            least = square;
            offset = vec3_sub(border->position, border->foot.position);
        }
    }
    const double reach = FADING * vec3_length(offset);
    return least < reach * reach ? vec3_add_scaled(point, 1 - sqrt(least) / reach, offset) : point;
}

static added_vertex in_face(const wounder *work, vec3 position, vec3 foot)
{
    return (added_vertex){
        .position = position, .foot = {work->face, foot}, .origin = {{HSB_NONE, HSB_NONE, HSB_NONE}, {0}}};
}

static uint32_t at_node(const wounder *work, uint32_t node)
{
    const vec3 place = work->coarse->shape.vertices[node];
    if (work->draft->node_vertices[node] != HSB_NONE) {
        return at_skin(work, work->draft->node_vertices[node]);
    }
    if (!work->is_placed[node]) {
        work->positions[node] = under_skin(work->draft, place);
        work->is_placed[node] = true;
    }
    return add_with_normal(work, WOUND_AT_NODE, node, in_face(work, work->positions[node], place));
}

static void add_triangle(const wounder *work, uint32_t a, uint32_t b, uint32_t c)
{
    hsb_draft_triangle(work->draft, (triangle){{a, b, c}}, HSB_NONE);
}

static bool meets_skin(const wounder *work, uint32_t side)
{
    const uint32_t lip = work->coarse->links.twins[side];
    return work->on_lips.first[lip + 1] > work->on_lips.first[lip];
}

/* The lip runs against the side. Where an open skin stops short of a node, the fan goes on to that. */
static void add_fan(const wounder *work, uint32_t side, uint32_t apex)
{
    const surface *const shape = &work->coarse->shape;
    const uint32_t lip = work->coarse->links.twins[side];
    lip_segment span = {.alongs = {HUGE_VAL, -HUGE_VAL}};
    for (uint32_t i = work->on_lips.first[lip]; i < work->on_lips.first[lip + 1]; i++) {
        const lip_segment *const segment = &work->draft->segments[work->on_lips.members[i]];
        const uint32_t ends[2] = {at_skin(work, segment->ends[0]), at_skin(work, segment->ends[1])};
        add_triangle(work, ends[1], ends[0], apex);
        for (size_t k = 0; k < 2; k++) {
            if (k == 0 ? segment->alongs[0] < span.alongs[0] : segment->alongs[1] > span.alongs[1]) {
                span.alongs[k] = segment->alongs[k];
                span.ends[k] = ends[k];
            }
        }
    }
    if (!meets_skin(work, side)) {
        span.ends[0] = at_node(work, side_start(shape, side));
    } else if (span.alongs[1] <= 1) {
        add_triangle(work, at_node(work, side_start(shape, side)), span.ends[1], apex);
    }
    if (span.alongs[0] >= 0) {
        add_triangle(work, span.ends[0], at_node(work, side_end(shape, side)), apex);
    }
}

static void add_face(const wounder *work)
{
    const surface *const shape = &work->coarse->shape;
    uint32_t fanned = 3 * work->face;
    size_t count = 0;
    for (uint32_t side = 3 * work->face; side < 3 * work->face + 3; side++) {
        fanned = meets_skin(work, side) ? side : fanned;
        count += meets_skin(work, side);
    }
    if (count <= 1) {
        add_fan(work, fanned, at_node(work, side_start(shape, side_previous(fanned))));
        return;
    }
    const vec3 centroid = surface_centroid(shape, work->face);
    const uint32_t apex = add_with_normal(work, WOUND_AT_CENTROID, work->face,
                                          in_face(work, under_skin(work->draft, centroid), centroid));
    for (uint32_t side = 3 * work->face; side < 3 * work->face + 3; side++) {
        add_fan(work, side, apex);
    }
}

/* Where cuts cross, they can leave an island of skin within one triangle of the display. The model's own triangles
 * close that: those of a patch that the display's border does not reach, though it reaches the other side of a cut. */
static hssbem_status close_islands(wounder *work)
{
    const coarse_surface *const coarse = work->coarse;
    const size_t count = coarse->shape.triangle_count;
    uint32_t *const patches = sets_allocate(work->draft->memory, count);
    bool *const is_reached = HSB_ALLOCATE(work->draft->memory, count, bool);
    bool *const is_faced = HSB_ALLOCATE(work->draft->memory, count, bool);
    HSB_TRY(hsb_arena_status(work->draft->memory));
    for (uint32_t side = 0; side < 3 * count; side++) {
        if (!is_cut_face(coarse, side / 3) && !is_cut_face(coarse, coarse->links.twins[side] / 3)) {
            sets_merge(patches, side / 3, coarse->links.twins[side] / 3);
        }
    }
    for (size_t i = 0; i < work->draft->segment_count; i++) {
        const uint32_t lip = work->draft->segments[i].lip;
        is_reached[sets_find(patches, lip / 3)] = true;
        is_faced[sets_find(patches, hsb_side_across(coarse, lip) / 3)] = true;
    }
    for (work->face = 0; work->face < count; work->face++) {
        const uint32_t patch = sets_find(patches, work->face);
        if (is_faced[patch] && !is_reached[patch]) {
            add_face(work);
        }
    }
    return hsb_arena_status(work->draft->memory);
}

hssbem_status hsb_add_wound(const coarse_surface *coarse, display_draft *draft)
{
    wounder work = {.coarse = coarse,
                    .draft = draft,
                    .positions = HSB_ALLOCATE(draft->memory, coarse->shape.vertex_count, vec3),
                    .is_placed = HSB_ALLOCATE(draft->memory, coarse->shape.vertex_count, bool)};
    uint32_t *const lips = HSB_ALLOCATE(draft->memory, draft->segment_count, uint32_t);
    HSB_TRY(hsb_arena_status(draft->memory));
    for (size_t i = 0; i < draft->segment_count; i++) {
        lips[i] = draft->segments[i].lip;
    }
    HSB_TRY(hsb_group(draft->segment_count, lips, 3 * coarse->shape.triangle_count, draft->memory, &work.on_lips));
    for (work.face = 0; work.face < coarse->shape.triangle_count; work.face++) {
        if (is_cut_face(coarse, work.face)) {
            add_face(&work);
        }
    }
    return close_islands(&work);
}
