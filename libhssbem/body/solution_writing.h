/* Making, emptying and filling in a solution. */
#ifndef HSB_BODY_SOLUTION_WRITING_H
#define HSB_BODY_SOLUTION_WRITING_H

#include "body/solution.h"
#include "constraint/rows.h"

/* Check the arena before using it, and then rest it. */
body_solution hsb_solution_allocate(const hssbem_model *model, arena *owner);

/* Makes it that of a body at rest. */
void hsb_solution_rest(body_solution *solution);

/* Empties it for a solve, in a time that follows the count of points that had a force. */
void hsb_solution_begin(body_solution *solution, double seconds);

/* Copies a finished solution of the same model. */
void hsb_solution_copy(const body_solution *from, body_solution *to);

static inline void solution_add_force(body_solution *solution, uint32_t point, vec3 force)
{
    if (solution->loaded_count < solution->model->point_count) {
        solution->loaded[solution->loaded_count++] = point;
    }
    solution->forces[point] = vec3_add(solution->forces[point], force);
}

static inline void solution_pin(body_solution *solution, uint32_t point, vec3 displacement)
{
    solution->pinned[solution->pinned_count++] = (pinned_point){point, displacement};
}

#endif
