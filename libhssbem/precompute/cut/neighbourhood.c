/* Choosing the neighbourhood of a wound, and assembling its strip of the Galerkin system. */
#include "precompute/cut/neighbourhood.h"

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "bem/galerkin.h"

static void find_remoteness(const wound *cut, double reach, double *remoteness)
{
    const surface *const shape = &cut->boundary;
    for (size_t v = 0; v < cut->former_count; v++) {
        const uint32_t t = cut->vertices[v].triangle;
        double square = HUGE_VAL;
        for (size_t other = cut->former_count; other < shape->vertex_count; other++) {
            square = lesser(square, vec3_squared_distance(shape->vertices[v], shape->vertices[other]));
        }
        remoteness[v] = t == HSB_NONE ? HUGE_VAL : sqrt(square) / (reach * wound_edge_at(cut, v));
        /* What fills a hidden shell is known only by its answers to forces, so no field may move a shell. */
        if (cut->vertices[v].is_on_border || (wound_vertex_is_hidden(cut, v) && t != HSB_NONE)) {
            remoteness[v] = fmin(remoteness[v], 1);
        }
    }
}

static hssbem_status make_patches(neighbourhood *near, arena *owner)
{
    const surface *const shape = &near->cut->boundary;
    vec3 *const vertices = HSB_ALLOCATE(owner, shape->vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    near->patches = HSB_ALLOCATE(owner, shape->vertex_count / PATCH_MAX_VERTICES + 2, patch);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const uint32_t v = shape->triangles[k / 3].corners[k % 3];
        vertices[triangles[k / 3].corners[k % 3] = near->ranks[v]] = shape->vertices[v];
    }
    for (size_t first = 0; first < shape->vertex_count; first += near->patches[near->patch_count++].vertex_count) {
        const size_t end = first < near->vertex_count ? near->vertex_count : shape->vertex_count;
        near->patches[near->patch_count] =
            (patch){.first_vertex = first, .vertex_count = size_min(end - first, PATCH_MAX_VERTICES)};
        near->near_patch_count += first < near->vertex_count;
    }
    const surface ordered = {.vertex_count = shape->vertex_count,
                             .triangle_count = shape->triangle_count,
                             .vertices = vertices,
                             .triangles = triangles};
    HSB_TRY(hsb_fill_patches(&ordered, near->patch_count, near->patches, owner));
    for (size_t p = 0; p < near->patch_count; p++) {
        patch *const piece = &near->patches[p];
        piece->own_count = p < near->near_patch_count ? piece->panel_count : piece->own_count;
        for (size_t k = 0; k < 3 * piece->panel_count; k++) {
            panel *const face = &piece->panels[k / 3];
            face->places[k % 3] = near->cut->vertices[near->order[face->vertices[k % 3]]].place;
        }
    }
    return HSSBEM_OK;
}

static hssbem_status number_tractions(neighbourhood *near, arena *owner)
{
    const wound *const cut = near->cut;
    uint32_t *const numbers = HSB_ALLOCATE(owner, cut->traction_count, uint32_t); /* They count from 1. */
    near->panel_tractions = HSB_ALLOCATE(owner, near->near_patch_count, uint32_t *);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < cut->boundary.triangle_count; t++) {
        near->tractions[t] = HSB_NONE;
    }
    for (size_t p = 0; p < near->near_patch_count; p++) {
        uint32_t *const own = near->panel_tractions[p] = HSB_ALLOCATE(owner, near->patches[p].panel_count, uint32_t);
        HSB_TRY(hsb_arena_status(owner));
        for (size_t i = 0; i < near->patches[p].panel_count; i++) {
            const uint32_t t = near->patches[p].triangles[i];
            own[i] = HSB_NONE;
            if (cut->tractions[t] != HSB_NONE && near->tractions[t] == HSB_NONE) {
                uint32_t *const number = &numbers[cut->tractions[t]];
                *number = *number > 0 ? *number : (uint32_t)++near->traction_count;
                own[i] = near->tractions[t] = *number - 1;
            }
        }
    }
    return HSSBEM_OK;
}

static hssbem_status fill_block(const neighbourhood *near, size_t rows, size_t columns, arena *owner,
                                galerkin_block *entries)
{
    const patch *const ends[2] = {&near->patches[rows], &near->patches[columns]};
    for (size_t k = 0; k < 4; k++) {
        entries->parts[k / 2][k % 2] =
            matrix_allocate(owner, 3 * (k / 2 == TRACTIONS ? ends[0]->own_count : ends[0]->vertex_count),
                            3 * (k % 2 == TRACTIONS ? ends[1]->own_count : ends[1]->vertex_count));
    }
    HSB_TRY(hsb_arena_status(owner));
    hsb_galerkin_block(HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()), near->cut->poisson, ends[0], ends[1],
                       entries);
    return HSSBEM_OK;
}

/* A block off the diagonal stands for its mirror image too. V and D are made symmetric later, so those on it are
 * halved. */
static hssbem_status add_near_block(const neighbourhood *near, size_t rows, size_t columns, arena *scratch)
{
    galerkin_block entries;
    HSB_TRY(fill_block(near, rows, columns, scratch, &entries));
    const patch *const ends[2] = {&near->patches[rows], &near->patches[columns]};
    const double share = rows == columns ? 0.5 : 1;
    const matrix mirrored = matrix_allocate(scratch, 3 * ends[1]->own_count, 3 * ends[0]->vertex_count);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_transpose(entries.parts[DISPLACEMENTS][TRACTIONS], mirrored);
    const matrix layers[2] = {entries.parts[TRACTIONS][DISPLACEMENTS], mirrored};
    const uint32_t *const tractions[2] = {near->panel_tractions[rows], near->panel_tractions[columns]};
    for (size_t side = 0; side < (rows == columns ? 1 : 2); side++) {
        const matrix strip = matrix_columns(near->double_layer, 3 * ends[1 - side]->first_vertex, layers[side].columns);
        for (size_t i = 0; i < ends[side]->own_count; i++) {
            if (tractions[side][i] != HSB_NONE) {
                hsb_matrix_add(1, matrix_point_rows(layers[side], i, 1),
                               matrix_point_rows(strip, tractions[side][i], 1));
            }
        }
    }
    for (size_t j = 0; j < 3 * ends[1]->own_count; j++) {
        for (size_t i = 0; tractions[1][j / 3] != HSB_NONE && i < ends[0]->own_count; i++) {
            if (tractions[0][i] != HSB_NONE) {
                matrix_add_vector(near->single_layer, tractions[0][i], 3 * (size_t)tractions[1][j / 3] + j % 3, share,
                                  matrix_vector(entries.parts[TRACTIONS][TRACTIONS], i, j));
            }
        }
    }
    const matrix own = entries.parts[DISPLACEMENTS][DISPLACEMENTS];
    hsb_matrix_add(
        share, own,
        matrix_block(near->hypersingular, 3 * ends[0]->first_vertex, 3 * ends[1]->first_vertex, own.rows, own.columns));
    return HSSBEM_OK;
}

static hssbem_status assemble(neighbourhood *near, arena *owner)
{
    near->single_layer = matrix_allocate(owner, 3 * near->traction_count, 3 * near->traction_count);
    near->double_layer = matrix_allocate(owner, 3 * near->traction_count, 3 * near->vertex_count);
    near->hypersingular = matrix_allocate(owner, 3 * near->vertex_count, 3 * near->vertex_count);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t rows = 0; rows < near->near_patch_count; rows++) {
        for (size_t columns = 0; columns <= rows; columns++) {
            arena scratch = {0};
            const hssbem_status status = add_near_block(near, rows, columns, &scratch);
            hsb_arena_free(&scratch);
            HSB_TRY(status);
        }
    }
    hsb_matrix_add_transpose(near->single_layer);
    hsb_matrix_add_transpose(near->hypersingular);
    return hsb_factor_definite(near->single_layer, &(thread_pool){0});
}

hssbem_status hsb_find_neighbourhood(const wound *cut, double reach, arena *owner, neighbourhood *found)
{
    const size_t count = cut->boundary.vertex_count;
    *found = (neighbourhood){.cut = cut,
                             .order = HSB_ALLOCATE(owner, count, uint32_t),
                             .ranks = HSB_ALLOCATE(owner, count, uint32_t),
                             .remoteness = HSB_ALLOCATE(owner, count, double),
                             .tractions = HSB_ALLOCATE(owner, cut->boundary.triangle_count, uint32_t)};
    HSB_TRY(hsb_arena_status(owner));
    find_remoteness(cut, reach, found->remoteness);
    for (size_t v = 0; v < count; v++) { /* The copies at a place are near together. */
        double *const shared = &found->remoteness[cut->vertices[v].place];
        *shared = fmin(*shared, found->remoteness[v]);
    }
    for (size_t v = 0; v < count; v++) {
        found->remoteness[v] = found->remoteness[cut->vertices[v].place];
        found->vertex_count += found->remoteness[v] <= 1;
    }
    uint32_t next[2] = {0, (uint32_t)found->vertex_count};
    for (uint32_t v = 0; v < count; v++) {
        found->order[found->ranks[v] = next[found->remoteness[v] > 1]++] = v;
    }
    HSB_TRY(make_patches(found, owner));
    HSB_TRY(number_tractions(found, owner));
    return assemble(found, owner);
}

/* The tractions and the displacements are those of the patch of columns. */
static hssbem_status add_far_block(const neighbourhood *near, size_t rows, size_t columns, const matrix densities[2],
                                   arena *scratch, matrix forces, matrix integrals)
{
    const patch *const far = &near->patches[rows];
    const matrix sums[2] = {matrix_allocate(scratch, 3 * far->own_count, forces.columns),
                            matrix_point_rows(forces, far->first_vertex, far->vertex_count)};
    galerkin_block entries;
    HSB_TRY(fill_block(near, rows, columns, scratch, &entries));
    for (size_t k = 0; k < 4; k++) {
        hsb_multiply(1, entries.parts[k / 2][k % 2], AS_IS, densities[k % 2], AS_IS, 1,
                     matrix_columns(sums[k / 2], 0, densities[k % 2].columns));
    }
    for (size_t j = 0; j < integrals.columns; j++) {
        for (size_t i = 0; i < far->own_count; i++) {
            matrix_add_vector(integrals, far->triangles[i], j, -1, matrix_vector(sums[TRACTIONS], i, j));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status add_layers(const neighbourhood *near, matrix y, matrix d, arena *scratch, matrix forces,
                                matrix integrals)
{
    const matrix ordered = matrix_allocate(scratch, forces.rows, forces.columns);
    HSB_TRY(hsb_arena_status(scratch));
    const matrix own = matrix_point_rows(ordered, 0, near->vertex_count);
    hsb_multiply(1, near->double_layer, TRANSPOSED, y, AS_IS, 0, own);
    hsb_multiply(1, near->hypersingular, AS_IS, d, AS_IS, 1, matrix_columns(own, 0, d.columns));
    for (size_t columns = 0; columns < near->near_patch_count; columns++) {
        const patch *const source = &near->patches[columns];
        const matrix densities[2] = {matrix_allocate(scratch, 3 * source->panel_count, y.columns),
                                     matrix_point_rows(d, source->first_vertex, source->vertex_count)};
        HSB_TRY(hsb_arena_status(scratch));
        for (size_t i = 0; i < source->panel_count; i++) {
            if (near->panel_tractions[columns][i] != HSB_NONE) {
                hsb_matrix_copy(matrix_point_rows(y, near->panel_tractions[columns][i], 1),
                                matrix_point_rows(densities[TRACTIONS], i, 1));
            }
        }
        for (size_t rows = near->near_patch_count; rows < near->patch_count; rows++) {
            arena passing = {0};
            const hssbem_status status = add_far_block(near, rows, columns, densities, &passing, ordered, integrals);
            hsb_arena_free(&passing);
            HSB_TRY(status);
        }
    }
    for (size_t j = 0; j < forces.columns; j++) {
        for (size_t v = 0; v < forces.rows / 3; v++) {
            matrix_add_vector(forces, v, j, 1, matrix_vector(ordered, near->ranks[v], j));
        }
        for (size_t t = 0; t < integrals.rows / 3; t++) {
            if (near->tractions[t] != HSB_NONE) {
                vec3_store((vec3){0, 0, 0}, matrix_at(integrals, 3 * t, j));
            }
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_add_layers(const neighbourhood *near, matrix y, matrix d, matrix forces, matrix integrals)
{
    arena scratch = {0};
    const hssbem_status status = add_layers(near, y, d, &scratch, forces, integrals);
    hsb_arena_free(&scratch);
    return status;
}
