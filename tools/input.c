/* Reads meshes, and turns them between RAS and LPS. */
#include "input.h"

#include "console.h"
#include "output.h"

static coordinates working;

void work_in(coordinates organ)
{
    working = organ;
}

coordinates working_coordinates(void)
{
    return working;
}

bool must_turn(const char *path, hssbem_space space)
{
    if (working.space == HSSBEM_SPACE_UNKNOWN && space == HSSBEM_SPACE_RAS) {
        warn(
            "%s is in RAS, and the organ's file named no space: the organ is taken to be in LPS, as 3D Slicer takes it",
            path);
    }
    return space != HSSBEM_SPACE_UNKNOWN && (space == HSSBEM_SPACE_RAS) != (working.space == HSSBEM_SPACE_RAS);
}

bool is_mesh_input(const char *path)
{
    return names_a_mesh(path);
}

hssbem_mesh *read_mesh(const char *path, hssbem_space *own_space)
{
    hssbem_mesh *read = NULL;
    check(hssbem_mesh_read(path, &read));
    const hssbem_space space = hssbem_mesh_space(read);
    if (own_space != NULL) {
        *own_space = space;
    }
    if (!must_turn(path, space)) {
        return read;
    }
    hssbem_mesh *turned = NULL;
    check(hssbem_mesh_to_space(read, space == HSSBEM_SPACE_RAS ? HSSBEM_SPACE_LPS : HSSBEM_SPACE_RAS, &turned));
    hssbem_mesh_destroy(read);
    return turned;
}
