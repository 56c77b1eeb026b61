/* Cutting, handing over, and measuring the result. */
#include "handover/theatre.h"

#include <stdlib.h>

#include "model/model.h"
#include "trials/referee.h"

const stroke LENGTHWISE = {{-0.4, 0.06, 0.04}, {{1, 0, 0}, {0, 0, 1}}};
const stroke NOTCH = {{0.13, -1, -0.04}, {{0, 2, 0}, {0, 0, 1}}};
const stroke THROUGH = {{0.45, -1, -1}, {{0, 2, 0}, {0, 0, 2}}};

organ make_bar(size_t mode_count)
{
    return build_organ(bar_builder(2, STAGE_POISSON, true, mode_count));
}

organ make_twin(const organ *o)
{
    return organ_of_model(hssbem_model_share(o->model));
}

hssbem_model *cut_model(const hssbem_model *model, stroke by)
{
    const vec3 next = vec3_add(by.corner, by.sides[0]);
    const vec3 corners[4] = {by.corner, next, vec3_add(next, by.sides[1]), vec3_add(by.corner, by.sides[1])};
    hssbem_mesh *sheet = NULL;
    hssbem_model *cut = NULL;
    ASSERT_OK(hssbem_mesh_create(4, XYZ(corners), 2, (uint32_t[]){0, 1, 2, 0, 2, 3}, &sheet));
    ASSERT_OK(hssbem_model_cut(model, sheet, &cut));
    hssbem_mesh_destroy(sheet);
    return cut;
}

static size_t heap_calls;

static void *counting_calloc(size_t count, size_t size)
{
    heap_calls++;
    return calloc(count, size);
}

static void counting_free(void *memory)
{
    heap_calls++;
    free(memory);
}

void hand_over(hssbem_scene *scene, organ *o, hssbem_model *cut)
{
    hssbem_handover *handover = NULL;
    ASSERT_OK(hssbem_handover_create(scene, o->body, cut, &handover));
    const allocator usual = hsb_allocator;
    hsb_allocator = (allocator){counting_calloc, counting_free};
    const hssbem_status status = hssbem_handover_apply(handover);
    hsb_allocator = usual;
    ASSERT_OK(status);
    ck_assert_uint_eq(heap_calls, 0);
    hssbem_handover_destroy(handover);
    ck_assert_ptr_eq(hssbem_body_model(o->body), cut);
    hssbem_body *const body = o->body;
    hssbem_model_destroy(o->model);
    *o = organ_of_model(cut);
    hssbem_body_destroy(o->body);
    o->body = body;
    read_answer(o);
}

void cut_organ(hssbem_scene *scene, organ *o, stroke by)
{
    hand_over(scene, o, cut_model(o->model, by));
}

double largest_difference(const organ *o, const organ *other)
{
    double largest = 0;
    for (size_t node = 0; node < size_min(o->count, other->count); node++) {
        const double own = vec3_distance(o->displacements[node], other->displacements[node]);
        largest = own > largest || isnan(own) ? own : largest;
    }
    return largest;
}

bool organ_crosses_itself(const organ *o)
{
    read_answer(o);
    vec3 *const places = calloc(o->count, sizeof(vec3));
    for (size_t node = 0; node < o->count; node++) {
        places[node] = deformed_position(o, node);
    }
    const bool crosses = crosses_itself((outline){o->model->mesh, XYZ(*places)});
    free(places);
    return crosses;
}

double widest_gape(const organ *o)
{
    double widest = 0;
    for (size_t i = 0; i < o->count * o->count; i++) {
        if (vec3_squared_distance(o->positions[i / o->count], o->positions[i % o->count]) == 0) {
            widest = fmax(widest, vec3_distance(o->displacements[i / o->count], o->displacements[i % o->count]));
        }
    }
    return widest;
}

vec3 mean_beyond(const organ *o, const vec3 *values, double x)
{
    vec3 sum = {0, 0, 0};
    double count = 0;
    for (size_t node = 0; node < o->count; node++) {
        sum = vec3_add_scaled(sum, o->positions[node].x > x, values[node]);
        count += o->positions[node].x > x;
    }
    return vec3_scale(1 / count, sum);
}

static organ make_small_block(hssbem_scene *scene, double y, double anchored_below)
{
    return add_block(scene, (vec3){-1, y - 0.5, -0.5}, (vec3){1, y + 0.5, 0.5}, (vec3){3, 2, 2}, 0.3, anchored_below);
}

ward make_ward(void)
{
    ward r = {.set = make_stage(make_small_block(NULL, 0, -1), sphere_tool(0.2))};
    r.other = make_small_block(r.set.scene, 2, -1);
    ASSERT_OK(hssbem_body_add_forces(r.other.body, 1, nodes_nearest(&r.other, (vec3){1, 2, 0}), (double[]){0, 0, 5}));
    move_tool(&r.set, (vec3){1.3, 0, 0}, 1);
    move_tool(&r.set, (vec3){1.1, 0.02, 0}, 2);
    return r;
}

void destroy_ward(ward *r)
{
    destroy_stage(&r->set);
    destroy_organ(&r->other);
}

void assert_same_bits(const ward *first, const ward *second)
{
    const organ *const pairs[2][2] = {{&first->set.subject, &second->set.subject}, {&first->other, &second->other}};
    for (size_t k = 0; k < 2; k++) {
        read_answer(pairs[k][0]);
        read_answer(pairs[k][1]);
        ck_assert_double_gt(largest_displacement(pairs[k][0]), 0);
        ck_assert_uint_eq(pairs[k][0]->count, pairs[k][1]->count);
        ck_assert_mem_eq(pairs[k][0]->displacements, pairs[k][1]->displacements, pairs[k][0]->count * sizeof(vec3));
    }
}
