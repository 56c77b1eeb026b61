/* The couplings and clusters of the system that is being reduced. */
#include "precompute/hierarchical/system.h"

#include "base/status.h"

void hsb_replace_coupling(reduced_system *system, size_t rows, size_t columns, void *entries)
{
    void **const coupling = &system->couplings[rows * system->tree.cluster_count + columns];
    void **const reverse = &system->couplings[columns * system->tree.cluster_count + rows];
    hsb_arena_drop(&system->memory, *coupling != NULL ? *coupling : *reverse);
    *reverse = NULL;
    *coupling = entries;
}

hssbem_status hsb_orient_coupling(reduced_system *system, size_t rows, size_t columns)
{
    const mixed_matrix reverse = stored_coupling(system, columns, rows);
    if (reverse.data != NULL) {
        const mixed_matrix coupling = allocate_coupling(system, reverse.columns, reverse.rows);
        HSB_TRY(hsb_arena_status(&system->memory));
        hsb_mixed_transpose(reverse, coupling);
        hsb_replace_coupling(system, rows, columns, coupling.data);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_open_cluster(reduced_system *system, size_t index)
{
    system_cluster *const node = &system->clusters[index];
    const outline **const far = HSB_ALLOCATE(&node->memory, system->tree.cluster_count, const outline *);
    HSB_TRY(hsb_arena_status(&node->memory));
    size_t far_count = 0;
    for (size_t other = 0; other < system->tree.cluster_count; other++) {
        if (other != index && system->clusters[other].active && !are_coupled(system, index, other)) {
            far[far_count++] = &system->clusters[other].shape;
        }
    }
    HSB_TRY(hsb_outer_forces(&system->accuracy.medium, &node->shape, far_count, far, &node->memory, &node->outer));
    hsb_arena_drop(&node->memory, far);
    const size_t size = unknown_count(node);
    node->diagonal = matrix_allocate(&node->memory, size, size);
    node->outer_columns = matrix_allocate(&node->memory, size, node->outer.count);
    node->soft_fields = matrix_allocate(&node->memory, size, SOFT_FIELD_COUNT);
    node->loads = matrix_allocate(&node->memory, size, system->problem->loads.works.columns);
    return hsb_arena_status(&node->memory);
}
