/* Measuring the surface of a body at rest. */
#include "scene/relief.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"

enum { BLURRING_SWEEPS = 6 }; /* They blur over about three edges. */

/* A point is on a crease if a triangle around it faces more than 37 degrees away from its normal. */
static const double crease_cosine = 0.8;

static hssbem_status find_rest_surface(const hssbem_model *model, arena *owner, surface *rest)
{
    const surface *const given = &model->mesh->surface;
    vec3 *const vertices = HSB_ALLOCATE(owner, model->point_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, given->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t point = 0; point < model->point_count; point++) {
        vertices[point] = model->node_positions[model->point_nodes[point]];
    }
    for (size_t t = 0; t < given->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            triangles[t].corners[k] = model->node_points[given->triangles[t].corners[k]];
        }
        if (model->faces_inwards[t]) {
            triangles[t] = triangle_turned(triangles[t]);
        }
    }
    *rest = (surface){model->point_count, given->triangle_count, vertices, triangles};
    return HSSBEM_OK;
}

static void measure(relief *shape)
{
    const surface *const rest = &shape->mesh.rest;
    for (size_t t = 0; t < rest->triangle_count; t++) {
        const vec3 area_normal = surface_area_normal(rest, t);
        shape->area += shape->twins == NULL || shape->twins[t] == HSB_NONE ? vec3_length(area_normal) : 0;
        shape->face_normals[t] = vec3_unit(area_normal);
        for (size_t k = 0; k < 3; k++) {
            const uint32_t point = rest->triangles[t].corners[k];
            shape->areas[point] += vec3_length(area_normal) / 3;
            /* Max's weights give the true normal wherever the neighbours lie on a sphere. */
            const double squares = vec3_squared_distance(rest->vertices[point], surface_corner(rest, t, (k + 1) % 3)) *
                                   vec3_squared_distance(rest->vertices[point], surface_corner(rest, t, (k + 2) % 3));
            shape->normals[point] = vec3_add_scaled(shape->normals[point], 1 / squares, area_normal);
            shape->spacings[point] +=
                vec3_distance(surface_corner(rest, t, (k + 1) % 3), surface_corner(rest, t, (k + 2) % 3));
        }
    }
    for (uint32_t point = 0; point < rest->vertex_count; point++) {
        shape->spacings[point] = sqrt(shape->spacings[point] / 6 * sqrt(2 * shape->areas[point] / sqrt(3)));
        shape->normals[point] = vec3_unit(shape->normals[point]);
        FOR_EACH_ITEM(t, shape->mesh.triangles, point)
        {
            shape->is_creased[point] |= vec3_dot(shape->normals[point], shape->face_normals[*t]) < crease_cosine;
        }
    }
}

static void blur_spacings(const relief *shape)
{
    const size_t count = shape->mesh.rest.vertex_count;
    memcpy(shape->mean_spacings, shape->spacings, count * sizeof(double));
    for (size_t i = 0; i < BLURRING_SWEEPS * count; i++) {
        double sum = shape->mean_spacings[i % count];
        double members = 1;
        FOR_EACH_ITEM(neighbour, shape->mesh.neighbours, i % count)
        {
            sum += shape->mean_spacings[*neighbour];
            members++;
        }
        shape->mean_spacings[i % count] = sum / members;
    }
}

static hssbem_status list_wound_points(relief *shape, arena *owner)
{
    const surface *const rest = &shape->mesh.rest;
    bool *const is_on_wound = HSB_ALLOCATE(owner, rest->vertex_count, bool);
    shape->wound_points = HSB_ALLOCATE(owner, rest->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < 3 * rest->triangle_count; i++) {
        const uint32_t point = rest->triangles[i / 3].corners[i % 3];
        if (shape->twins[i / 3] != HSB_NONE && !is_on_wound[point]) {
            is_on_wound[point] = true;
            shape->wound_points[shape->wound_count++] = point;
        }
    }
    shape->mesh.is_on_wound = is_on_wound;
    return HSSBEM_OK;
}

hssbem_status hsb_relief_create(const hssbem_model *model, arena *owner, relief *made)
{
    surface rest;
    HSB_TRY(find_rest_surface(model, owner, &rest));
    const size_t count = rest.vertex_count;
    *made = (relief){.areas = HSB_ALLOCATE(owner, count, double),
                     .spacings = HSB_ALLOCATE(owner, count, double),
                     .mean_spacings = HSB_ALLOCATE(owner, count, double),
                     .normals = HSB_ALLOCATE(owner, count, vec3),
                     .face_normals = HSB_ALLOCATE(owner, rest.triangle_count, vec3),
                     .is_creased = HSB_ALLOCATE(owner, count, bool),
                     .twins = model->mesh->twins,
                     .visits = HSB_ALLOCATE(owner, count, uint64_t),
                     .walked_points = HSB_ALLOCATE(owner, count, uint32_t),
                     .walked_squares = HSB_ALLOCATE(owner, count, double)};
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_collision_mesh_create(&rest, owner, &made->mesh));
    measure(made);
    blur_spacings(made);
    return made->twins != NULL ? list_wound_points(made, owner) : HSSBEM_OK;
}
