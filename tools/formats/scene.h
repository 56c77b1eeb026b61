/* The formats of graphics programs, whose files hold a tree of meshes: glTF, FBX and COLLADA. */
#ifndef TOOLS_FORMATS_SCENE_H
#define TOOLS_FORMATS_SCENE_H

#include <hssbem.h>
#include <stdbool.h>

bool names_a_scene(const char *path);

/* Returns all of a scene's meshes as one, each where its nodes put it, in the file's own unit and axes. Vertices that
 * coincide are welded, and texture coordinates are kept. The caller destroys the mesh. */
hssbem_mesh *read_scene(const char *path);

#endif
