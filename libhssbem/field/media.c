/* Gathering the boundary of each medium, and its state. */
#include "field/media.h"

#include "base/status.h"
#include "body/solution.h"
#include "mesh/queries.h"
#include "mesh/weld.h"
#include "model/materials.h"

hssbem_status hsb_check_same_model(const hssbem_model *model, const hssbem_body *body, const char *handle)
{
    HSB_TRY(hsb_require_galerkin(hssbem_body_model(body), handle));
    if (hssbem_body_model(body) != model) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "%s serves only bodies of its own model, and this one is of another model", handle);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_cut_from(const hssbem_mesh *former, const hssbem_model *cut, const char *handle)
{
    if (cut->mesh != former && cut->lineage.former_mesh != former) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the model was not cut from that of the %s: take each cut in turn, or create a new %s", handle,
                        handle);
    }
    return HSSBEM_OK;
}

/* On the part's points. `room` holds as many triangles as the mesh. */
static surface outer_surface(const hssbem_model *model, const model_part *part, triangle *room)
{
    surface outer = {part->point_count, 0, part->points, room};
    for (size_t t = 0; t < model->mesh->surface.triangle_count; t++) {
        triangle *const points = &room[outer.triangle_count];
        const triangle nodes = outward_triangle(model, t);
        bool is_of_part = true;
        for (size_t k = 0; k < 3; k++) {
            points->corners[k] = model->node_points[nodes.corners[k]] - (uint32_t)part->first_point;
            is_of_part = is_of_part && points->corners[k] < part->point_count;
        }
        outer.triangle_count += is_of_part && !triangle_is_collapsed(*points);
    }
    return outer;
}

/* Moves the boundary from the part's frame into one of the medium's own, and onto these vertices. */
static void find_frame(const model_part *part, vec3 *vertices, medium *made)
{
    const surface *const shape = &made->boundary;
    const box bounds = box_of_points(shape->vertex_count, shape->vertices);
    const vec3 apex = box_centre(bounds);
    const double size = vec3_length(box_size(bounds)) / 2;
    double volume = 0;
    vec3 moment = {0, 0, 0};
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 rise = vec3_sub(surface_centroid(shape, t), apex);
        const double cone = vec3_dot(rise, surface_area_normal(shape, t)) / 3;
        volume += cone;
        moment = vec3_add_scaled(moment, 0.75 * cone, rise);
    }
    /* Only a damaged model can have its centroid outside, and single precision would then lose the whole shape. */
    const vec3 centre = vec3_min(vec3_max(vec3_add_scaled(apex, 1 / volume, moment), bounds.low), bounds.high);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        vertices[v] = vec3_scale(1 / size, vec3_sub(shape->vertices[v], centre));
    }
    made->boundary.vertices = vertices;
    made->centre = vec3_add_scaled(part->centre, part->size, centre);
    made->size = part->size * size;
    made->volume = volume / (size * size * size);
}

/* Of the material inside a shell, or of the main material for HSB_NONE. */
static hssbem_status add_medium(const surface *outer, uint32_t p, uint32_t shell, arena *scratch, arena *owner,
                                media *all)
{
    const model_part *const part = &all->model->parts[p];
    surface on_all_vertices;
    surface compact;
    const uint32_t *numbers;
    HSB_TRY(hsb_material_boundary(outer, part->hidden, shell, scratch, &on_all_vertices));
    HSB_TRY(hsb_drop_unused_vertices(&on_all_vertices, owner, &compact, &numbers));
    const size_t count = compact.vertex_count;
    vec3 *const vertices = HSB_ALLOCATE(owner, count, vec3);
    uint32_t *const sources = HSB_ALLOCATE(owner, count, uint32_t);
    double *const areas = HSB_ALLOCATE(owner, count, double);
    vec3 *const normals = HSB_ALLOCATE(owner, count, vec3);
    medium *const made = &all->at[all->count++];
    *made = (medium){.part = p,
                     .material = {1, all->model->settings.poisson, 1},
                     .boundary = compact,
                     .sources = sources,
                     .areas = areas,
                     .normals = normals,
                     .gathered = HSB_ALLOCATE(owner, part->hidden != NULL ? 2 * count : 0, vec3)};
    HSB_TRY(hsb_arena_status(owner));
    if (shell != HSB_NONE) {
        made->material = part->hidden->shells[shell].inside;
        made->inverted_count = part->hidden->shells[shell].vertex_count;
    }
    for (uint32_t source = 0; source < on_all_vertices.vertex_count; source++) {
        if (numbers[source] != HSB_NONE) {
            sources[numbers[source]] = source;
        }
    }
    find_frame(part, vertices, made);
    for (size_t t = 0; t < compact.triangle_count; t++) {
        const vec3 third = vec3_scale(1.0 / 3, surface_area_normal(&made->boundary, t));
        for (size_t k = 0; k < 3; k++) {
            const uint32_t v = compact.triangles[t].corners[k];
            areas[v] += vec3_length(third);
            normals[v] = vec3_add(normals[v], third);
        }
    }
    return hsb_surface_tree_build(&made->boundary, owner, &made->tree);
}

hssbem_status hsb_media_create(const hssbem_model *model, arena *scratch, arena *owner, media *made)
{
    size_t most_media = model->part_count;
    size_t most_room = 0;
    size_t most_hidden = 0;
    for (size_t p = 0; p < model->part_count; p++) {
        const hidden_surfaces *const hidden = model->parts[p].hidden;
        if (hidden != NULL) {
            most_media += hidden->shell_count;
            most_room = size_max(most_room, hidden_workspace_size(hidden));
            most_hidden = size_max(most_hidden, hidden->shape.vertex_count);
        }
    }
    *made = (media){.model = model,
                    .at = HSB_ALLOCATE(owner, most_media, medium),
                    .hidden_workspace = HSB_ALLOCATE(owner, most_room, float),
                    .hidden_state = HSB_ALLOCATE(owner, 3 * most_hidden, vec3)};
    triangle *const room = HSB_ALLOCATE(scratch, model->mesh->surface.triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_slits_create(model, owner, &made->slits));
    for (uint32_t p = 0; p < model->part_count; p++) {
        const hidden_surfaces *const hidden = model->parts[p].hidden;
        const surface outer = outer_surface(model, &model->parts[p], room);
        HSB_TRY(add_medium(&outer, p, HSB_NONE, scratch, owner, made));
        for (uint32_t s = 0; hidden != NULL && s < hidden->shell_count; s++) {
            if (!shell_is_cavity(&hidden->shells[s])) {
                HSB_TRY(add_medium(&outer, p, s, scratch, owner, made));
            }
        }
    }
    return HSSBEM_OK;
}

static void gather_state(const model_part *part, const linear_state *outer, const vec3 *hidden_state, medium *in)
{
    const size_t count = in->boundary.vertex_count;
    const vec3 *const hidden_forces = hidden_state + part->hidden->shape.vertex_count;
    for (size_t v = 0; v < count; v++) {
        const size_t source = in->sources[v];
        const bool is_hidden = source >= part->point_count;
        const vec3 force = is_hidden ? hidden_forces[source - part->point_count] : outer->forces[source];
        in->gathered[v] = is_hidden ? hidden_state[source - part->point_count] : outer->displacements[source];
        in->gathered[count + v] = vec3_scale(v < in->inverted_count ? -1 : 1, force);
    }
    in->state.displacements = in->gathered;
    in->state.forces = in->gathered + count;
}

static linear_state read_part(media *all, hssbem_body *body, size_t p, bool is_for_stresses)
{
    const model_part *const part = &all->model->parts[p];
    const linear_state outer = is_for_stresses ? hsb_body_stressed_state(body, p) : hsb_body_linear_state(body, p);
    if (part->hidden == NULL) {
        return outer;
    }
    vec3 *const forces = all->hidden_state + part->hidden->shape.vertex_count;
    part_loads loads = {
        outer.forces, outer.displacements, outer.rigid_motion, outer.shear_modulus, outer.weight, outer.pressures,
        NULL};
    hsb_hidden_state(part, &loads, all->hidden_workspace, all->hidden_state, forces);
    if (outer.cell_stresses != NULL) { /* They put the surfaces in place, but are no true forces. */
        loads.cell_stresses = outer.cell_stresses;
        hsb_hidden_state(part, &loads, all->hidden_workspace, all->hidden_state,
                         forces + part->hidden->shape.vertex_count);
    }
    return outer;
}

void hsb_media_read(media *all, hssbem_body *body, bool is_for_stresses)
{
    linear_state outer;
    const model_part *last_read = NULL;
    for (medium *in = all->at; in < all->at + all->count; in++) {
        const model_part *const part = &all->model->parts[in->part];
        if (!in->is_watched) {
            continue;
        }
        if (last_read == NULL || part != last_read) {
            outer = read_part(all, body, in->part, is_for_stresses);
            last_read = part;
        }
        in->state = (medium_state){outer.displacements, outer.forces, in->material.shear_modulus * outer.shear_modulus,
                                   vec3_scale(in->material.density, outer.weight), outer.place};
        if (part->hidden != NULL) {
            gather_state(part, &outer, all->hidden_state, in);
        }
    }
}
