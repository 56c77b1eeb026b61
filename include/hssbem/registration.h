/* Registration bends a body to fit what was seen of the organ: points on part of its surface, landmarks, or both. It
 * finds the pose and the few unknown loads that explain them best. One thread uses a registration at a time. */
#ifndef HSSBEM_REGISTRATION_H
#define HSSBEM_REGISTRATION_H

#include <stddef.h>

#include "body.h"
#include "mesh.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_registration hssbem_registration;

/* The model needs no anchors. Those that it has keep their places relative to each other. Errors: ARGUMENT, MEMORY,
 * UNSUPPORTED (collocation). */
hssbem_status hssbem_registration_create(const hssbem_model *model, hssbem_registration **registration);
void hssbem_registration_destroy(hssbem_registration *registration);

/* Replaces the cloud with these xyz points, which need no order and may have outliers. A count of 0 removes it. The
 * noise is the standard deviation of a coordinate. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_registration_set_cloud(hssbem_registration *registration, size_t count, const double *points,
                                            double noise);
/* Replaces the cloud with points that are spread evenly over a mesh, or with its vertices if it has no triangles.
 * Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_registration_set_surface(hssbem_registration *registration, const hssbem_mesh *seen, double noise);

/* Replaces the landmarks: up to 1,000 xyz points of the material, in the mesh's coordinates, and the places where they
 * were seen. A count of 0 removes them. It is frame-safe if the points are those of the last call. Errors: ARGUMENT,
 * CAPACITY, MEMORY. */
hssbem_status hssbem_registration_set_landmarks(hssbem_registration *registration, size_t count, const double *points,
                                                const double *seen_points, double noise);

/* Every call below is frame-safe, and can fail with ARGUMENT. */

/* Nonzero says that the body's pose is right, as when its anchors are tracked, so a fit leaves it alone. The default is
 * 0. A model without anchors ignores it. */
hssbem_status hssbem_registration_set_pose_known(hssbem_registration *registration, int is_known);
hssbem_status hssbem_registration_get_pose_known(const hssbem_registration *registration, int *is_known);

/* Replaces the conditions and the pose of a body of the model, and solves it. Its other
 * settings, such as gravity and stiffening, act in the fit. The first fit starts from the body's pose, which must be
 * within some tens of degrees unless there are three landmarks; later ones go on from the last answer, and are many
 * times faster. A first cloud that is plainly in another unit or space is refused. */
hssbem_status hssbem_registration_fit(hssbem_registration *registration, hssbem_body *body);
/* Forgets the last answer, so that the next fit is a first one. */
void hssbem_registration_restart(hssbem_registration *registration);

/* The calls below tell of the last fit, and return 0 or "" for NULL and for data that it did not have. */

/* These give the mean distance of the cloud from the surface, now and after the first fit's rigid stage. */
double hssbem_registration_mean_distance(const hssbem_registration *registration);
double hssbem_registration_rigid_distance(const hssbem_registration *registration);
/* Returns the share of the cloud that lies as close to the surface as the noise and the mesh allow. */
double hssbem_registration_inlier_share(const hssbem_registration *registration);
/* Returns the share of the surface that the cloud covers. */
double hssbem_registration_seen_share(const hssbem_registration *registration);
/* Returns the root mean square distance of the landmarks from where they were seen. */
double hssbem_registration_landmark_error(const hssbem_registration *registration);
/* Returns the reasons to doubt the fit, in lines for the user, or an empty text. It belongs to the registration. */
const char *hssbem_registration_warnings(const hssbem_registration *registration);

#ifdef __cplusplus
}
#endif

#endif
