/* Walks the centres of the patches over the surface, and touches the nodes nearest to them. */
#include "frames/script.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/sizes.h"
#include "frames/answers.h"

/* A quarter of a liver's 8 mm edge, 60 times a second, is a brisk 12 cm/s. */
#define GLIDE_IN_EDGES 0.25
/* Of the root of the surface's area. */
#define PUSH_DEPTH 0.02
/* The springs are as stiff as a layer of the organ's material, this fraction of the root of its area thick. */
#define SPRING_LAYER 0.01
/* The push swells and fades by this fraction, once in so many frames. */
#define PUSH_SWING 0.3
enum { PUSH_PERIOD = 30 };

/* Wide contact has fewer different frames, since their exact answers take long. */
enum { NARROW_NODES = 200, NARROW_FRAMES = 96, WIDE_FRAMES = 24, QUICK_FRAMES = 8 };

const char script_description[] =
    "The touched nodes are those nearest to one centre, or to three, and a width is their share of all nodes. They are "
    "pushed towards the middle of the organ, deepest at a centre, by a depth that swings by 30% every 30 frames. A "
    "gliding centre moves a quarter of an edge in a frame; a jumping one goes to a random vertex. A run repeats 96 "
    "different frames, or 24 where more than 200 nodes are touched.";

/* A point on the way along an edge. */
typedef struct walker {
    uint32_t from;
    uint32_t to;
    double along;
} walker;

typedef struct ranked_node {
    double distance;
    uint32_t node;
} ranked_node;

typedef struct stage {
    const surface *shape;
    vec3 middle;
    double size; /* the root of the area */
    ranked_node *ranking;
    uint64_t seed;
} stage;

/* The neighbour of a vertex that lies most nearly along the heading. */
static uint32_t neighbour_towards(const surface *shape, uint32_t vertex, vec3 heading)
{
    uint32_t best = vertex;
    double best_alignment = -INFINITY;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *const corners = shape->triangles[t].corners;
        for (size_t k = 0; k < 3; k++) {
            if (corners[k] == vertex) {
                const uint32_t next = corners[(k + 1) % 3];
                const vec3 edge = vec3_sub(shape->vertices[next], shape->vertices[vertex]);
                const double alignment = vec3_dot(heading, vec3_unit(edge));
                best = alignment > best_alignment ? next : best;
                best_alignment = fmax(alignment, best_alignment);
            }
        }
    }
    return best;
}

static walker start_anywhere(stage *set, const reference *exact)
{
    const uint32_t node = exact->free_nodes[random_bits(&set->seed) % exact->free_count];
    const uint32_t vertex = exact->method == HSSBEM_METHOD_GALERKIN ? node : set->shape->triangles[node].corners[0];
    double heading[3];
    for (size_t axis = 0; axis < 3; axis++) {
        heading[axis] = random_signed(&set->seed);
    }
    return (walker){vertex, neighbour_towards(set->shape, vertex, vec3_load(heading)), 0};
}

static vec3 edge_of(const surface *shape, walker point)
{
    return vec3_sub(shape->vertices[point.to], shape->vertices[point.from]);
}

static walker glide(const surface *shape, walker point)
{
    point.along += GLIDE_IN_EDGES;
    if (point.along < 1) {
        return point;
    }
    return (walker){point.to, neighbour_towards(shape, point.to, edge_of(shape, point)), point.along - 1};
}

static int by_node(const void *a, const void *b)
{
    const uint32_t first = ((const ranked_node *)a)->node;
    const uint32_t second = ((const ranked_node *)b)->node;
    return (first > second) - (first < second);
}

static int by_distance(const void *a, const void *b)
{
    const double first = ((const ranked_node *)a)->distance;
    const double second = ((const ranked_node *)b)->distance;
    return first != second ? (first > second) - (first < second) : by_node(a, b);
}

/* Each centre pushes towards the middle; where patches meet, their directions blend. */
static vec3 push_direction(const stage *set, size_t count, const vec3 *centres, vec3 position)
{
    vec3 sum = {0, 0, 0};
    double total_weight = 0;
    for (size_t i = 0; i < count; i++) {
        const double weight = pow(vec3_distance(position, centres[i]) / set->size + 1e-6, -4);
        sum = vec3_add_scaled(sum, weight, vec3_unit(vec3_sub(set->middle, centres[i])));
        total_weight += weight;
    }
    return vec3_scale(1 / total_weight, sum);
}

static void touch_nearest(const script *scene, const stage *set, const vec3 *centres, double depth, frame *now)
{
    const reference *const exact = scene->exact;
    const contact touch = scene->touch;
    for (size_t place = 0; place < exact->free_count; place++) {
        ranked_node ranked = {INFINITY, exact->free_nodes[place]};
        for (size_t i = 0; i < touch.patch_count; i++) {
            ranked.distance = fmin(ranked.distance, vec3_distance(exact->positions[ranked.node], centres[i]));
        }
        set->ranking[place] = ranked;
    }
    qsort(set->ranking, exact->free_count, sizeof *set->ranking, by_distance);
    const double radius = set->ranking[touch.node_count].distance;
    qsort(set->ranking, touch.node_count, sizeof *set->ranking, by_node);
    for (size_t i = 0; i < touch.node_count; i++) {
        const ranked_node ranked = set->ranking[i];
        const double profile = 1 - 0.5 * pow(ranked.distance / radius, 2);
        const vec3 direction = push_direction(set, touch.patch_count, centres, exact->positions[ranked.node]);
        now->nodes[i] = ranked.node;
        vec3_store(vec3_scale(depth * profile, direction), &now->targets[3 * i]);
    }
}

static stage set_stage(const reference *exact, arena *owner)
{
    stage set = {.shape = &exact->subject->mesh->surface, .ranking = ALLOCATE(owner, exact->free_count, ranked_node)};
    double area = 0;
    for (size_t t = 0; t < set.shape->triangle_count; t++) {
        const double share = vec3_length(surface_area_normal(set.shape, t));
        set.middle = vec3_add_scaled(set.middle, share, surface_centroid(set.shape, t));
        area += share;
    }
    set.middle = vec3_scale(1 / area, set.middle);
    set.size = sqrt(area);
    return set;
}

script script_create(reference *exact, contact touch)
{
    script scene = {.exact = exact, .touch = touch};
    scene.frame_count = exact->run->quick                  ? QUICK_FRAMES
                        : touch.node_count <= NARROW_NODES ? NARROW_FRAMES
                                                           : WIDE_FRAMES;
    scene.frames = ALLOCATE(&scene.memory, scene.frame_count, frame);
    stage set = set_stage(exact, &scene.memory);
    if (touch.springs) {
        const double node_area = set.size * set.size / (double)exact->node_count;
        scene.spring_compliance = SPRING_LAYER * set.size / (exact->subject->young * node_area);
    }

    walker walkers[MAX_PATCHES];
    for (size_t f = 0; f < scene.frame_count; f++) {
        vec3 centres[MAX_PATCHES];
        for (size_t i = 0; i < touch.patch_count; i++) {
            walkers[i] = f == 0 || touch.jumps ? start_anywhere(&set, exact) : glide(set.shape, walkers[i]);
            centres[i] =
                vec3_add_scaled(set.shape->vertices[walkers[i].from], walkers[i].along, edge_of(set.shape, walkers[i]));
        }
        frame *const now = &scene.frames[f];
        now->nodes = ALLOCATE(&scene.memory, touch.node_count, uint32_t);
        now->targets = ALLOCATE(&scene.memory, 3 * touch.node_count, double);
        const double swing = 1 + PUSH_SWING * sin(2 * HSB_PI * (double)f / PUSH_PERIOD);
        touch_nearest(&scene, &set, centres, PUSH_DEPTH * set.size * swing, now);
    }
    find_exact_answers(&scene);
    return scene;
}

void script_destroy(script *scene)
{
    hsb_arena_free(&scene->memory);
}

const frame *script_frame(const script *scene, size_t step)
{
    const size_t last = scene->frame_count - 1;
    if (scene->touch.jumps) {
        return &scene->frames[step % scene->frame_count];
    }
    const size_t phase = step % (2 * last);
    return &scene->frames[phase <= last ? phase : 2 * last - phase];
}

vec3 spring_force(const script *scene, const frame *now, double compliance, const double *displacements)
{
    vec3 stretch = {0, 0, 0};
    for (size_t i = 0; i < scene->touch.node_count; i++) {
        const vec3 reached = vec3_load(&displacements[3 * now->nodes[i]]);
        stretch = vec3_add(stretch, vec3_sub(vec3_load(&now->targets[3 * i]), reached));
    }
    return vec3_scale(1 / compliance, stretch);
}

size_t nodes_in_share(const reference *exact, double share)
{
    return size_max((size_t)lround(share * (double)exact->node_count), 1);
}
