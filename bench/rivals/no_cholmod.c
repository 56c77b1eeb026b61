/* Stands in for CHOLMOD where it is not installed: nothing is measured. */
#include "registration/hexahedra.h"
#include "rivals/finite_elements.h"

bool solve_hexahedra(const hyperelastic_problem *problem, size_t count, const vec3 *points, vec3 *moved)
{
    (void)problem;
    (void)count;
    (void)points;
    (void)moved;
    return false;
}

finite_elements *finite_elements_create(const reference *exact)
{
    (void)exact;
    return NULL;
}

void finite_elements_destroy(finite_elements *self)
{
    (void)self;
}

text finite_elements_size(const finite_elements *self)
{
    (void)self;
    return (text){""};
}

performance play_finite_elements(finite_elements *self, const script *scene)
{
    (void)self;
    (void)scene;
    return (performance){0};
}
