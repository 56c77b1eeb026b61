/* Cholesky's factor of the stiffness between released anchors, which grows by a row at a time. */
#include "body/galerkin/release.h"

#include <string.h>

#include "body/galerkin/product.h"

/* Compression may leave the last pivots of a nearly free part this far from their true values. */
static const float min_pivot_share = 1e-6F;

struct anchor_release {
    size_t stride; /* the room for rows, padded */
    size_t count;
    bool *is_listed; /* for each anchor */
    uint32_t *points;
    uint32_t *rows; /* in a padded vector */
    float *factor;  /* by rows, without the diagonal */
    float *pivots;  /* the inverse of the diagonal */
    float *forces;
    float *work;
    float *supports; /* for each free motion, its displacements on the rows, of unit length */
    hss_product product;
    leaf_set leaves;
    leaf_set sources;
    leaf_set block_source; /* these two are of the block between anchors */
    leaf_set block_targets;
};

anchor_release *hsb_release_allocate(const galerkin_solver *s, size_t capacity, arena *owner)
{
    const packed_hss *const layout = &s->data->compliance;
    const size_t stride = size_round_up(ROWS_PER_POINT * capacity, ARRAY_STEP);
    anchor_release *const made = HSB_ALLOCATE(owner, 1, anchor_release);
    if (made != NULL) {
        *made = (anchor_release){.stride = stride,
                                 .is_listed = HSB_ALLOCATE(owner, s->part->point_count - s->part->free_count, bool),
                                 .points = HSB_ALLOCATE(owner, capacity, uint32_t),
                                 .rows = HSB_ALLOCATE(owner, stride, uint32_t),
                                 .factor = HSB_ALLOCATE(owner, stride * stride, float),
                                 .pivots = HSB_ALLOCATE(owner, stride, float),
                                 .forces = HSB_ALLOCATE(owner, stride, float),
                                 .work = HSB_ALLOCATE(owner, stride, float),
                                 .supports = HSB_ALLOCATE(owner, RIGID_COUNT * stride, float),
                                 .product = hsb_product_allocate(layout, hsb_cpu_target(), owner),
                                 .leaves = hsb_leaf_set_allocate(layout, owner),
                                 .sources = hsb_leaf_set_allocate(layout, owner),
                                 .block_source = hsb_leaf_set_allocate(&s->data->anchor_block, owner),
                                 .block_targets = hsb_leaf_set_allocate(&s->data->anchor_block, owner)};
    }
    return made;
}

void hsb_release_forget(const galerkin_solver *s)
{
    s->release->count = 0;
    memset(s->release->is_listed, 0, (s->part->point_count - s->part->free_count) * sizeof(bool));
    hsb_leaf_set_clear(&s->release->leaves);
    hsb_leaf_set_clear(&s->release->block_targets);
}

/* x = L^-1 x, for the first rows. */
static void solve_forwards(const galerkin_solver *s, size_t count, float *x)
{
    const anchor_release *const r = s->release;
    for (size_t i = 0; i < count; i++) {
        x[i] = r->pivots[i] * (x[i] - s->array->dot(size_round_up(i, ARRAY_STEP), r->factor + i * r->stride, x));
    }
}

static void solve_backwards(const galerkin_solver *s, float *x)
{
    const anchor_release *const r = s->release;
    for (size_t i = r->count; i-- > 0;) {
        x[i] *= r->pivots[i];
        s->array->combine(size_round_up(i, ARRAY_STEP), -x[i], r->factor + i * r->stride, 1, x);
    }
}

/* A part that has come free rests on soft supports at all its released anchors, which a load in balance does not feel.
 */
static void find_supports(const galerkin_solver *s)
{
    const anchor_release *const r = s->release;
    for (size_t k = 0; k < s->support->freedom.free_count; k++) {
        float *const support = memset(r->supports + k * r->stride, 0, r->stride * sizeof(float));
        for (size_t i = 0; i < r->count / ROWS_PER_POINT; i++) {
            const vec3 moved = screw_displacement(&s->support->freedom.motions[k], s->part->points[r->points[i]]);
            scale_displacement(&s->data->axes[r->points[i]], moved, support + ROWS_PER_POINT * i);
        }
        for (size_t j = 0; j < k; j++) {
            const float *const earlier = r->supports + j * r->stride;
            s->array->combine(r->stride, -s->array->dot(r->stride, earlier, support), earlier, 1, support);
        }
        s->array->combine(r->stride, 0, support, 1 / sqrtf(s->array->dot(r->stride, support, support)), support);
    }
}

static void append_row(const galerkin_solver *s, size_t i)
{
    const anchor_release *const r = s->release;
    const size_t first_row = s->data->compliance.point_rows[s->part->free_count];
    float *const row = memset(r->factor + i * r->stride, 0, r->stride * sizeof(float));
    s->products.trial[r->rows[i]] = 1;
    hsb_product(&s->products.between_anchors, s->products.trial + first_row, s->products.anchor_image);
    s->products.trial[r->rows[i]] = 0;
    for (size_t j = 0; j <= i; j++) {
        row[j] = -s->products.anchor_image[r->rows[j] - first_row];
        for (size_t k = 0; k < s->support->freedom.free_count; k++) {
            row[j] += r->supports[k * r->stride + i] * r->supports[k * r->stride + j];
        }
    }
    const float diagonal = row[i];
    row[i] = 0;
    solve_forwards(s, i, row);
    r->pivots[i] = 1 / sqrtf(fmaxf(diagonal - s->array->dot(r->stride, row, row), min_pivot_share * diagonal));
}

void hsb_release_update(galerkin_solver *s)
{
    anchor_release *const r = s->release;
    const size_t anchor_count = s->part->point_count - s->part->free_count;
    const size_t factored = s->support->freedom.free_count > 0 ? 0 : r->count;
    for (uint32_t anchor = 0; anchor < anchor_count; anchor++) {
        if (s->support->released[anchor] && !r->is_listed[anchor]) {
            const uint32_t point = r->points[r->count / ROWS_PER_POINT] = (uint32_t)s->part->free_count + anchor;
            r->is_listed[anchor] = true;
            leaf_set_add(&r->leaves, point);
            leaf_set_add(&r->block_targets, anchor);
            leaf_set_add(&s->products.free, point);
            for (uint32_t k = 0; k < ROWS_PER_POINT; k++) {
                r->rows[r->count++] = s->data->compliance.point_rows[point] + k;
            }
        }
    }
    find_supports(s);
    for (size_t i = factored; i < r->count; i++) {
        if (i % ROWS_PER_POINT == 0) {
            hsb_leaf_set_clear(&r->block_source);
            leaf_set_add(&r->block_source, r->points[i / ROWS_PER_POINT] - s->part->free_count);
            hsb_product_plan(&s->products.between_anchors, &r->block_source, &r->block_targets);
        }
        append_row(s, i);
    }
    hsb_product_plan(&s->products.between_anchors, NULL, NULL);
}

const leaf_set *hsb_release_aim(anchor_release *release, const leaf_set *sources)
{
    hsb_product_plan(&release->product, sources, &release->leaves);
    hsb_leaf_set_clear(&release->sources);
    hsb_leaf_set_join(&release->sources, sources);
    hsb_leaf_set_join(&release->sources, &release->leaves);
    return &release->sources;
}

void hsb_release_displace(const galerkin_solver *s, float *x, float *y)
{
    const anchor_release *const r = s->release;
    for (size_t i = 0; i < r->count; i++) {
        r->forces[i] = x[r->rows[i]];
        x[r->rows[i]] = 0;
    }
    hsb_product(&r->product, x, y);
    if (x == s->load) {
        hsb_galerkin_add_cases(s, &r->leaves, y);
    }
    if (x == s->load && s->anchors.deform) {
        hsb_galerkin_add_anchor_block(s, x, y);
    }
    memset(r->work, 0, r->stride * sizeof(float));
    for (size_t i = 0; i < r->count; i++) {
        r->work[i] = r->forces[i] + y[r->rows[i]];
    }
    solve_forwards(s, r->count, r->work);
    solve_backwards(s, r->work);
    for (size_t i = 0; i < r->count; i++) {
        x[r->rows[i]] = r->work[i];
    }
}

void hsb_release_restore(const anchor_release *release, float *x, float *y)
{
    for (size_t i = 0; i < release->count; i++) {
        y[release->rows[i]] = x[release->rows[i]];
        x[release->rows[i]] = release->forces[i];
    }
}
