/* Making a builder's own mesh finer where tools will work. */
#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/refinement.h"
#include "mesh/queries.h"
#include "mesh/shares.h"
#include "precompute/builder.h"

typedef struct region {
    vec3 centre;
    double radius;
    double longest_edge;
} region;

/* An edge that is longer than asked by rounding alone is left as it is. */
static const double length_slack = 1 + 1e-9;

/* Of the size of the centre's coordinates, and of the radius: the shortest edge that rounding leaves intact. */
static const double finest_edge = 1e-9;

static bool is_too_coarse(const surface *shape, size_t t, const region *where)
{
    double weights[3];
    const vec3 closest = hsb_closest_on_triangle(where->centre, surface_corner(shape, t, 0),
                                                 surface_corner(shape, t, 1), surface_corner(shape, t, 2), weights);
    return vec3_distance(closest, where->centre) <= where->radius &&
           surface_longest_edge(shape, t) > length_slack * where->longest_edge;
}

/* The half that keeps a triangle's number is no larger than the whole, so one pass is enough. */
static hssbem_status split_region(const region *where, bisection *work)
{
    for (size_t t = 0; t < work->shape.triangle_count; t++) {
        while (is_too_coarse(&work->shape, t, where)) {
            if (!hsb_bisect(work, t)) {
                return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                                "edges of %g within a radius of %g take over %d triangles. Ask for longer edges "
                                "or a smaller region, in the mesh's unit",
                                where->longest_edge, where->radius, HSSBEM_MOST_MODEL_TRIANGLES);
            }
        }
    }
    return HSSBEM_OK;
}

/* Gives `finer`, a copy of the builder, a mesh and a memory for it of its own, which must be freed in any case. */
static hssbem_status create_mesh(const hssbem_builder *builder, const bisection *work, arena *scratch,
                                 hssbem_builder *finer)
{
    const size_t added = work->shape.vertex_count - work->first_new_vertex;
    uint32_t *const sources = HSB_ALLOCATE(scratch, work->shape.triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < work->shape.triangle_count; t++) {
        sources[t] = work->descents[t].origin;
    }
    HSB_TRY(
        hsb_mesh_from_shares(builder->mesh, &(hssbem_mesh){.surface = work->shape}, sources, scratch, &finer->mesh));
    HSB_TRY(hsb_builder_find_solids(finer));
    finer->added_count = builder->added_count + added;
    finer->added_parents = HSB_ALLOCATE(&finer->mesh_memory, finer->added_count, vertex_pair);
    HSB_TRY(hsb_arena_status(&finer->mesh_memory));
    for (size_t i = 0; i < finer->added_count; i++) {
        finer->added_parents[i] =
            i < builder->added_count ? builder->added_parents[i] : work->parents[i - builder->added_count];
    }
    /* Solids keep their order, and so do the vertices of each. */
    for (size_t s = 0; s < builder->solids.count; s++) {
        memcpy(finer->fixed[s], builder->fixed[s], builder->solids.solids[s].boundary.vertex_count * sizeof(bool));
    }
    return hssbem_builder_fix(finer, 0, NULL);
}

static hssbem_status refine_region(hssbem_builder *builder, const region *where, arena *scratch)
{
    const surface *const shape = &builder->mesh->surface;
    bisection work;
    HSB_TRY(hsb_bisection_start(shape, HSSBEM_MOST_MODEL_TRIANGLES, scratch, &work));
    HSB_TRY(split_region(where, &work));
    if (work.shape.triangle_count == shape->triangle_count) {
        return HSSBEM_OK;
    }
    hssbem_builder finer = *builder;
    finer.mesh = NULL;
    finer.mesh_memory = (arena){0};
    const hssbem_status status = create_mesh(builder, &work, scratch, &finer);
    hssbem_builder *const unused = status == HSSBEM_OK ? builder : &finer;
    hssbem_mesh_destroy(unused->mesh);
    hsb_arena_free(&unused->mesh_memory);
    if (status == HSSBEM_OK) {
        *builder = finer;
    }
    return status;
}

hssbem_status hssbem_builder_refine_region(hssbem_builder *builder, const double centre[3], double radius,
                                           double longest_edge)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    HSB_TRY(hsb_check_load("coordinate of the centre", 3, 1, centre));
    if (!(radius > 0 && isfinite(radius) && longest_edge > 0 && isfinite(longest_edge))) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the radius is %g and the longest edge %g, and both must be positive and finite", radius,
                        longest_edge);
    }
    if (longest_edge < finest_edge * (vec3_length(vec3_load(centre)) + radius)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "an edge of %g would be lost in the rounding of the coordinates",
                        longest_edge);
    }
    arena scratch = {0};
    const hssbem_status status = refine_region(builder, &(region){vec3_load(centre), radius, longest_edge}, &scratch);
    hsb_arena_free(&scratch);
    return status;
}

const hssbem_mesh *hssbem_builder_mesh(const hssbem_builder *builder)
{
    return builder != NULL ? builder->mesh : NULL;
}
