/* Projection onto a polyhedron in six dimensions, by the dual active-set method of Goldfarb and Idnani. */
#include "mesh/motion_limits.h"

enum { FIRST_CAPACITY = 256 };
/* At most six limits are active, and a few dozen exchanges find them. This only ends a cycle that rounding makes. */
enum { MAX_EXCHANGES = 200 };
/* A line depends on others if the squared length of what they leave of it is below this. */
static const double DEPENDENT = 1e-18;

bool hsb_add_motion_limit(motion_limits *limits, screw line, double slack)
{
    if (limits->count == limits->capacity) {
        const size_t capacity = 2 * limits->capacity + FIRST_CAPACITY;
        motion_limit *const items = hsb_arena_resize(limits->owner, limits->items, capacity, sizeof *items);
        if (items == NULL) {
            return false;
        }
        limits->items = items;
        limits->capacity = capacity;
    }
    limits->items[limits->count++] = (motion_limit){line, slack};
    return true;
}

typedef struct active_set {
    size_t count;
    screw lines[RIGID_COUNT];
    double multipliers[RIGID_COUNT];
} active_set;

/* Writes line = sum of shares[k] lines[k] + rest, by modified Gram-Schmidt, and returns the rest. */
static screw split_line(const active_set *active, screw line, double shares[RIGID_COUNT])
{
    const size_t count = active->count;
    screw basis[RIGID_COUNT + 1];
    double parts[RIGID_COUNT + 1][RIGID_COUNT];
    for (size_t i = 0; i <= count; i++) {
        basis[i] = i < count ? active->lines[i] : line;
        for (size_t j = 0; j < i; j++) {
            parts[i][j] = screw_dot(&basis[i], &basis[j]) / screw_dot(&basis[j], &basis[j]);
            screw_add_scaled(&basis[i], -parts[i][j], basis[j]);
        }
    }
    for (size_t j = count; j-- > 0;) {
        shares[j] = parts[count][j];
        for (size_t i = j + 1; i < count; i++) {
            shares[j] -= parts[i][j] * shares[i];
        }
    }
    return basis[count];
}

/* Moves until a broken limit is met, and drops each active limit whose multiplier reaches 0 on the way. */
static bool activate(active_set *active, const motion_limit *broken, screw *motion)
{
    for (double multiplier = 0;;) {
        double shares[RIGID_COUNT];
        const screw rest = split_line(active, broken->line, shares);
        const double square = screw_dot(&rest, &rest);
        const bool is_independent = active->count < RIGID_COUNT && square > DEPENDENT;
        double step = is_independent ? -(screw_dot(&broken->line, motion) + broken->slack) / square : HUGE_VAL;
        size_t leaving = RIGID_COUNT;
        for (size_t k = 0; k < active->count; k++) {
            if (shares[k] > 0 && active->multipliers[k] / shares[k] < step) {
                step = active->multipliers[k] / shares[k];
                leaving = k;
            }
        }
        if (!(step < HUGE_VAL)) {
            return false;
        }
        screw_add_scaled(motion, is_independent ? step : 0, rest);
        multiplier += step;
        for (size_t k = 0; k < active->count; k++) {
            active->multipliers[k] -= step * shares[k];
        }
        if (leaving == RIGID_COUNT) {
            active->lines[active->count] = broken->line;
            active->multipliers[active->count++] = multiplier;
            return true;
        }
        active->count--;
        active->lines[leaving] = active->lines[active->count];
        active->multipliers[leaving] = active->multipliers[active->count];
    }
}

bool hsb_project_motion(const motion_limits *limits, double tolerance, screw *motion)
{
    active_set active = {0};
    for (size_t exchange = 0; exchange < MAX_EXCHANGES; exchange++) {
        const motion_limit *worst = NULL;
        double least = -tolerance;
        for (size_t i = 0; i < limits->count; i++) {
            const double slack = screw_dot(&limits->items[i].line, motion) + limits->items[i].slack;
            if (slack < least) {
                least = slack;
                worst = &limits->items[i];
            }
        }
        if (worst == NULL) {
            return true;
        }
        if (!activate(&active, worst, motion)) {
            return false;
        }
    }
    return false;
}
