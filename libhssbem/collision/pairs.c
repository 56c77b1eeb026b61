/* Walking two trees, or one against itself.
 *
 * Where a closed surface first touches itself, from outside or from within, two sheets of it face opposite ways. So
 * two nodes whose normal cones cannot oppose each other are left out, which is nearly all that are neighbours. */
#include "collision/pairs.h"

typedef struct pair_search {
    collider *colliders[2];
    pair_list *list;
    bool is_self;
} pair_search;

static void append(pair_list *list, const simplex_pair *pair)
{
    list->has_overflowed |= list->count == list->capacity;
    if (!list->has_overflowed) {
        list->pairs[list->count++] = *pair;
    }
}

/* A simplex, and its box over the sweep with its padding. */
typedef struct swept_simplex {
    uint32_t vertices[3];
    double padding;
    box space;
} swept_simplex;

static inline swept_simplex sweep_simplex(const pair_search *search, size_t side, uint32_t count,
                                          const uint32_t *vertices)
{
    const collider *const of = search->colliders[side];
    const vec3 drift = search->is_self ? of->drift : (vec3){0, 0, 0};
    swept_simplex made = {.space = box_empty()};
    for (size_t k = 0; k < count; k++) {
        const uint32_t v = made.vertices[k] = vertices[k];
        made.space = box_include(box_include(made.space, of->from[v]), vec3_sub(of->to[v], drift));
        made.padding = collider_padding(of, v) > made.padding ? collider_padding(of, v) : made.padding;
    }
    made.space = box_widen(made.space, made.padding);
    return made;
}

static void try_pair(const pair_search *search, uint32_t first_count, const swept_simplex *a, const swept_simplex *b)
{
    simplex_pair pair = {
        {search->colliders[0], search->colliders[1]}, {first_count, PAIR_CORNERS - first_count}, {0}, {0, 0, 0}};
    for (uint32_t k = 0; k < PAIR_CORNERS; k++) {
        pair.vertices[k] = k < first_count ? a->vertices[k] : b->vertices[k - first_count];
        for (uint32_t j = 0; search->is_self && k >= first_count && j < first_count; j++) {
            if (pair.vertices[j] == pair.vertices[k]) {
                return;
            }
        }
    }
    vec3 from[PAIR_CORNERS];
    vec3 to[PAIR_CORNERS];
    for (size_t k = 0; k < PAIR_CORNERS; k++) {
        from[k] = pair_owner(&pair, k)->from[pair.vertices[k]];
        to[k] = pair_owner(&pair, k)->to[pair.vertices[k]];
    }
    const closest_points start = hsb_closest_points(from, first_count);
    pair.normal = start.normal;
    double gap = gap_along(start.normal, to, first_count);
    if (!search->is_self) { /* Each of two colliders may be anywhere along its own sweep. */
        for (size_t k = 0; k < PAIR_CORNERS; k++) {
            const double advance = vec3_dot(start.normal, vec3_sub(to[k], from[k]));
            to[k] = (k < first_count) == (advance < 0) ? to[k] : from[k];
        }
        gap = gap_along(start.normal, to, first_count);
    }
    if (start.distance <= a->padding + b->padding || gap <= a->padding + b->padding) {
        append(search->list, &pair);
    }
}

static const uint32_t *own_edges(const collider *of, uint32_t vertex)
{
    return of->mesh->neighbours.items + of->mesh->neighbours.firsts[vertex];
}

static const uint32_t *own_triangles(const collider *of, uint32_t vertex)
{
    return of->mesh->triangles.items + of->mesh->triangles.firsts[vertex];
}

/* The vertex of one leaf against the triangles of the other. */
static void try_vertex(const pair_search *search, size_t side, const uint32_t nodes[2], const uint32_t vertices[2])
{
    const collider *const faces = search->colliders[1 - side];
    const swept_simplex point = sweep_simplex(search, side, 1, &vertices[side]);
    if (!box_overlap(point.space,
                     search->is_self ? faces->bounds[nodes[1 - side]].space : collider_box(faces, nodes[1 - side]))) {
        return;
    }
    for (size_t i = 0; i < faces->mesh->own_triangle_counts[vertices[1 - side]]; i++) {
        const uint32_t t = own_triangles(faces, vertices[1 - side])[i];
        if (search->is_self && !cones_may_oppose(&faces->bounds[nodes[side]].normals, &faces->triangle_cones[t])) {
            continue;
        }
        const swept_simplex face = sweep_simplex(search, 1 - side, 3, faces->mesh->rest.triangles[t].corners);
        if (box_overlap(point.space, face.space)) {
            try_pair(search, side == 0 ? 1 : 3, side == 0 ? &point : &face, side == 0 ? &face : &point);
        }
    }
}

static void try_leaves(const pair_search *search, const uint32_t nodes[2])
{
    const collider *const a = search->colliders[0];
    const collider *const b = search->colliders[1];
    const uint32_t vertices[2] = {a->mesh->nodes[nodes[0]].vertex, b->mesh->nodes[nodes[1]].vertex};
    try_vertex(search, 0, nodes, vertices);
    try_vertex(search, 1, nodes, vertices);
    const box other = search->is_self ? b->bounds[nodes[1]].space : collider_box(b, nodes[1]);
    for (size_t i = 0; i < a->mesh->own_edge_counts[vertices[0]]; i++) {
        const swept_simplex first =
            sweep_simplex(search, 0, 2, (uint32_t[]){vertices[0], own_edges(a, vertices[0])[i]});
        for (size_t j = 0; box_overlap(first.space, other) && j < b->mesh->own_edge_counts[vertices[1]]; j++) {
            const swept_simplex second =
                sweep_simplex(search, 1, 2, (uint32_t[]){vertices[1], own_edges(b, vertices[1])[j]});
            if (box_overlap(first.space, second.space)) {
                try_pair(search, 2, &first, &second);
            }
        }
    }
}

static void walk_pair(const pair_search *search, uint32_t first, uint32_t second)
{
    const collider *const a = search->colliders[0];
    const collider *const b = search->colliders[1];
    const node_bounds *const x = &a->bounds[first];
    const node_bounds *const y = &b->bounds[second];
    const bool may_meet = search->is_self
                              ? box_overlap(x->space, y->space) && cones_may_oppose(&x->normals, &y->normals)
                              : box_overlap(collider_box(a, first), collider_box(b, second));
    if (!may_meet || search->list->has_overflowed) {
        return;
    }
    /* A first child has as many nodes as lie between its parent and the second. */
    const uint32_t sizes[2] = {a->mesh->nodes[first].second_child, b->mesh->nodes[second].second_child};
    if (sizes[0] == 0 && sizes[1] == 0) {
        try_leaves(search, (uint32_t[]){first, second});
    } else if (sizes[1] == 0 || (sizes[0] != 0 && sizes[0] - first >= sizes[1] - second)) {
        walk_pair(search, first + 1, second);
        walk_pair(search, sizes[0], second);
    } else {
        walk_pair(search, first, second + 1);
        walk_pair(search, first, sizes[1]);
    }
}

/* All that belongs to one vertex shares it, so a leaf has no pairs with itself. */
static void walk_self(const pair_search *search, uint32_t node)
{
    const collider *const of = search->colliders[0];
    const uint32_t second = of->mesh->nodes[node].second_child;
    if (second != 0 && cones_may_oppose(&of->bounds[node].normals, &of->bounds[node].normals)) {
        walk_self(search, node + 1);
        walk_self(search, second);
        walk_pair(search, node + 1, second);
    }
}

static bool field_may_reach(const collider *shape, box space)
{
    const vec3 centre = box_centre(space);
    const double radius = vec3_length(box_size(space)) / 2;
    const vec3 ends[2] = {pose_undo(&shape->safe_pose, centre), pose_undo(&shape->target_pose, centre)};
    const double turn =
        2 *
        vec3_length(quaternion_product(quaternion_inverse(shape->safe_pose.rotation), shape->target_pose.rotation).v);
    const double distance = shape->field->measure(shape->field, ends[0]).distance;
    return distance <= radius * (1 + turn) + vec3_distance(ends[0], ends[1]);
}

static void try_on_field(const pair_search *search, uint32_t count, const uint32_t *vertices)
{
    const swept_simplex swept = sweep_simplex(search, 0, count, vertices);
    if (field_may_reach(search->colliders[1], swept.space)) {
        const uint32_t *const v = swept.vertices;
        append(
            search->list,
            &(simplex_pair){{search->colliders[0], search->colliders[1]}, {count, 0}, {v[0], v[1], v[2]}, {0, 0, 0}});
    }
}

static void walk_field(const pair_search *search, uint32_t node)
{
    const collider *const of = search->colliders[0];
    const tree_node own = of->mesh->nodes[node];
    if (!field_may_reach(search->colliders[1], collider_box(of, node))) {
        return;
    }
    if (own.second_child != 0) {
        walk_field(search, node + 1);
        walk_field(search, own.second_child);
        return;
    }
    try_on_field(search, 1, &own.vertex);
    if (search->colliders[1]->field->is_flat) {
        return;
    }
    for (size_t i = 0; i < of->mesh->own_edge_counts[own.vertex]; i++) {
        try_on_field(search, 2, (uint32_t[]){own.vertex, own_edges(of, own.vertex)[i]});
    }
    for (size_t i = 0; i < of->mesh->own_triangle_counts[own.vertex]; i++) {
        try_on_field(search, 3, of->mesh->rest.triangles[own_triangles(of, own.vertex)[i]].corners);
    }
}

void hsb_list_pairs(collider *first, collider *second, pair_list *list)
{
    const pair_search search = {{first, second}, list, first == second};
    if (second->field != NULL) {
        walk_field(&search, 0);
    } else if (search.is_self) {
        walk_self(&search, 0);
    } else if (second->mesh != NULL) {
        walk_pair(&search, 0, 0);
    }
}
