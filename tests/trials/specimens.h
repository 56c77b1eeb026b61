/* The bodies that manoeuvres work on, in metres and pascals. */
#ifndef TESTS_TRIALS_SPECIMENS_H
#define TESTS_TRIALS_SPECIMENS_H

#include <hssbem.h>

#define ORGAN_LENGTH 0.22
#define NEIGHBOUR_LENGTH 0.09

typedef struct specimens {
    const hssbem_model *organ;     /* The caller builds it, with anchors, and keeps it. */
    hssbem_model *held_neighbour;  /* It is anchored on its side towards +z. */
    hssbem_model *loose_neighbour; /* It has no anchors, and no mass with which to swing. */
    hssbem_model *heavy_neighbour; /* It has no anchors, and a mass. */
    hssbem_model *flap;            /* It is 2 mm thick along z, and anchored at its end towards -x. */
    hssbem_model *bar;             /* It lies along x with a long edge upwards, and is anchored at both ends. */
} specimens;

/* The specimens start from {0} but for the organ, and must be closed even if this fails. */
hssbem_status open_specimens(specimens *cast, const hssbem_mesh *neighbour);
void close_specimens(specimens *cast);

/* The caller destroys what the calls below make. */

/* Prepares a mesh, centres it on the origin, and scales it to a greatest width. */
hssbem_status fit_mesh(const hssbem_mesh *mesh, size_t triangle_count, double length, hssbem_mesh **fitted);

/* These generate a crescent that thins to a lobe, anchored at its thick end, and a bent pear with a duct. */
hssbem_status generate_organ(size_t triangle_count, hssbem_model **organ);
hssbem_status generate_neighbour(size_t triangle_count, hssbem_mesh **neighbour);

#endif
