/* Sharp edges that the remeshing keeps. */
#include "base/status.h"
#include "mesh/prepare/remesh.h"

/* The cosine of 40 degrees: of the least bend across a crease, and of the most along one. */
static const double SHARP = 0.766;
/* Both are multiples of the size. A face is flat if, this far from the crease, the scan is within the next of its
 * plane. */
static const double FLAT_WIDTH = 0.35;
static const double FLAT_HEIGHT = 0.04;
/* A crease that is longer than this multiple of the size needs only one flat face: the other may be the narrow side of
 * a plate. */
static const double LONG_CREASE = 4;

mobility hsb_vertex_mobility(const editable *mesh, uint32_t vertex, uint32_t along[2])
{
    size_t count = 0;
    for (uint32_t side = mesh->states[vertex].side; side != HSB_NONE; side = next_spoke(mesh, side)) {
        if (mesh->creases[side]) {
            along[count++ % 2] = side;
        }
    }
    if (count != 2) {
        return count == 0 ? MOVES_FREELY : STAYS;
    }
    const double bend = -vec3_dot(vec3_unit(side_vector(mesh, along[0])), vec3_unit(side_vector(mesh, along[1])));
    return bend > SHARP ? MOVES_ALONG_CREASE : STAYS;
}

void hsb_release_creases(editable *mesh, uint32_t vertex)
{
    for (uint32_t side = mesh->states[vertex].side; side != HSB_NONE; side = next_spoke(mesh, side)) {
        join_sides(mesh, side, mesh->twins[side], false);
    }
}

/* The side that carries a crease on, or HSB_NONE at a corner. */
static uint32_t follow_crease(const editable *mesh, uint32_t side)
{
    uint32_t along[2];
    if (hsb_vertex_mobility(mesh, head_of(mesh, side), along) != MOVES_ALONG_CREASE) {
        return HSB_NONE;
    }
    return along[along[0] == mesh->twins[side]];
}

static bool has_flat_face(const editable *mesh, uint32_t side, double size)
{
    const vec3 normal = mesh->facets[side / 3].normal;
    const vec3 middle = vec3_add_scaled(mesh->positions[tail_of(mesh, side)], 0.5, side_vector(mesh, side));
    const vec3 across = vec3_unit(vec3_cross(normal, side_vector(mesh, side)));
    vec3 foot;
    return hsb_project_on_scan(mesh->reference, vec3_add_scaled(middle, FLAT_WIDTH * size, across), normal,
                               FLAT_HEIGHT * size, &foot);
}

/* Judges the crease that runs from a side to the next corner, or round to itself. Its vertices get the stamp. */
static bool is_real(editable *mesh, uint32_t first, double size)
{
    double length = 0;
    uint32_t side = first;
    do {
        length += side_length(mesh, side);
        mesh->states[tail_of(mesh, side)].stamp = mesh->stamp;
        side = follow_crease(mesh, side);
    } while (side != HSB_NONE && side != first);
    if (length < size) {
        return false;
    }
    double rough_length = 0;
    side = first;
    do {
        const int flat_count = has_flat_face(mesh, side, size) + has_flat_face(mesh, mesh->twins[side], size);
        rough_length += flat_count >= (length > LONG_CREASE * size ? 1 : 2) ? 0 : side_length(mesh, side);
        side = follow_crease(mesh, side);
    } while (side != HSB_NONE && side != first);
    return rough_length < 0.5 * length;
}

/* The marks stay for now, so that the corners do not change while other creases are judged. */
static void condemn(const editable *mesh, uint32_t first, bool *condemned)
{
    for (uint32_t side = first; side != HSB_NONE && !condemned[side]; side = follow_crease(mesh, side)) {
        condemned[side] = condemned[mesh->twins[side]] = true;
    }
}

hssbem_status hsb_find_creases(editable *mesh, double size)
{
    const uint32_t side_count = 3 * (uint32_t)mesh->triangle_count;
    bool *const condemned = HSB_ALLOCATE(&mesh->memory, side_count, bool);
    HSB_TRY(hsb_arena_status(&mesh->memory));
    for (uint32_t side = 0; side < side_count; side++) {
        mesh->creases[side] =
            vec3_dot(mesh->facets[side / 3].normal, mesh->facets[mesh->twins[side] / 3].normal) < SHARP;
    }
    mesh->stamp++;
    /* First the creases that start at corners; what they do not reach is loops. */
    for (mobility kind = STAYS; kind != MOVES_FREELY; kind--) {
        for (uint32_t side = 0; side < side_count; side++) {
            const uint32_t vertex = tail_of(mesh, side);
            uint32_t along[2];
            if (mesh->creases[side] && !condemned[side] &&
                (kind == STAYS || mesh->states[vertex].stamp != mesh->stamp) &&
                hsb_vertex_mobility(mesh, vertex, along) == kind && !is_real(mesh, side, size)) {
                condemn(mesh, side, condemned);
            }
        }
    }
    for (uint32_t side = 0; side < side_count; side++) {
        mesh->creases[side] = mesh->creases[side] && !condemned[side];
    }
    hsb_arena_drop(&mesh->memory, condemned);
    return HSSBEM_OK;
}
