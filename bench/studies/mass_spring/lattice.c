/* From a grid to masses and springs. At the surface each has only the share of the cells round it that are filled,
 * which makes a uniform strain exact. */
#include "lattice.h"

enum { NEIGHBOURHOOD = 27 };

static const double min_share = 0.125; /* for what sticks out of the filled cells */
static const double floor_ratio = 100; /* of the floor's springs to those along the edges */

/* With the moduli e, f and c, the lattice has  C11 = e + 2 f + 4 c / 3  and  C12 = C44 = f + 4 c / 3. */
triple isotropic_moduli(double young)
{
    const double shear_modulus = young / 2.5;
    return times(shear_modulus, (triple){{1.5, 0.5, 0.375}});
}

static void *take(lattice *net, size_t count, size_t size)
{
    net->byte_count += count * size;
    return allocate(count, size);
}

/* Counts the springs, and writes them if there is room. Each place is joined to the 13 neighbours that come after it.
 */
static size_t join(const grid *g, triple stiffnesses, spring *springs)
{
    size_t count = 0;
    for (size_t i = 0; i < place_count(g); i++) {
        const place p = place_number(g, i);
        for (int n = NEIGHBOURHOOD / 2 + 1; g->points[i] != NO_POINT && n < NEIGHBOURHOOD; n++) {
            const int step[3] = {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
            const place q = {{p.at[0] + step[0], p.at[1] + step[1], p.at[2] + step[2]}};
            const int axes = abs(step[0]) + abs(step[1]) + abs(step[2]);
            if (point_at(g, q) != NO_POINT && springs != NULL) {
                springs[count] =
                    (spring){.ends = {g->points[i], point_at(g, q)},
                             .length = sqrt(axes) * g->spacing,
                             .stiffness = fmax(filled_share(g, p, q), min_share) * stiffnesses.at[axes - 1]};
            }
            count += point_at(g, q) != NO_POINT;
        }
    }
    return count;
}

lattice make_lattice(const grid *g, substance material)
{
    const double depth = g->counts.at[2] == 1 ? material.thickness : g->spacing;
    const triple stiffnesses = times(depth, material.moduli);
    lattice net = {.point_count = g->point_count,
                   .spring_count = join(g, stiffnesses, NULL),
                   .floor_height = -HUGE_VAL,
                   .floor_stiffness = floor_ratio * stiffnesses.at[0]};
    if (net.spring_count == 0) {
        fail("the grid is too coarse for the mesh: give it more points");
    }
    net.springs = take(&net, net.spring_count, sizeof(spring));
    net.points = take(&net, net.point_count, sizeof(mass_point));
    net.positions = take(&net, net.point_count, sizeof(triple));
    net.own_terms = take(&net, net.point_count, sizeof(double));
    net.inverse_diagonal = take(&net, net.point_count, sizeof(triple));
    net.right_side = take(&net, net.point_count, sizeof(triple));
    net.answer = take(&net, net.point_count, sizeof(triple));
    check(hssbem_krylov_create_cg(3 * net.point_count, &net.solver));
    net.byte_count += hssbem_krylov_byte_count(net.solver);

    join(g, stiffnesses, net.springs);
    const double cell_mass = material.density * g->spacing * g->spacing * depth;
    for (size_t i = 0; i < place_count(g); i++) {
        const place p = place_number(g, i);
        if (g->points[i] != NO_POINT) {
            net.positions[g->points[i]] = place_position(g, p);
            net.points[g->points[i]].mass = fmax(filled_share(g, p, p), min_share) * cell_mass;
        }
    }
    return net;
}

void free_lattice(const lattice *net)
{
    hssbem_krylov_destroy(net->solver);
    free(net->springs);
    free(net->points);
    free(net->positions);
    free(net->own_terms);
    free(net->inverse_diagonal);
    free(net->right_side);
    free(net->answer);
}

double lattice_energy(const lattice *net)
{
    double energy = 0;
    for (size_t i = 0; i < net->point_count; i++) {
        const mass_point *const p = &net->points[i];
        energy += p->mass * (dot(p->velocity, p->velocity) / 2 + GRAVITY * net->positions[i].at[2]);
    }
    for (const spring *s = net->springs; s < net->springs + net->spring_count; s++) {
        const triple span = plus(net->positions[s->ends[1]], -1, net->positions[s->ends[0]]);
        energy += s->stiffness * pow(sqrt(dot(span, span)) - s->length, 2) / 2;
    }
    return energy;
}
