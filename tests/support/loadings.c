/* The catalogue of loads. */
#include "support/loadings.h"

#include "base/random.h"

const char *const loading_names[LOADING_COUNT] = {
    "push",    "dent", "squeeze",    "rough push", "two jaws", "soft springs",  "stiff springs",
    "sliding", "pull", "rough pull", "propped",    "mixed",    "anchors strain"};

enum { HELD_NODES = 12 };

typedef struct patch_shape {
    vec3 centre;
    double radius;
    vec3 push;
    double stiffness; /* about that of the tissue at a node */
} patch_shape;

static vec3 random_vector(uint64_t *seed)
{
    const double x = random_signed(seed);
    const double y = random_signed(seed);
    return (vec3){x, y, random_signed(seed)};
}

static void load_node(loading kind, const patch_shape *patch, vec3 position, uint64_t *seed, node_load *load)
{
    const vec3 offset = vec3_sub(position, patch->centre);
    const vec3 rough = vec3_scale(vec3_length(patch->push), random_vector(seed));
    const vec3 along = vec3_unit(vec3_add_scaled(patch->push, 0.3, rough));
    const loading mixed[] = {PUSH, STIFF_SPRINGS, SLIDING, PULL};
    kind = kind == MIXED ? mixed[random_bits(seed) % 4] : kind;
    load->is_given = kind <= TWO_JAWS || kind == PROPPED || kind == ANCHORS_STRAIN;
    load->target = patch->push;
    switch (kind) {
    case DENT:
        load->target = vec3_scale(1 - vec3_dot(offset, offset) / (patch->radius * patch->radius), patch->push);
        break;
    case SQUEEZE:
        load->target = vec3_add_scaled(vec3_scale(0.01, patch->push), -0.01, offset);
        break;
    case ROUGH_PUSH:
        load->target = rough;
        break;
    case SOFT_SPRINGS:
        set_isotropic(load, 1e-4 * patch->stiffness);
        load->target = vec3_scale(100, patch->push);
        break;
    case STIFF_SPRINGS:
        set_isotropic(load, 100 * patch->stiffness);
        break;
    case SLIDING:
        for (size_t k = 0; k < 9; k++) {
            load->stiffness[k] = 100 * patch->stiffness * vec3_component(along, k / 3) * vec3_component(along, k % 3);
        }
        break;
    case PULL:
    case ROUGH_PULL:
        load->force = vec3_scale(0.01 * patch->stiffness, kind == PULL ? patch->push : rough);
        break;
    case PROPPED:
    case ANCHORS_STRAIN:
        load->target = (vec3){0, 0, 0};
        break;
    default:
        break;
    }
}

/* Loads the `count` nodes nearest to a point that belong to no patch yet. */
static void load_patch(const organ *o, loading kind, patch_shape patch, size_t count, unsigned number, uint64_t *seed,
                       node_load *loads)
{
    uint32_t *const nodes = nodes_nearest(o, patch.centre);
    size_t found = 0;
    for (size_t i = 0; i < o->count && found < count; i++) {
        if (loads[nodes[i]].patch == 0) {
            patch.radius = 1.1 * vec3_distance(o->positions[nodes[i]], patch.centre) + vec3_length(patch.push);
            nodes[found++] = nodes[i];
        }
    }
    vec3 total = {0, 0, 0};
    for (size_t i = 0; i < found; i++) {
        load_node(kind, &patch, o->positions[nodes[i]], seed, &loads[nodes[i]]);
        loads[nodes[i]].patch = number;
        total = vec3_add(total, loads[nodes[i]].force);
    }
    for (size_t i = 0; kind == ROUGH_PULL && found > 1 && i < found; i++) {
        loads[nodes[i]].force = vec3_add_scaled(loads[nodes[i]].force, -1 / (double)found, total);
    }
}

/* Marks the anchors, or the nodes that stand in for them, as a patch. */
static void hold(const organ *o, node_load *loads)
{
    bool has_anchors = false;
    size_t lowest = 0;
    for (size_t i = 0; i < o->count; i++) {
        loads[i].patch = o->anchored[i] ? SUPPORT_PATCH : 0;
        has_anchors |= o->anchored[i];
        lowest = o->positions[i].x < o->positions[lowest].x ? i : lowest;
    }
    const uint32_t *const nodes = nodes_nearest(o, o->positions[lowest]);
    for (size_t i = 0; !has_anchors && i < size_min(HELD_NODES, o->count); i++) {
        loads[nodes[i]] = (node_load){.is_given = true, .patch = SUPPORT_PATCH};
    }
}

node_load *make_loading(const organ *o, loading kind, double share, uint64_t seed)
{
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    hold(o, loads);
    double area = 0;
    for (size_t i = 0; i < o->count; i++) {
        area += hssbem_model_node_areas(o->model)[i];
    }
    patch_shape patch = {.centre = o->positions[random_bits(&seed) % size_max(o->count, 1)],
                         .stiffness = hssbem_model_young(o->model) * sqrt(area / (double)o->count)};
    patch.push = vec3_scale(0.01 * sqrt(area), vec3_unit(random_vector(&seed)));
    const size_t count = size_max(1, (size_t)(share * (double)o->count) / (kind == TWO_JAWS ? 2 : 1));
    load_patch(o, kind, patch, count, 1, &seed, loads);
    if (kind == TWO_JAWS) {
        patch.centre = o->positions[nodes_nearest(o, patch.centre)[size_min(8 * count, o->count - 1)]];
        patch.push = vec3_scale(-1, patch.push);
        load_patch(o, kind, patch, count, 2, &seed, loads);
    }
    for (size_t i = 0; i < o->count; i++) {
        const vec3 offset = vec3_sub(o->positions[i], patch.centre);
        if (kind == PROPPED) {
            loads[i].force = vec3_scale(1e-3 * patch.stiffness, patch.push);
        } else if (kind == ANCHORS_STRAIN && loads[i].patch == SUPPORT_PATCH) {
            loads[i].is_given = true;
            loads[i].target = (vec3){0.01 * offset.y, 0.02 * offset.z, 0.01 * offset.x};
        }
    }
    return loads;
}
