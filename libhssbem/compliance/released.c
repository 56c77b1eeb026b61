/* The factor of the stiffness between released anchors, and products with it. */
#include "compliance/released.h"

#include <math.h>
#include <string.h>

#include "base/rigid.h"

/* Compression may leave the last pivots of a nearly free solid this far from their true values. */
static const float min_pivot_share = 1e-6F;

struct released_compliance {
    compliance_operator base;
    compliance_operator *inner;
    compliance_operator *to_released; /* The twin is planned from the sources to the released anchors. */
    const array_kernels *array;
    const strip_kernels *strips;

    size_t stride; /* The capacity for rows, padded. */
    size_t count;  /* Each anchor has three rows. */
    size_t factored_count;
    uint32_t *points;
    uint32_t *rows;  /* Their places in a padded vector. */
    leaf_set leaves; /* Those that hold a released anchor. */
    float *factor;   /* L by rows, without its diagonal. The stiffness lies in the triangle that it leaves free. */
    strip new_rows;  /* These are the transpose of the rows that L is gaining. */
    float *pivots;   /* The inverse of that diagonal. */
    float *supports; /* The null vectors on the rows, orthonormal. */

    leaf_set sources; /* Those of the plan, and `leaves`. */
    float *input;     /* A padded vector that is zero between uses. */
    float *image;
    float *work;
};

static size_t factor_step(const released_compliance *self)
{
    return self->stride + ARRAY_STEP;
}

static float *factor_row(const released_compliance *self, size_t i)
{
    return self->factor + i * factor_step(self);
}

/* It goes as far as the diagonal. */
static float *stiffness_row(const released_compliance *self, size_t i)
{
    return factor_row(self, self->stride - i) - (i + 1);
}

static void solve_forwards(const released_compliance *self, float *x)
{
    for (size_t i = 0; i < self->count; i++) {
        x[i] = self->pivots[i] * (x[i] - self->array->dot(size_round_up(i, ARRAY_STEP), factor_row(self, i), x));
    }
}

/* Subtracts from some rows of x their products with the rows from `first_column` up to the first of them. */
static void eliminate(const released_compliance *self, size_t first, size_t count, size_t first_column, strip x)
{
    const float_matrix part = {factor_row(self, first) + first_column, count, first - first_column, factor_step(self),
                               1};
    self->strips->add_product(-1, part, strip_row(x, first_column), strip_from(x, first));
}

static void solve_strip(const released_compliance *self, size_t first, size_t end, strip x)
{
    for (; first < end; first += ARRAY_STEP) {
        const size_t count = size_min(end - first, ARRAY_STEP);
        eliminate(self, first, count, 0, x);
        for (size_t i = first; i < first + count; i++) {
            eliminate(self, i, 1, first, x);
            self->array->combine(x.width, 0, strip_row(x, i), self->pivots[i], strip_row(x, i));
        }
    }
}

static void solve_backwards(const released_compliance *self, float *x)
{
    for (size_t i = self->count; i-- > 0;) {
        x[i] *= self->pivots[i];
        self->array->combine(size_round_up(i, ARRAY_STEP), -x[i], factor_row(self, i), 1, x);
    }
}

static void plan(compliance_operator *base, const leaf_set *sources, const leaf_set *targets, compliance_output output)
{
    released_compliance *const self = (released_compliance *)base;
    compliance_plan(self->to_released, sources, &self->leaves, OUTPUT_WITH_REACTIONS);
    hsb_leaf_set_clear(&self->sources);
    hsb_leaf_set_join(&self->sources, sources);
    hsb_leaf_set_join(&self->sources, &self->leaves);
    compliance_plan(self->inner, &self->sources, targets, output);
}

/* `input` holds all of x but the forces on the released anchors, and `work` the forces that they are left to bear. */
static void displace(const released_compliance *self, float *y)
{
    solve_forwards(self, self->work);
    solve_backwards(self, self->work);
    for (size_t i = 0; i < self->count; i++) {
        self->input[self->rows[i]] = self->work[i];
    }
    compliance_apply(self->inner, self->input, y);
    hsb_leaf_set_erase(&self->sources, self->input);
}

static void apply(const compliance_operator *base, const float *x, float *y)
{
    const released_compliance *const self = (const released_compliance *)base;
    for (size_t i = 0; i < self->sources.cluster_count; i++) {
        const row_range rows = leaf_set_rows(&self->sources, i);
        memcpy(self->input + rows.first, x + rows.first, rows.count * sizeof(float));
    }
    for (size_t i = 0; i < self->count; i++) {
        self->input[self->rows[i]] = 0;
    }
    compliance_apply(self->to_released, self->input, self->image);
    for (size_t i = 0; i < self->count; i++) {
        self->work[i] = x[self->rows[i]] + self->image[self->rows[i]];
    }
    displace(self, y);
    for (size_t i = 0; i < self->count; i++) {
        y[self->rows[i]] = self->work[i];
    }
}

void hsb_released_adapt(released_compliance *self, const leaf_set *everywhere, const float *answer, float *adapted)
{
    plan(&self->base, &self->leaves, everywhere, OUTPUT_WITH_REACTIONS);
    for (size_t i = 0; i < self->count; i++) {
        self->work[i] = answer[self->rows[i]];
    }
    displace(self, adapted);
    self->array->combine(everywhere->of->padded_rows, 1, answer, 1, adapted);
    for (size_t i = 0; i < self->count; i++) {
        adapted[self->rows[i]] = self->work[i];
    }
}

const uint32_t *hsb_released_rows(const released_compliance *self)
{
    return self->rows;
}

void hsb_released_solve_strip(const released_compliance *self, size_t first, strip x)
{
    solve_strip(self, first, self->count, x);
}

void hsb_released_column(released_compliance *self, const leaf_set *everywhere, size_t first, const float *amounts,
                         float *column)
{
    compliance_plan(self->inner, &self->leaves, everywhere, OUTPUT_WITH_REACTIONS);
    memset(self->work, 0, first * sizeof(float));
    memcpy(self->work + first, amounts, (self->count - first) * sizeof(float));
    solve_backwards(self, self->work);
    for (size_t i = 0; i < self->count; i++) {
        self->input[self->rows[i]] = self->work[i];
    }
    compliance_apply(self->inner, self->input, column);
    for (size_t i = 0; i < self->count; i++) {
        self->input[self->rows[i]] = 0;
        column[self->rows[i]] = self->work[i];
    }
}

released_compliance *hsb_released_compliance(compliance_operator *inner, compliance_operator *twin,
                                             const packed_hss *layout, size_t capacity, arena *owner)
{
    const size_t stride = size_round_up(ROWS_PER_POINT * capacity, ARRAY_STEP);
    released_compliance *const made = HSB_ALLOCATE(owner, 1, released_compliance);
    if (made != NULL) {
        *made = (released_compliance){.base = {plan, apply},
                                      .inner = inner,
                                      .to_released = twin,
                                      .array = HSB_FOR_TARGET(hsb_array_kernels, hsb_cpu_target()),
                                      .strips = HSB_FOR_TARGET(hsb_strip_kernels, hsb_cpu_target()),
                                      .stride = stride,
                                      .points = HSB_ALLOCATE(owner, capacity, uint32_t),
                                      .rows = HSB_ALLOCATE(owner, stride, uint32_t),
                                      .leaves = hsb_leaf_set_allocate(layout, owner),
                                      .factor = HSB_ALLOCATE(owner, stride * (stride + ARRAY_STEP), float),
                                      .new_rows = {HSB_ALLOCATE(owner, stride * ARRAY_STEP, float), ARRAY_STEP},
                                      .pivots = HSB_ALLOCATE(owner, stride, float),
                                      .supports = HSB_ALLOCATE(owner, RIGID_COUNT * stride, float),
                                      .sources = hsb_leaf_set_allocate(layout, owner),
                                      .input = HSB_ALLOCATE(owner, layout->padded_rows, float),
                                      .image = HSB_ALLOCATE(owner, layout->padded_rows, float),
                                      .work = HSB_ALLOCATE(owner, stride, float)};
    }
    return made;
}

void hsb_released_clear(released_compliance *self)
{
    self->count = self->factored_count = 0;
    hsb_leaf_set_clear(&self->leaves);
    memset(self->work, 0, self->stride * sizeof(float));
}

/* The new points are kept in order, so that those before one lie in few leaves. */
void hsb_released_add(released_compliance *self, uint32_t point)
{
    size_t place = self->count / ROWS_PER_POINT;
    for (; place > self->factored_count / ROWS_PER_POINT && self->points[place - 1] > point; place--) {
        self->points[place] = self->points[place - 1];
    }
    self->points[place] = point;
    self->count += ROWS_PER_POINT;
}

/* The stiffness is symmetric, so each point's products go only to itself and to the points before it. */
static void take_point(released_compliance *self, size_t place)
{
    const uint32_t point = self->points[place];
    leaf_set_add(&self->leaves, point);
    hsb_leaf_set_clear(&self->sources);
    leaf_set_add(&self->sources, point);
    compliance_plan(self->to_released, &self->sources, &self->leaves, OUTPUT_WITH_REACTIONS);
    for (uint32_t k = 0; k < ROWS_PER_POINT; k++) {
        const size_t i = ROWS_PER_POINT * place + k;
        self->rows[i] = self->leaves.of->point_rows[point] + k;
        self->input[self->rows[i]] = 1;
        compliance_apply(self->to_released, self->input, self->image);
        self->input[self->rows[i]] = 0;
        float *const row = stiffness_row(self, i);
        for (size_t j = 0; j <= i; j++) {
            row[j] = -self->image[self->rows[j]];
        }
    }
}

/* Gram-Schmidt. */
static void find_supports(const released_compliance *self, size_t nullity, const float *null_vectors)
{
    const array_kernels *const array = self->array;
    const size_t stride = self->stride;
    for (size_t k = 0; k < nullity; k++) {
        float *const support = memset(self->supports + k * stride, 0, stride * sizeof(float));
        for (size_t i = 0; i < self->count; i++) {
            support[i] = null_vectors[k * self->leaves.of->padded_rows + self->rows[i]];
        }
        for (const float *earlier = self->supports; earlier < support; earlier += stride) {
            array->combine(stride, -array->dot(stride, earlier, support), earlier, 1, support);
        }
        array->combine(stride, 0, support, 1 / sqrtf(array->dot(stride, support, support)), support);
    }
}

/* Puts some rows of the supported stiffness into the columns of `new_rows`. */
static void load_rows(const released_compliance *self, size_t nullity, size_t first, size_t end)
{
    const strip x = self->new_rows;
    float supports[RIGID_COUNT][ARRAY_STEP] = {0};
    memset(x.at, 0, end * x.width * sizeof(float));
    for (size_t i = first; i < end; i++) {
        const float *const row = stiffness_row(self, i);
        for (size_t j = 0; j <= i; j++) {
            strip_row(x, j)[i - first] = row[j];
        }
        for (size_t k = 0; k < nullity; k++) {
            supports[k][i - first] = self->supports[k * self->stride + i];
        }
    }
    self->strips->add_product(1, (float_matrix){self->supports, end, nullity, 1, self->stride}, &supports[0][0], x);
}

/* Cholesky's method, for up to ARRAY_STEP rows at once. */
static void append_rows(const released_compliance *self, size_t nullity, size_t first, size_t end)
{
    const strip x = self->new_rows;
    load_rows(self, nullity, first, end);
    float diagonal[ARRAY_STEP];
    for (size_t i = first; i < end; i++) {
        diagonal[i - first] = strip_row(x, i)[i - first];
    }
    solve_strip(self, 0, first, x);
    self->strips->add_product(-1, (float_matrix){x.at, end - first, first, 1, x.width}, x.at, strip_from(x, first));
    for (size_t i = first; i < end; i++) {
        float *const row = factor_row(self, i);
        for (size_t j = 0; j < size_round_up(i, ARRAY_STEP); j++) {
            row[j] = j < i ? strip_row(x, j)[i - first] : 0;
        }
        float *const own = strip_row(x, i);
        eliminate(self, i, 1, first, x);
        self->pivots[i] = 1 / sqrtf(fmaxf(own[i - first], min_pivot_share * diagonal[i - first]));
        for (size_t k = 0; k < ARRAY_STEP; k++) {
            own[k] = k > i - first ? self->pivots[i] * own[k] : 0;
        }
    }
}

void hsb_released_factor(released_compliance *self, size_t nullity, const float *null_vectors)
{
    for (size_t i = self->factored_count; i < self->count; i += ROWS_PER_POINT) {
        take_point(self, i / ROWS_PER_POINT);
    }
    find_supports(self, nullity, null_vectors);
    /* The supports change every entry. */
    for (size_t first = nullity > 0 ? 0 : self->factored_count; first < self->count; first += ARRAY_STEP) {
        append_rows(self, nullity, first, size_min(first + ARRAY_STEP, self->count));
    }
    self->factored_count = self->count;
}
