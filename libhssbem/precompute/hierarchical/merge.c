/* Merging two reduced clusters. The parent's unknowns of each kind are the first child's and then the second's. */
#include "base/status.h"
#include "precompute/hierarchical/system.h"

typedef struct family {
    reduced_system *system;
    size_t index;
    system_cluster *parent;
    const uint32_t *child_indices;
    system_cluster *children[2];
} family;

/* Where a child's unknowns of one kind start among the parent's. */
static size_t first_in_parent(const family *kin, size_t child, size_t kind)
{
    return kind * kin->parent->counts[TRACTIONS] + child * kin->children[0]->counts[kind];
}

static void place_rows(const family *kin, size_t child, mixed_matrix from, mixed_matrix to)
{
    const size_t *const counts = kin->children[child]->counts;
    for (size_t kind = 0; kind < 2; kind++) {
        hsb_mixed_copy(mixed_rows(from, kind * counts[TRACTIONS], counts[kind]),
                       mixed_rows(to, first_in_parent(kin, child, kind), counts[kind]));
    }
}

static hssbem_status place_far_block(const family *kin, size_t child, size_t other, mixed_matrix to)
{
    reduced_system *const system = kin->system;
    const matrix block = matrix_allocate(&system->memory, unknown_count(kin->children[child]), to.columns);
    HSB_TRY(hsb_arena_status(&system->memory));
    HSB_TRY(hsb_far_block(&system->accuracy.medium, &kin->children[child]->far_field,
                          &system->clusters[other].far_field, block));
    place_rows(kin, child, mixed_view(block), to);
    hsb_arena_drop(&system->memory, block.data);
    return HSSBEM_OK;
}

/* Moves the block between a child and another cluster into the child's rows of a matrix in the couplings' precision. */
static hssbem_status move_block(const family *kin, size_t child, size_t other, mixed_matrix to)
{
    reduced_system *const system = kin->system;
    const size_t index = kin->child_indices[child];
    if (!are_coupled(system, index, other)) {
        return place_far_block(kin, child, other, to);
    }
    const mixed_matrix reverse = stored_coupling(system, other, index);
    if (reverse.data == NULL) {
        place_rows(kin, child, stored_coupling(system, index, other), to);
    }
    for (size_t kind = 0; reverse.data != NULL && kind < 2; kind++) {
        const size_t *const counts = kin->children[child]->counts;
        hsb_mixed_transpose(mixed_columns(reverse, kind * counts[TRACTIONS], counts[kind]),
                            mixed_rows(to, first_in_parent(kin, child, kind), counts[kind]));
    }
    hsb_replace_coupling(system, index, other, NULL);
    return HSSBEM_OK;
}

static hssbem_status couple_parent(const family *kin, size_t other)
{
    reduced_system *const system = kin->system;
    if (!are_coupled(system, kin->child_indices[0], other) && !are_coupled(system, kin->child_indices[1], other) &&
        !hsb_outlines_are_near(&kin->parent->shape, &system->clusters[other].shape)) {
        return HSSBEM_OK;
    }
    const mixed_matrix coupling =
        allocate_coupling(system, unknown_count(kin->parent), unknown_count(&system->clusters[other]));
    HSB_TRY(hsb_arena_status(&system->memory));
    hsb_replace_coupling(system, kin->index, other, coupling.data);
    HSB_TRY(move_block(kin, 0, other, coupling));
    return move_block(kin, 1, other, coupling);
}

/* Fills the lower triangle. */
static hssbem_status fill_diagonal(const family *kin)
{
    const matrix diagonal = kin->parent->diagonal;
    const size_t *const counts = kin->children[0]->counts;
    const mixed_matrix between = mixed_allocate(&kin->children[0]->memory, diagonal.rows,
                                                unknown_count(kin->children[0]), kin->system->accuracy.couplings);
    HSB_TRY(hsb_arena_status(&kin->children[0]->memory));
    HSB_TRY(move_block(kin, 1, kin->child_indices[0], between));
    for (size_t kind = 0; kind < 2; kind++) {
        hsb_mixed_copy(mixed_columns(between, kind * counts[TRACTIONS], counts[kind]),
                       mixed_view(matrix_columns(diagonal, first_in_parent(kin, 0, kind), counts[kind])));
    }
    const size_t tractions = first_in_parent(kin, 1, TRACTIONS);
    const size_t displacements = first_in_parent(kin, 0, DISPLACEMENTS);
    const matrix above =
        matrix_block(diagonal, tractions, displacements, displacements - tractions, counts[DISPLACEMENTS]);
    hsb_matrix_transpose(above, matrix_block(diagonal, displacements, tractions, above.columns, above.rows));
    for (size_t i = 0; i < diagonal.rows; i++) {
        *matrix_at(diagonal, i, i) = i < kin->parent->counts[TRACTIONS] ? 1 : -1;
    }
    return HSSBEM_OK;
}

static hssbem_status inherit_columns(const family *kin, size_t child)
{
    system_cluster *const node = kin->children[child];
    const matrix columns = matrix_allocate(&node->memory, unknown_count(node), kin->parent->outer.count);
    HSB_TRY(hsb_arena_status(&node->memory));
    if (columns.columns > 0) {
        HSB_TRY(hsb_skeleton_columns(&kin->system->accuracy.medium, &node->far_field, kin->parent->outer, columns));
        place_rows(kin, child, mixed_view(columns), mixed_view(kin->parent->outer_columns));
    }
    place_rows(kin, child, mixed_view(node->soft_fields), mixed_view(kin->parent->soft_fields));
    place_rows(kin, child, mixed_view(node->loads), mixed_view(kin->parent->loads));
    hsb_arena_free(&node->memory);
    return HSSBEM_OK;
}

hssbem_status hsb_merge_children(reduced_system *system, size_t parent)
{
    const uint32_t *const children = system->tree.clusters[parent].children;
    const family kin = {system,
                        parent,
                        &system->clusters[parent],
                        children,
                        {&system->clusters[children[0]], &system->clusters[children[1]]}};
    for (size_t k = 0; k < 2; k++) {
        kin.parent->counts[k] = kin.children[0]->counts[k] + kin.children[1]->counts[k];
        kin.children[k]->active = false;
    }
    for (size_t other = 0; other < system->tree.cluster_count; other++) {
        if (system->clusters[other].active) {
            HSB_TRY(couple_parent(&kin, other));
        }
    }
    kin.parent->active = true;
    HSB_TRY(hsb_open_cluster(system, parent));
    HSB_TRY(fill_diagonal(&kin));
    HSB_TRY(inherit_columns(&kin, 0));
    return inherit_columns(&kin, 1);
}
