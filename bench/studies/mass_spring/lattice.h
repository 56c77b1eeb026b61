/* Masses at the points of a grid, each joined by springs to its 26 neighbours, or to its 8 in a sheet. */
#ifndef MASS_SPRING_LATTICE_H
#define MASS_SPRING_LATTICE_H

#include "grid.h"

#define GRAVITY 9.81 /* along -z */

typedef struct substance {
    /* A spring's stiffness over the spacing, or over the thickness of a sheet: along an edge of a cell, across a face,
     * and through the cell. */
    triple moduli;
    double density;
    double thickness; /* of a sheet */
} substance;

typedef struct spring {
    uint32_t ends[2];
    double length; /* at rest */
    double stiffness;
    /* Its block of the matrix is  across I + along direction direction'. */
    triple direction;
    double along;
    double across;
} spring;

typedef struct mass_point {
    double mass;
    triple velocity;
    bool is_pinned;
    bool touches;   /* A stiff spring of no length ties a point that touches to the floor. */
    triple control; /* the other end of that spring */
} mass_point;

typedef struct lattice {
    size_t point_count;
    size_t spring_count;
    mass_point *points;
    triple *positions;
    spring *springs;
    double floor_height;
    double floor_stiffness;

    hssbem_krylov *solver;
    double *own_terms; /* of each point on the diagonal, besides its springs */
    triple *inverse_diagonal;
    triple *right_side;
    triple *answer;

    double support; /* the upward force of the pins and the floor, before the last step */
    size_t byte_count;
    double iteration_count; /* so far */
    double flop_count;
} lattice;

/* Returns the moduli that make a lattice isotropic. Its Poisson ratio is then 1/4. */
triple isotropic_moduli(double young);

/* Returns a lattice at rest, with no pins and no floor. */
lattice make_lattice(const grid *g, substance material);
void free_lattice(const lattice *net);

/* Returns the sum of the kinetic, elastic and gravitational energies. */
double lattice_energy(const lattice *net);

/* Takes one step of Baraff and Witkin's implicit method, under gravity. */
void advance(lattice *net, double seconds);

/* Finds the small displacements of a lattice at rest under these forces. Those of the pinned points are given. */
void solve_static(lattice *net, const triple *forces, triple *displacements);

#endif
