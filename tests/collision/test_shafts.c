/* The walk past an oblique segment, on each instruction set, against a search of every edge. */
#include "base/random.h"
#include "collision/pairs.h"
#include "support/organ.h"

enum { PAIR_CAPACITY = 20000, SHAFT_COUNT = 40, TIME_COUNT = 3 };
/* Each row has a unit of length, and how many of those the ball is from the origin. */
static const double PLACINGS[][2] = {{1, 0}, {1e-9, 0}, {1e9, 0}, {1, 1e7}};
enum { PLACING_COUNT = sizeof PLACINGS / sizeof *PLACINGS };

static vec3 random_vector(uint64_t *state)
{
    const double x = random_signed(state);
    const double y = random_signed(state);
    return (vec3){x, y, random_signed(state)};
}

static vec3 placed(const double placing[2], vec3 point)
{
    return vec3_scale(placing[0], vec3_add(point, (vec3){placing[1], 0, 0}));
}

static collider make_collider(const surface *rest, bool is_rigid, arena *owner)
{
    collision_mesh *const mesh = TEST_ARRAY(1, collision_mesh);
    ASSERT_OK(hsb_collision_mesh_create(rest, owner, mesh));
    const collider made = hsb_collider_allocate(mesh, is_rigid, owner);
    ASSERT_OK(hsb_arena_status(owner));
    return made;
}

static vec3 place_at(const collider *of, uint32_t vertex, double time)
{
    return vec3_add_scaled(of->safe[vertex], time, vec3_sub(of->target[vertex], of->safe[vertex]));
}

/* Counts the times, of each of the two by itself, at which an edge touches the shaft. */
static size_t count_touches(const collider *ball, uint32_t from, uint32_t to, const collider *shaft)
{
    size_t count = 0;
    for (int own = 0; own < TIME_COUNT; own++) {
        for (int other = 0; other < TIME_COUNT; other++) {
            const double times[2] = {own / (TIME_COUNT - 1.0), other / (TIME_COUNT - 1.0)};
            const vec3 corners[PAIR_CORNERS] = {place_at(ball, from, times[0]), place_at(ball, to, times[0]),
                                                place_at(shaft, 0, times[1]), place_at(shaft, 1, times[1])};
            count += hsb_closest_points(corners, 2).distance <= shaft->radius;
        }
    }
    return count;
}

static void bound_on(cpu_target target, collider *of)
{
    of->cpu = target;
    of->is_bounded = false;
    hsb_collider_bound(of, 1);
}

static bool count_leaf(void *count, const tree_leaf leaves[2])
{
    (void)leaves;
    ++*(size_t *)count;
    return true;
}

START_TEST(an_oblique_shaft_lists_all_edges_that_it_touches_and_visits_few_others)
{
    arena memory = {0};
    const double *const placing = PLACINGS[_i];
    hssbem_mesh *const sphere = sphere_mesh(1, 4000);
    surface shape = sphere->surface;
    vec3 *const places = TEST_ARRAY(shape.vertex_count, vec3);
    shape.vertices = places;
    for (size_t v = 0; v < shape.vertex_count; v++) {
        places[v] = placed(placing, sphere->surface.vertices[v]);
    }
    collider ball = make_collider(&shape, false, &memory);
    collider shaft = make_collider(&(surface){2, 0, (vec3[]){{0, 0, 0}, {1, 0, 0}}, NULL}, true, &memory);
    shaft.radius = 0.03 * placing[0];
    shaft.span = ball.mesh->mean_span;
    pair_list list = {.capacity = PAIR_CAPACITY, .pairs = TEST_ARRAY(PAIR_CAPACITY, simplex_pair)};
    uint64_t state = 1;
    for (size_t n = 0; n < SHAFT_COUNT; n++) {
        const vec3 through = vec3_scale(0.95, vec3_unit(random_vector(&state)));
        const vec3 along = n % 8 == 0 ? (vec3){0, 1, 0} : vec3_unit(random_vector(&state));
        const vec3 drift = random_vector(&state);
        for (size_t v = 0; v < shape.vertex_count; v++) {
            ball.target[v] = vec3_add_scaled(ball.safe[v], 0.05 * placing[0], drift);
        }
        for (size_t k = 0; k < 2; k++) {
            shaft.safe[k] = placed(placing, vec3_add_scaled(through, k ? 5 : -3, along));
            shaft.target[k] = vec3_add_scaled(shaft.safe[k], 0.05 * placing[0], random_vector(&state));
        }
        size_t expected = 0;
        for (uint32_t v = 0; v < shape.vertex_count; v++) {
            FOR_EACH_ITEM(other, ball.mesh->neighbours, v)
            {
                expected += v < *other ? count_touches(&ball, v, *other, &shaft) : 0;
            }
        }
        ck_assert_uint_gt(expected, 0);
        for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
            bound_on(target, &ball);
            bound_on(target, &shaft);
            list.count = 0;
            hsb_list_pairs(&ball, &shaft, &list);
            size_t listed = 0;
            for (const simplex_pair *pair = list.pairs; pair < list.pairs + list.count; pair++) {
                listed += pair->counts[0] == 2 ? count_touches(&ball, pair->vertices[0], pair->vertices[1], &shaft) : 0;
            }
            ck_assert_uint_eq(listed, expected);
            size_t visits = 0;
            HSB_FOR_TARGET(hsb_walk_kernels, target)
                ->visit_leaves(&ball.bounds, &shaft.bounds, (vec3){0, 0, 0}, count_leaf, &visits);
            ck_assert_uint_lt(visits, shape.vertex_count / 10);
        }
    }
    hssbem_mesh_destroy(sphere);
    hsb_arena_free(&memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_oblique_shaft_lists_all_edges_that_it_touches_and_visits_few_others, 0,
                        PLACING_COUNT);
}
