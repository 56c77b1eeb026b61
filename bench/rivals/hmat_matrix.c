/* Sets up hmat-oss, and passes its requests for entries on to a source. */
#include "rivals/hmat_matrix.h"

/* hmat-oss insists on one. */
static void release_nothing(void *context)
{
    (void)context;
}

/* The parameters are those of hmat_prepare_func_t. NOLINTBEGIN(readability-non-const-parameter) */
static void prepare(int first_row, int row_count, int first_column, int column_count, int *rows, int *row_places,
                    int *columns, int *column_places, void *context, hmat_block_info_t *info)
{
    (void)row_places;
    (void)column_places;
    hmat_source *const source = context;
    source->block = (hmat_block){{(size_t)row_count, (size_t)column_count}, {rows + first_row, columns + first_column}};
    if (source->start != NULL) {
        source->start(source);
    }
    info->user_data = source;
    info->release_user_data = release_nothing;
}
/* NOLINTEND(readability-non-const-parameter) */

/* Entries are passed in double precision, whatever the matrix's is. */
static void compute(void *context, int first_row, int row_count, int first_column, int column_count, void *entries)
{
    hmat_source *const source = context;
    const size_t first[2] = {(size_t)first_row, (size_t)first_column};
    source->fill(source, first, matrix_view(entries, (size_t)row_count, (size_t)column_count));
}

static hmat_cluster_tree_t *make_tree(size_t point_count, const vec3 *points, int leaf_size)
{
    arena scratch = {0};
    double *const coordinates = ALLOCATE(&scratch, 9 * point_count, double);
    for (size_t row = 0; row < 3 * point_count; row++) {
        vec3_store(points[row / 3], coordinates + 3 * row);
    }
    hmat_clustering_algorithm_t *const median = hmat_create_clustering_median();
    hmat_clustering_algorithm_t *const bounded = hmat_create_clustering_max_dof(median, leaf_size);
    hmat_cluster_tree_t *const tree = hmat_create_cluster_tree(coordinates, 3, (int)(3 * point_count), bounded);
    hmat_delete_clustering(bounded);
    hmat_delete_clustering(median);
    hsb_arena_free(&scratch);
    return tree;
}

hierarchical hierarchical_assemble(hmat_value_t precision, size_t point_count, const vec3 *points, hmat_layout layout,
                                   double accuracy, hmat_source *source)
{
    hierarchical self;
    hmat_init_default_interface(&self.calls, precision);
    HMAT_MUST(self.calls.init());
    self.tree = make_tree(point_count, points, layout.leaf_size);
    hmat_admissibility_t *const admissibility = hmat_create_admissibility_standard(layout.eta);
    self.matrix = self.calls.create_empty_hmatrix_admissibility(self.tree, self.tree, true, admissibility);
    hmat_delete_admissibility(admissibility);
    self.calls.set_low_rank_epsilon(self.matrix, accuracy);

    hmat_assemble_context_t context;
    hmat_assemble_context_init(&context);
    context.prepare = prepare;
    context.block_compute = compute;
    context.user_context = source;
    context.compression = hmat_create_compression_aca_plus(accuracy);
    context.lower_symmetric = true;
    context.progress = NULL;
    HMAT_MUST(self.calls.assemble_generic(self.matrix, &context));
    hmat_delete_compression(context.compression);
    return self;
}

void hierarchical_destroy(hierarchical *self)
{
    HMAT_MUST(self->calls.destroy(self->matrix));
    hmat_delete_cluster_tree(self->tree);
    HMAT_MUST(self->calls.finalize());
}
