/* A snapshot keeps the whole state of a scene in memory, so that the scene can go back to it. The thread that steps the
 * scene uses it. */
#ifndef HSSBEM_SNAPSHOT_H
#define HSSBEM_SNAPSHOT_H

#include <stddef.h>

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_snapshot hssbem_snapshot;

/* Makes room for the scene as it is made up now, and saves it. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_snapshot_create(hssbem_scene *scene, hssbem_snapshot **snapshot);
void hssbem_snapshot_destroy(hssbem_snapshot *snapshot);

/* Every call below is frame-safe. Saving and restoring fail with ARGUMENT if the scene's bodies, tools, sets of ties,
 * grasps or haptics, a body's model, or any capacity of it or of a body, have changed since the snapshot was made. */

/* Replaces what the snapshot holds. The scene goes on as it would have without. */
hssbem_status hssbem_snapshot_save(hssbem_snapshot *snapshot);
/* Puts back the state and the settings of the scene and of all that is in it, so that the same calls give the same bits
 * unless a budget limits seconds. User data and the device's side of haptics stay as they are. */
hssbem_status hssbem_snapshot_restore(const hssbem_snapshot *snapshot);

/* The memory that it holds, or 0 for NULL. */
size_t hssbem_snapshot_byte_count(const hssbem_snapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
