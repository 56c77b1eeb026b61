/* Gathering, checking and making local edits. */
#include "mesh/prepare/local_edit.h"

/* The cosine between the normals of a wedge of 15 degrees. No edit makes a sharper one than that, or than there was. */
static const double SHARPEST_FOLD = -0.966;

static void start_edit(const editable *mesh, edit_kind kind, uint32_t side, local_edit *edit)
{
    edit->kind = kind;
    edit->apex = edit->ends[0] = tail_of(mesh, side);
    edit->ends[1] = kind == EDIT_MOVE ? edit->apex : head_of(mesh, side);
    edit->count = edit->old_count = 0;
    edit->old_quality = 1;
}

static void add_old(const editable *mesh, uint32_t side, local_edit *edit)
{
    const double quality = mesh->facets[side / 3].quality;
    edit->old[edit->old_count++] = side / 3;
    edit->old_quality = quality < edit->old_quality ? quality : edit->old_quality;
}

static void add_rim(const editable *mesh, uint32_t side, bool creased_spoke, local_edit *edit)
{
    edit->rim[edit->count] = tail_of(mesh, side);
    edit->outer[edit->count] = mesh->twins[side];
    edit->creased_spokes[edit->count++] = creased_spoke;
    edit->rim[edit->count] = head_of(mesh, side);
}

/* Adds the triangles of the spokes from `first` up to `end`. */
static bool add_spokes(const editable *mesh, uint32_t first, uint32_t end, local_edit *edit)
{
    uint32_t spoke = first;
    do {
        if (edit->count == MAX_RIM) {
            return false;
        }
        add_old(mesh, spoke, edit);
        add_rim(mesh, side_next(spoke), mesh->creases[spoke], edit);
        spoke = turn_left(mesh, spoke);
    } while (spoke != end);
    return true;
}

bool hsb_edit_for_move(const editable *mesh, uint32_t vertex, local_edit *edit)
{
    const uint32_t side = mesh->states[vertex].side;
    start_edit(mesh, EDIT_MOVE, side, edit);
    return add_spokes(mesh, side, side, edit);
}

bool hsb_edit_for_collapse(editable *mesh, uint32_t side, local_edit *edit)
{
    const uint32_t sides[2] = {side, mesh->twins[side]};
    start_edit(mesh, EDIT_COLLAPSE, side, edit);
    for (size_t k = 0; k < 2; k++) {
        const size_t first = edit->count;
        if (!add_spokes(mesh, turn_left(mesh, sides[k]), side_next(sides[1 - k]), edit)) {
            return false;
        }
        edit->creased_spokes[first] |= mesh->creases[side_next(sides[k])];
    }
    add_old(mesh, sides[0], edit);
    add_old(mesh, sides[1], edit);
    mesh->stamp++;
    for (size_t i = 0; i < edit->count; i++) {
        if (mesh->states[edit->rim[i]].stamp == mesh->stamp) {
            return false;
        }
        mesh->states[edit->rim[i]].stamp = mesh->stamp;
    }
    return edit->count >= 3;
}

/* The four sides around an edge, from its tail. */
static void gather_quadrangle(const editable *mesh, edit_kind kind, uint32_t side, local_edit *edit)
{
    const uint32_t sides[2] = {mesh->twins[side], side};
    start_edit(mesh, kind, side, edit);
    for (size_t k = 0; k < 2; k++) {
        add_old(mesh, sides[k], edit);
        add_rim(mesh, side_next(sides[k]), mesh->creases[side], edit);
        add_rim(mesh, side_previous(sides[k]), false, edit);
    }
}

bool hsb_edit_for_flip(const editable *mesh, uint32_t side, local_edit *edit)
{
    gather_quadrangle(mesh, EDIT_FLIP, side, edit);
    edit->apex = edit->rim[3];
    edit->count = 2;
    return hsb_find_side(mesh, edit->apex, edit->rim[1]) == HSB_NONE;
}

void hsb_edit_for_split(const editable *mesh, uint32_t side, local_edit *edit)
{
    gather_quadrangle(mesh, EDIT_SPLIT, side, edit);
    edit->apex = (uint32_t)mesh->vertex_count;
}

double hsb_edit_place(const editable *mesh, local_edit *edit, vec3 position)
{
    double least = 1;
    edit->position = position;
    for (size_t i = 0; i < edit->count; i++) {
        edit->facets[i] = hsb_facet_of(position, mesh->positions[edit->rim[i]], mesh->positions[edit->rim[i + 1]]);
        least = edit->facets[i].quality < least ? edit->facets[i].quality : least;
    }
    return least;
}

static triangle new_triangle(const local_edit *edit, size_t i)
{
    return (triangle){{edit->apex, edit->rim[i], edit->rim[i + 1]}};
}

/* Whether the new triangles are degenerate or fold more sharply than is allowed. */
static bool is_crumpled(const editable *mesh, const local_edit *edit)
{
    double sharpest = 1;
    for (size_t i = 0; i < (edit->kind == EDIT_FLIP ? 4 : edit->count); i++) {
        const facet *const face = &edit->facets[i < edit->count ? i : 3 - i];
        const double outwards = vec3_dot(face->normal, mesh->facets[edit->outer[i] / 3].normal);
        const double onwards = vec3_dot(face->normal, edit->facets[i + 1 < edit->count ? i + 1 : 0].normal);
        sharpest = outwards < sharpest ? outwards : sharpest;
        sharpest = onwards < sharpest ? onwards : sharpest;
        if (face->quality < MIN_QUALITY) {
            return true;
        }
    }
    for (size_t i = 0; i < 3 * edit->old_count && sharpest < SHARPEST_FOLD; i++) {
        const uint32_t t = edit->old[i / 3];
        if (vec3_dot(mesh->facets[t].normal, mesh->facets[mesh->twins[3 * t + i % 3] / 3].normal) <= sharpest) {
            return false;
        }
    }
    return sharpest < SHARPEST_FOLD;
}

/* Asks two walls that face opposite ways to part: into the material across a cleft, and out of it across a sheet. */
static void report_crowding(editable *mesh, const local_edit *edit, uint32_t obstacle)
{
    const surface shape = editable_surface(mesh);
    double least = HUGE_VAL;
    int crowding = 0;
    uint32_t nearest = obstacle;
    for (size_t i = 0; i < edit->old_count; i++) {
        const uint32_t t = edit->old[i];
        const vec3 centroid = surface_centroid(&shape, t);
        const vec3 gap = vec3_sub(centroid, closest_on(&shape, obstacle, centroid));
        const vec3 normal = mesh->facets[obstacle].normal;
        if (t == obstacle) {
            return;
        }
        if (vec3_dot(normal, mesh->facets[t].normal) < 0 && vec3_length(gap) < least) {
            least = vec3_length(gap);
            crowding = vec3_dot(gap, vec3_sub(normal, mesh->facets[t].normal)) > 0 ? -1 : 1;
            nearest = t;
        }
    }
    for (size_t k = 0; k < 3 && crowding != 0; k++) {
        mesh->states[mesh->triangles[obstacle].corners[k]].crowding = crowding;
        mesh->states[mesh->triangles[nearest].corners[k]].crowding = crowding;
    }
}

bool hsb_edit_try(editable *mesh, const local_edit *edit)
{
    if (is_crumpled(mesh, edit)) {
        return false;
    }
    triangle triangles[MAX_RIM];
    for (size_t i = 0; i < edit->count; i++) {
        triangles[i] = new_triangle(edit, i);
    }
    const vec3 ends[2] = {mesh->positions[edit->ends[0]], mesh->positions[edit->ends[1]]};
    const proposal trial = {edit->count, triangles, edit->facets, edit->old_count, edit->old, box_of_points(2, ends)};
    const vec3 before = mesh->positions[edit->apex];
    mesh->positions[edit->apex] = edit->position;
    const uint32_t obstacle = hsb_find_obstacle(mesh, &trial);
    mesh->positions[edit->apex] = before;
    if (obstacle == HSB_NONE) {
        hsb_edit_commit(mesh, edit);
    } else {
        report_crowding(mesh, edit, obstacle);
    }
    return obstacle == HSB_NONE;
}

static void place_apex(editable *mesh, const local_edit *edit)
{
    const vertex_state a = mesh->states[edit->ends[0]];
    const vertex_state b = mesh->states[edit->ends[1]];
    if (edit->kind == EDIT_COLLAPSE || edit->kind == EDIT_SPLIT) {
        mesh->states[edit->apex] = (vertex_state){.crowding = a.crowding != 0 ? a.crowding : b.crowding,
                                                  .size = 0.5 * (a.size + b.size),
                                                  .lift = 0.5 * (a.lift + b.lift)};
    }
    if (edit->kind == EDIT_COLLAPSE) {
        mesh->states[edit->ends[1]].side = HSB_NONE;
    }
    mesh->vertex_count += edit->kind == EDIT_SPLIT;
    mesh->positions[edit->apex] = edit->position;
}

void hsb_edit_commit(editable *mesh, const local_edit *edit)
{
    uint32_t numbers[MAX_RIM];
    place_apex(mesh, edit);
    for (size_t i = 0; i < edit->count; i++) {
        numbers[i] = i < edit->old_count ? edit->old[i] : (uint32_t)mesh->triangle_count++;
        mesh->live_count += i >= edit->old_count;
        hsb_editable_put(mesh, numbers[i], new_triangle(edit, i), edit->facets[i]);
    }
    for (size_t i = edit->count; i < edit->old_count; i++) {
        hsb_editable_remove(mesh, edit->old[i]);
    }
    for (size_t i = 0; i < edit->count; i++) {
        const uint32_t first = 3 * numbers[i];
        join_sides(mesh, first + 1, edit->outer[i], mesh->creases[edit->outer[i]]);
        if (edit->kind == EDIT_FLIP) {
            join_sides(mesh, first + 2 * (uint32_t)i, edit->outer[3 - i], mesh->creases[edit->outer[3 - i]]);
        }
        if (edit->kind != EDIT_FLIP || i > 0) {
            join_sides(mesh, first, 3 * numbers[(i > 0 ? i : edit->count) - 1] + 2, edit->creased_spokes[i]);
        }
    }
}
