/* The mass matrix of a solid's static shapes, as their displacements at points inside it. */
#ifndef HSB_PRECOMPUTE_MASS_SAMPLES_H
#define HSB_PRECOMPUTE_MASS_SAMPLES_H

#include "precompute/response.h"

enum { CHUNK_POINTS = 32 }; /* taken at once: enough rows for BLAS, and few enough that the blocks stay small */

/* The samples have three rows for each point, times the root of the mass that it stands for. So X' X is the mass matrix
 * of X. */
typedef struct mass_samples {
    matrix shapes;
    matrix motions; /* the rigid ones that the anchors leave free */
} mass_samples;

/* `loads` are forces, with zeros on the anchors, and `answers` their products with the compliance. There are about
 * point_count points, in all materials. The result is in the arena. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_sample_mass(const part_job *job, const model_part *part, const solid_response *response, matrix loads,
                              matrix answers, size_t point_count, const thread_pool *pool, arena *owner,
                              mass_samples *samples);

/* Writes the displacements at a point under each of the part's free motions, times a factor. */
void hsb_write_free_motions(const model_part *part, vec3 point, double factor, matrix rows);

#endif
