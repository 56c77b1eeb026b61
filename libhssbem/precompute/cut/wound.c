/* Gathering a part's share of a cut mesh, and finding the pieces that it has fallen into. */
#include "precompute/cut/wound.h"

#include "base/disjoint_sets.h"
#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/partition.h"
#include "mesh/queries.h"
#include "mesh/weld.h"
#include "model/materials.h"
#include "precompute/route.h"

/* Each face of a slit moves back by this. It is far more than a plane keeps from corners, and far less than an edge. */
static const double half_kerf = 2e-5;
enum { MAX_TORN_ANCHORS = 4 };

typedef struct wound_search {
    const hssbem_model *former;
    const hssbem_model *cut;
    size_t part_index;
    surface welded;
    uint32_t *node_vertices;
    uint32_t *mesh_triangles;
    uint32_t *triangle_numbers; /* These invert those. */
    vec3 *positions;
    triangle *triangles;
    wound *found;
    arena *owner;
} wound_search;

/* A new node belongs to the part of a former one on its shell. On a shell of its own it lies within a part. */
static bool shell_is_in_part(const wound_search *work, uint32_t lowest_node)
{
    const hssbem_model *const former = work->former;
    if (lowest_node < former->node_count) {
        const uint32_t point = former->node_points[lowest_node];
        return point != HSB_NONE && former->point_parts[point] == work->part_index;
    }
    double half_angles = 0;
    const surface *const shape = &former->mesh->surface;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        if (former->point_parts[former->node_points[shape->triangles[t].corners[0]]] == work->part_index) {
            half_angles += (former->faces_inwards[t] ? -1 : 1) *
                           hsb_half_solid_angle(shape, t, work->welded.vertices[lowest_node]);
        }
    }
    return half_angles > HSB_PI;
}

static hssbem_status number_vertices(wound_search *work)
{
    const hssbem_model *const former = work->former;
    const cut_lineage *const lineage = &work->cut->lineage.of_mesh;
    wound *const found = work->found;
    const model_part *const part = found->part;
    uint32_t *const shells = sets_allocate(work->owner, work->welded.vertex_count);
    bool *const is_used = HSB_ALLOCATE(work->owner, work->welded.vertex_count, bool);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t k = 0; k < 3 * work->welded.triangle_count; k++) {
        const uint32_t *const corners = work->welded.triangles[k / 3].corners;
        sets_merge(shells, corners[0], corners[k % 3]);
        is_used[corners[k % 3]] = true;
    }
    for (uint32_t node = (uint32_t)former->node_count; node < work->welded.vertex_count; node++) {
        const uint32_t parent = lineage->origins[node - former->node_count].parents[0];
        if (parent != HSB_NONE && is_used[node]) {
            sets_merge(shells, node, former->point_nodes[former->node_points[parent]]);
        }
    }
    size_t count = found->former_count;
    for (uint32_t node = 0; node < work->welded.vertex_count; node++) {
        const uint32_t lowest = sets_find(shells, node);
        const bool is_own =
            is_used[node] && (lowest < node ? work->node_vertices[lowest] != HSB_NONE : shell_is_in_part(work, node));
        const uint32_t vertex = !is_own                     ? HSB_NONE
                                : node < former->node_count ? former->node_points[node] - (uint32_t)part->first_point
                                                            : (uint32_t)count++;
        work->node_vertices[node] = vertex;
        if (is_own) {
            found->vertices[vertex].node = node;
            work->positions[vertex] = vec3_scale(1 / part->size, vec3_sub(work->welded.vertices[node], part->centre));
        }
    }
    found->boundary = (surface){.vertex_count = count, .vertices = work->positions, .triangles = work->triangles};
    return HSSBEM_OK;
}

static bool is_slit(const wound_search *work, uint32_t former_triangle)
{
    const hssbem_model *const former = work->former;
    const uint32_t twin = former->mesh->twins != NULL ? former->mesh->twins[former_triangle] : HSB_NONE;
    return twin != HSB_NONE &&
           former->point_parts[former->node_points[former->mesh->surface.triangles[twin].corners[0]]] ==
               work->part_index;
}

static void add_visible_triangles(const wound_search *work)
{
    wound *const found = work->found;
    for (uint32_t t = 0; t < work->welded.triangle_count; t++) {
        triangle own;
        for (size_t k = 0; k < 3; k++) {
            own.corners[k] = work->node_vertices[work->welded.triangles[t].corners[k]];
        }
        work->triangle_numbers[t] = HSB_NONE;
        if (own.corners[0] != HSB_NONE) {
            const uint32_t former = work->cut->lineage.of_mesh.former_triangles[t];
            const size_t number = found->boundary.triangle_count++;
            work->triangles[number] = work->cut->faces_inwards[t] ? triangle_turned(own) : own;
            work->mesh_triangles[number] = t;
            work->triangle_numbers[t] = (uint32_t)number;
            found->marks[number] = former == HSB_NONE ? FACE_IS_NEW : 0;
            found->tractions[number] =
                former == HSB_NONE || is_slit(work, former) ? HSB_NONE : work->cut->mesh->roots[t];
        }
    }
    found->visible_triangle_count = found->boundary.triangle_count;
    found->traction_count = work->welded.triangle_count;
}

static hssbem_status add_hidden_triangles(const wound_search *work)
{
    wound *const found = work->found;
    const model_part *const part = found->part;
    surface shells;
    HSB_TRY(hsb_material_boundary(&(surface){.vertex_count = part->point_count, .vertices = part->points}, part->hidden,
                                  HSB_NONE, work->owner, &shells));
    for (size_t v = part->point_count; v < found->former_count; v++) {
        work->positions[v] = shells.vertices[v];
        found->vertices[v].node = HSB_NONE;
    }
    for (size_t t = 0; t < shells.triangle_count; t++) {
        found->tractions[found->boundary.triangle_count] = (uint32_t)found->traction_count++;
        work->triangles[found->boundary.triangle_count++] = shells.triangles[t];
    }
    return HSSBEM_OK;
}

static bool meets_shell(const surface *boundary, size_t t, const surface *shell)
{
    vec3 corners[6] = {surface_corner(boundary, t, 0), surface_corner(boundary, t, 1), surface_corner(boundary, t, 2)};
    const box bounds = surface_triangle_box(boundary, t);
    for (size_t other = 0; other < shell->triangle_count; other++) {
        for (size_t k = 0; k < 3; k++) {
            corners[3 + k] = surface_corner(shell, other, k);
        }
        if (box_overlap(bounds, surface_triangle_box(shell, other)) &&
            hsb_triangles_cross(corners, (triangle){{0, 1, 2}}, (triangle){{3, 4, 5}})) {
            return true;
        }
    }
    return hsb_surface_encloses(shell, corners[0]);
}

static hssbem_status refuse_hidden_cuts(const wound *found)
{
    const hidden_surfaces *const hidden = found->part->hidden;
    for (const hidden_shell *shell = hidden->shells; shell < hidden->shells + hidden->shell_count; shell++) {
        surface own = hidden->shape;
        own.triangles += shell->first_triangle;
        own.triangle_count = shell->triangle_count;
        for (size_t t = 0; t < found->visible_triangle_count; t++) {
            if ((found->marks[t] & FACE_IS_NEW) != 0 && meets_shell(&found->boundary, t, &own)) {
                const vec3 at =
                    vec3_add_scaled(found->part->centre, found->part->size, surface_centroid(&found->boundary, t));
                return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "the sheet meets %s %u near (%.6g, %.6g, %.6g): %s",
                                shell_is_cavity(shell) ? "hidden cavity" : "inclusion", shell->number, at.x, at.y, at.z,
                                shell_is_cavity(shell) ? "put a cavity that is to be opened in the model's mesh"
                                                       : "an inclusion can only be cut around");
            }
        }
    }
    return HSSBEM_OK;
}

static void inherit(const wound_search *work, wound_vertex *vertex)
{
    const hssbem_model *const former = work->former;
    vertex->origin = work->cut->lineage.of_mesh.origins[vertex->node - former->node_count];
    vertex->is_anchor = vertex->is_outer;
    for (size_t k = 0; k < 3 && vertex->origin.parents[k] != HSB_NONE; k++) {
        vertex->origin.parents[k] =
            former->node_points[vertex->origin.parents[k]] - (uint32_t)work->found->part->first_point;
        wound_vertex *const parent = &work->found->vertices[vertex->origin.parents[k]];
        parent->is_on_border = true;
        vertex->is_anchor &= parent->is_anchor;
    }
}

static void join_stacks(const wound_search *work, const uint32_t *places, uint32_t *stacks)
{
    const wound *const found = work->found;
    for (size_t t = 0; t < found->visible_triangle_count; t++) {
        for (size_t k = 0; k < 9 && found->tractions[t] == HSB_NONE; k++) {
            const uint32_t twin = work->triangle_numbers[work->cut->mesh->twins[work->mesh_triangles[t]]];
            const uint32_t pair[2] = {work->triangles[t].corners[k / 3], work->triangles[twin].corners[k % 3]};
            if (places[pair[0]] == places[pair[1]]) {
                sets_merge(stacks, pair[0], pair[1]);
            }
        }
    }
}

static hssbem_status describe_vertices(const wound_search *work)
{
    wound *const found = work->found;
    const surface *const shape = &found->boundary;
    wound_vertex *const vertices = found->vertices;
    const uint32_t *const places = hsb_first_copies(shape->vertex_count, shape->vertices, work->owner);
    double *const largest = HSB_ALLOCATE(work->owner, shape->vertex_count, double);
    uint32_t *const stacks = sets_allocate(work->owner, shape->vertex_count);
    HSB_TRY(hsb_arena_status(work->owner));
    join_stacks(work, places, stacks);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const uint32_t *const corners = shape->triangles[k / 3].corners;
        const uint32_t v = corners[k % 3];
        const double area = vec3_length(surface_area_normal(shape, k / 3));
        vertices[sets_find(stacks, v)].is_outer |= found->tractions[k / 3] != HSB_NONE;
        vertices[v].is_on_border |= size_max(corners[0], size_max(corners[1], corners[2])) >= found->former_count;
        vertices[v].triangle = area > largest[v] ? (uint32_t)(k / 3) : vertices[v].triangle;
        largest[v] = fmax(largest[v], area);
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        vertices[v].place = places[v];
        vertices[v].triangle = largest[v] > 0 ? vertices[v].triangle : HSB_NONE;
        vertices[v].stack = sets_find(stacks, (uint32_t)v);
        vertices[v].is_outer = vertices[vertices[v].stack].is_outer;
        vertices[v].is_anchor = v >= found->part->free_count && v < found->part->point_count;
        if (v >= found->former_count) {
            inherit(work, &vertices[v]);
        }
    }
    return HSSBEM_OK;
}

/* A probe's field is rough at the former vertices that lie within an edge of it, though they be on another face. */
static void widen_border(const wound *found)
{
    const surface *const shape = &found->boundary;
    for (size_t v = 0; v < found->part->point_count; v++) {
        const double edge = wound_edge_at(found, v);
        for (size_t other = found->former_count; other < shape->vertex_count; other++) {
            found->vertices[v].is_on_border |=
                vec3_squared_distance(shape->vertices[v], shape->vertices[other]) < edge * edge;
        }
    }
}

/* At the front of a slit the normals cancel, so that it stays closed there. */
static hssbem_status open_kerf(wound *found, arena *owner)
{
    const surface *const shape = &found->boundary;
    vec3 *const moved = HSB_ALLOCATE(owner, shape->vertex_count, vec3);
    double *const angles = HSB_ALLOCATE(owner, shape->vertex_count, double);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        if (found->tractions[k / 3] == HSB_NONE) {
            const uint32_t v = shape->triangles[k / 3].corners[k % 3];
            const double angle = surface_angle(shape, k / 3, k % 3);
            moved[v] = vec3_add_scaled(moved[v], angle, vec3_unit(surface_area_normal(shape, k / 3)));
            angles[v] += angle;
        }
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        moved[v] = vec3_add_scaled(shape->vertices[v], angles[v] > 0 ? -half_kerf / angles[v] : 0, moved[v]);
    }
    found->kerfed = *shape;
    found->kerfed.vertices = moved;
    return HSSBEM_OK;
}

typedef struct shell_set {
    uint32_t *sets;
    double *volumes; /* Each shell has its own at its lowest vertex. That of a cavity or a closed slit is negative. */
    double *half_angles;
} shell_set;

/* Returns the smallest outer shell around a vertex. */
static uint32_t shell_around(const wound *found, const shell_set *shells, size_t vertex)
{
    const surface *const shape = &found->kerfed;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        shells->half_angles[v] = 0;
    }
    for (size_t t = 0; t < found->visible_triangle_count; t++) {
        const uint32_t shell = sets_find(shells->sets, shape->triangles[t].corners[0]);
        shells->half_angles[shell] +=
            shells->volumes[shell] > 0 ? hsb_half_solid_angle(shape, t, shape->vertices[vertex]) : 0;
    }
    uint32_t around = HSB_NONE;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        if (shells->half_angles[v] > HSB_PI && (around == HSB_NONE || shells->volumes[v] < shells->volumes[around])) {
            around = v;
        }
    }
    return around;
}

static hssbem_status find_pieces(wound *found, arena *owner)
{
    const surface *const shape = &found->kerfed;
    const shell_set shells = {sets_allocate(owner, shape->vertex_count),
                              HSB_ALLOCATE(owner, shape->vertex_count, double),
                              HSB_ALLOCATE(owner, shape->vertex_count, double)};
    if (shells.sets == NULL || shells.volumes == NULL || shells.half_angles == NULL) {
        return hsb_arena_status(owner);
    }
    for (size_t k = 0; k < 3 * found->visible_triangle_count; k++) {
        sets_merge(shells.sets, shape->triangles[k / 3].corners[0], shape->triangles[k / 3].corners[k % 3]);
    }
    const hidden_surfaces *const hidden = found->part->hidden;
    for (size_t k = 0; hidden != NULL && k < 3 * hidden->shape.triangle_count; k++) {
        const triangle face = triangle_shifted(hidden->shape.triangles[k / 3], (uint32_t)found->part->point_count);
        sets_merge(shells.sets, face.corners[0], face.corners[k % 3]);
    }
    uint32_t largest = 0;
    for (size_t t = 0; t < found->visible_triangle_count; t++) {
        shells.volumes[sets_find(shells.sets, shape->triangles[t].corners[0])] +=
            vec3_dot(surface_area_normal(shape, t), surface_centroid(shape, t)) / 3;
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        largest = shells.volumes[v] > shells.volumes[largest] ? v : largest;
    }
    found->piece_count = 1;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        found->vertices[v].piece = shells.volumes[v] > 0 && v != largest ? (uint32_t)found->piece_count++ : 0;
    }
    for (uint32_t v = 0; v < shape->vertex_count && found->piece_count > 1; v++) {
        const uint32_t shell = sets_find(shells.sets, v);
        const uint32_t outer = shell == v && !(shells.volumes[v] > 0) ? shell_around(found, &shells, v) : shell;
        found->vertices[v].piece = outer != HSB_NONE ? found->vertices[outer].piece : 0;
    }
    return HSSBEM_OK;
}

rigid_modes hsb_piece_anchor_modes(const wound *cut, size_t piece)
{
    rigid_stiffness pins = {0};
    for (size_t v = 0; v < cut->boundary.vertex_count; v++) {
        if (cut->vertices[v].piece == piece && cut->vertices[v].is_anchor) {
            hsb_rigid_add_pin(&pins, cut->boundary.vertices[v]);
        }
    }
    return hsb_rigid_modes(&pins);
}

/* A piece would spin on a few anchors in a line, with no finite strain and no modes. They stand for no area, so they
 * tear off, and serve only as the supports of its operator. */
static void tear_anchors(const wound *found, size_t piece)
{
    size_t count = 0;
    for (size_t v = 0; v < found->boundary.vertex_count; v++) {
        count += found->vertices[v].piece == piece && found->vertices[v].is_anchor;
    }
    if (count > MAX_TORN_ANCHORS || part_is_hinged(found->part) ||
        hsb_piece_anchor_modes(found, piece).free_count == 0) {
        return;
    }
    for (wound_vertex *vertex = found->vertices; vertex < found->vertices + found->boundary.vertex_count; vertex++) {
        if (vertex->piece == piece && vertex->is_anchor) {
            vertex->is_torn = vertex->is_on_border = true;
        }
    }
}

static void mark_slits(const wound_search *work)
{
    const wound *const found = work->found;
    for (size_t t = 0; t < found->visible_triangle_count; t++) {
        const uint32_t twin = work->cut->mesh->twins[work->mesh_triangles[t]];
        if (found->tractions[t] == HSB_NONE &&
            wound_triangle_piece(found, work->triangle_numbers[twin]) == wound_triangle_piece(found, t)) {
            found->marks[t] |= FACE_IS_IN_SLIT;
        }
    }
}

hssbem_status hsb_find_wound(const hssbem_model *former, size_t part, const hssbem_model *cut, arena *owner,
                             wound *found)
{
    const surface *const shape = &cut->mesh->surface;
    const hidden_surfaces *const hidden = former->parts[part].hidden;
    const surface shells = hidden != NULL ? hidden->shape : (surface){0};
    const size_t vertex_room = shape->vertex_count + shells.vertex_count;
    const size_t triangle_room = shape->triangle_count + shells.triangle_count;
    *found = (wound){.part = &former->parts[part],
                     .poisson = fmin(former->settings.poisson, LARGEST_POISSON),
                     .tolerance = former->settings.tolerance,
                     .former_count = former->parts[part].point_count + shells.vertex_count,
                     .vertices = HSB_ALLOCATE(owner, vertex_room, wound_vertex),
                     .tractions = HSB_ALLOCATE(owner, triangle_room, uint32_t),
                     .marks = HSB_ALLOCATE(owner, triangle_room, uint8_t)};
    wound_search work = {.former = former,
                         .cut = cut,
                         .part_index = part,
                         .node_vertices = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t),
                         .mesh_triangles = HSB_ALLOCATE(owner, shape->triangle_count, uint32_t),
                         .triangle_numbers = HSB_ALLOCATE(owner, shape->triangle_count, uint32_t),
                         .positions = HSB_ALLOCATE(owner, vertex_room, vec3),
                         .triangles = HSB_ALLOCATE(owner, triangle_room, triangle),
                         .found = found,
                         .owner = owner};
    HSB_TRY(hsb_weld_mesh(cut->mesh, owner, &work.welded, NULL));
    HSB_TRY(number_vertices(&work));
    if (wound_new_count(found) == 0) {
        return HSSBEM_OK;
    }
    add_visible_triangles(&work);
    if (hidden != NULL) {
        HSB_TRY(add_hidden_triangles(&work));
        HSB_TRY(refuse_hidden_cuts(found));
    }
    HSB_TRY(describe_vertices(&work));
    widen_border(found);
    HSB_TRY(open_kerf(found, owner));
    HSB_TRY(find_pieces(found, owner));
    mark_slits(&work);
    for (size_t piece = 0; piece < found->piece_count; piece++) {
        tear_anchors(found, piece);
    }
    return HSSBEM_OK;
}
