/* Cutting narrow handles. Collapses shrink one to a ring of three edges, and can go no further. The surface is cut
 * along that ring, and each bank is capped and drawn back. */
#include "base/status.h"
#include "mesh/prepare/remesh.h"

/* A ring is narrow below this multiple of the size. A ring of well-formed edges is 3 long. */
static const double NARROW_RING = 1.8;
/* How far a bank is drawn back, as a fraction of the way to its neighbours. */
static const double RETREAT = 0.25;
enum { MAX_TRIANGLES = 96, CUT_VERTICES = 6 };

/* The sides of a ring that run along each bank, in order. Bank 1 runs backwards. */
typedef struct ring {
    uint32_t sides[2][3];
} ring;

static bool is_on_ring(const ring *neck, uint32_t side)
{
    for (size_t k = 0; k < CUT_VERTICES; k++) {
        if (neck->sides[k / 3][k % 3] == side) {
            return true;
        }
    }
    return false;
}

/* Floods from both banks by turns, so that a ring around a small area costs little. */
static bool banks_are_joined(const editable *mesh, const ring *neck, uint32_t *queue, uint8_t *bank_of)
{
    size_t count = 0;
    size_t waiting[2] = {1, 1};
    for (uint8_t bank = 0; bank < 2; bank++) {
        queue[count++] = neck->sides[bank][0] / 3;
        bank_of[queue[bank]] = bank + 1;
    }
    bool joined = false;
    for (size_t next = 0; waiting[0] > 0 && waiting[1] > 0 && !joined; next++) {
        const uint32_t t = queue[next];
        for (uint32_t side = 3 * t; side < 3 * t + 3; side++) {
            const uint32_t beyond = mesh->twins[side] / 3;
            if (!is_on_ring(neck, side) && bank_of[beyond] == 0) {
                bank_of[beyond] = bank_of[t];
                queue[count++] = beyond;
                waiting[bank_of[t] - 1]++;
            }
            joined = joined || (!is_on_ring(neck, side) && bank_of[beyond] != bank_of[t]);
        }
        waiting[bank_of[t] - 1]--;
    }
    for (size_t i = 0; i < count; i++) {
        bank_of[queue[i]] = 0;
    }
    return joined;
}

typedef struct cut {
    size_t count;
    uint32_t old[MAX_TRIANGLES];
    triangle triangles[MAX_TRIANGLES + 2]; /* then the caps */
    facet facets[MAX_TRIANGLES + 2];
} cut;

/* Gives the triangles on one bank, at the tail of one of its sides, a new vertex. */
static bool draw_back(editable *mesh, const ring *neck, uint32_t first, uint32_t vertex, cut *plan)
{
    vec3 way = {0, 0, 0};
    double spoke_count = 0;
    uint32_t side = first;
    do {
        size_t i = 0;
        while (i < plan->count && plan->old[i] != side / 3) {
            i++;
        }
        if (i == MAX_TRIANGLES) {
            return false;
        }
        if (i == plan->count) {
            plan->old[plan->count++] = side / 3;
            plan->triangles[i] = mesh->triangles[side / 3];
        }
        plan->triangles[i].corners[side % 3] = vertex;
        way = vec3_add(way, vec3_sub(side_vector(mesh, side), side_vector(mesh, side_previous(side))));
        spoke_count += 2;
        side = turn_left(mesh, side);
    } while (!is_on_ring(neck, side));
    mesh->positions[vertex] = vec3_add_scaled(mesh->positions[tail_of(mesh, first)], RETREAT / spoke_count, way);
    mesh->states[vertex] = (vertex_state){.size = mesh->states[tail_of(mesh, first)].size};
    return true;
}

static void commit_cut(editable *mesh, const ring *neck, const cut *plan)
{
    for (size_t k = 0; k < 3; k++) {
        mesh->states[tail_of(mesh, neck->sides[0][k])].side = HSB_NONE;
    }
    mesh->vertex_count += CUT_VERTICES;
    for (size_t i = 0; i < plan->count; i++) {
        hsb_editable_put(mesh, plan->old[i], plan->triangles[i], plan->facets[i]);
    }
    for (size_t bank = 0; bank < 2; bank++) {
        const uint32_t cap = (uint32_t)mesh->triangle_count++;
        hsb_editable_put(mesh, cap, plan->triangles[plan->count + bank], plan->facets[plan->count + bank]);
        for (uint32_t k = 0; k < 3; k++) {
            join_sides(mesh, neck->sides[bank][k], 3 * cap + 2 - k, false);
        }
    }
    mesh->live_count += 2;
}

static bool try_cut(editable *mesh, const ring *neck)
{
    const uint32_t first = (uint32_t)mesh->vertex_count;
    cut plan = {0};
    box bounds = box_empty();
    for (uint32_t k = 0; k < CUT_VERTICES; k++) {
        if (!draw_back(mesh, neck, neck->sides[k / 3][k % 3], first + k, &plan)) {
            return false;
        }
        bounds = box_include(bounds, mesh->positions[tail_of(mesh, neck->sides[k / 3][k % 3])]);
    }
    plan.triangles[plan.count] = (triangle){{first, first + 2, first + 1}};
    plan.triangles[plan.count + 1] = (triangle){{first + 3, first + 5, first + 4}};
    for (size_t i = 0; i < plan.count + 2; i++) {
        const uint32_t *const corners = plan.triangles[i].corners;
        plan.facets[i] =
            hsb_facet_of(mesh->positions[corners[0]], mesh->positions[corners[1]], mesh->positions[corners[2]]);
        if (plan.facets[i].quality < MIN_QUALITY) {
            return false;
        }
    }
    const proposal trial = {plan.count + 2, plan.triangles, plan.facets, plan.count, plan.old, bounds};
    if (hsb_find_obstacle(mesh, &trial) != HSB_NONE) {
        return false;
    }
    commit_cut(mesh, neck, &plan);
    return true;
}

/* A narrow ring that starts with this side and is not the rim of a triangle. */
static bool find_ring(const editable *mesh, uint32_t first, ring *neck)
{
    const double limit = NARROW_RING * side_size(mesh, first) - side_length(mesh, first);
    if (side_length(mesh, first) > 0.5 * limit) {
        return false; /* it is not the shortest of one */
    }
    const uint32_t back = mesh->twins[first];
    for (uint32_t second = turn_left(mesh, turn_left(mesh, back)); second != side_next(first) && second != back;
         second = turn_left(mesh, second)) {
        const uint32_t third = hsb_find_side(mesh, head_of(mesh, second), tail_of(mesh, first));
        if (third != HSB_NONE && side_length(mesh, second) + side_length(mesh, third) < limit) {
            *neck = (ring){{{first, second, third}, {back, mesh->twins[third], mesh->twins[second]}}};
            return true;
        }
    }
    return false;
}

hssbem_status hsb_cut_handles(editable *mesh, size_t *count)
{
    const size_t capacity = mesh->triangle_count / 8 + CUT_VERTICES; /* more cuts wait for the next sweep */
    const size_t end = mesh->triangle_count + capacity - CUT_VERTICES;
    uint32_t *const queue = HSB_ALLOCATE(&mesh->memory, mesh->triangle_count + capacity, uint32_t);
    uint8_t *const bank_of = HSB_ALLOCATE(&mesh->memory, mesh->triangle_count + capacity, uint8_t);
    HSB_TRY(hsb_editable_reserve(mesh, 3 * capacity));
    for (uint32_t side = 0; side < 3 * mesh->triangle_count && mesh->triangle_count < end; side++) {
        ring neck;
        if (is_live(mesh, side / 3) && mesh->twins[side] < side && find_ring(mesh, side, &neck) &&
            banks_are_joined(mesh, &neck, queue, bank_of) && try_cut(mesh, &neck)) {
            ++*count;
        }
    }
    hsb_arena_drop(&mesh->memory, queue);
    hsb_arena_drop(&mesh->memory, bank_of);
    return HSSBEM_OK;
}
