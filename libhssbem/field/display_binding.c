/* Binding a display: its vertices get feet, its mesh is cut, and then each vertex is tied at its foot. A display that
 * is cut from another takes over that one's feet, which are most of the work. */
#include "field/display_binding.h"

#include "base/groups.h"
#include "base/status.h"
#include "field/binding.h"
#include "field/display_split.h"
#include "field/location.h"
#include "mesh/shares.h"
#include "mesh/weld.h"

/* Of the mesh's diagonal. It is far above rounding, and as fine as the floats that are drawn. */
static const double SAME_PLACE = 1e-7;

typedef struct display_job {
    const hssbem_model *model;
    const hssbem_display *former;
    hssbem_display *made;
    arena *scratch;
    const surface *given;
    size_t known_count;  /* These vertices are the former display's, or else the given ones. */
    added_vertex *added; /* Those of them that were added are here. */
    skin_block *known;   /* This has their normals, and any former ties. */
    coarse_surface coarse;
} display_job;

static void *copy_of(arena *owner, const void *items, size_t count, size_t size)
{
    void *const copy = hsb_arena_allocate(owner, count, size);
    return copy != NULL && count > 0 ? memcpy(copy, items, count * size) : copy;
}

static size_t block_count(size_t vertex_count)
{
    return size_divide_up(vertex_count, SKIN_BLOCK);
}

static hssbem_status keep_draft(const display_draft *draft, hssbem_display *made)
{
    const size_t given_count = draft->given->vertex_count;
    vec3 *const vertices = HSB_ALLOCATE(draft->memory, given_count + draft->added_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(draft->memory, draft->triangle_count, triangle);
    uint32_t *const sources = HSB_ALLOCATE(&made->memory, draft->triangle_count, uint32_t);
    made->added = copy_of(&made->memory, draft->added, draft->added_count, sizeof(added_vertex));
    made->sources = sources;
    HSB_TRY(hsb_arena_status(draft->memory));
    HSB_TRY(hsb_arena_status(&made->memory));
    memcpy(vertices, draft->given->vertices, given_count * sizeof(vec3));
    for (size_t i = 0; i < draft->added_count; i++) {
        vertices[given_count + i] = draft->added[i].position;
    }
    for (size_t t = 0; t < draft->triangle_count; t++) {
        triangles[t] = draft->triangles[t].corners;
        sources[t] = draft->triangles[t].source;
    }
    const surface shape = {given_count + draft->added_count, draft->triangle_count, vertices, triangles};
    return hsb_mesh_from_shares(made->given, &(hssbem_mesh){.surface = shape}, sources, draft->memory, &made->mesh);
}

/* `slits` is NULL for a mesh on the surface. */
static hssbem_status cut_mesh(const display_job *job, const slit_set *slits)
{
    hssbem_display *const made = job->made;
    if (job->model->mesh->twins == NULL || job->given->triangle_count == 0) {
        made->mesh = hssbem_mesh_share(made->given);
        return HSSBEM_OK;
    }
    const double diagonal = vec3_length(box_size(box_of_points(job->given->vertex_count, job->given->vertices)));
    display_draft draft = {.given = job->given,
                           .first_copies = made->first_copies,
                           .feet = made->feet,
                           .tolerance = SAME_PLACE * diagonal,
                           .memory = job->scratch};
    HSB_TRY(hsb_draft_start(&draft, made->node_count, job->known_count - job->given->vertex_count, job->added));
    HSB_TRY(slits != NULL ? hsb_split_inner_mesh(slits, &draft) : hsb_split_skin(&job->coarse, &draft));
    HSB_TRY(slits != NULL ? HSSBEM_OK : hsb_add_wound(&job->coarse, &draft));
    return keep_draft(&draft, made);
}

/* Sets the normals of the vertices that are new to this display. */
static void add_normals(const display_job *job)
{
    const hssbem_display *const made = job->made;
    for (size_t v = job->known_count; v < made->mesh->surface.vertex_count; v++) {
        const added_vertex *const vertex = &made->added[v - job->given->vertex_count];
        vec3 blend = {0, 0, 0};
        for (size_t k = 0; k < 3 && vertex->origin.parents[k] != HSB_NONE; k++) {
            const vec3 normal = hsb_bound_normal(made->blocks, vertex->origin.parents[k]);
            blend = vec3_add_scaled(blend, vertex->origin.weights[k], normal);
        }
        hsb_bind_normal(made->blocks, v, vec3_dot(vertex->normal, vertex->normal) > 0 ? vertex->normal : blend);
    }
}

static hssbem_status bind_inside(const display_job *job)
{
    hssbem_display *const made = job->made;
    const size_t given_count = job->given->vertex_count;
    media all;
    HSB_TRY(hsb_media_create(job->model, job->scratch, job->scratch, &all));
    for (size_t v = 0; has_slits(&all.slits) && v < given_count; v++) {
        location found;
        HSB_TRY(hsb_locate(&all, job->given->vertices[v], &found));
        made->feet[v] = (display_foot){HSB_NONE, hsb_clear_position(&all, &found)};
    }
    HSB_TRY(cut_mesh(job, &all.slits));
    const surface *const fine = &made->mesh->surface;
    vec3 *const sites = copy_of(job->scratch, fine->vertices, fine->vertex_count, sizeof(vec3));
    made->blocks = HSB_ALLOCATE(&made->memory, block_count(fine->vertex_count), skin_block);
    HSB_TRY(hsb_arena_status(job->scratch));
    HSB_TRY(hsb_arena_status(&made->memory));
    for (size_t v = given_count; v < fine->vertex_count; v++) {
        sites[v] = made->added[v - given_count].foot.position;
    }
    HSB_TRY(hsb_cage_create(&all, fine, sites, job->scratch, &made->memory, &made->inner, made->blocks));
    for (size_t v = 0; job->former != NULL && v < job->known_count; v++) {
        hsb_bind_normal(made->blocks, v, hsb_bound_normal(job->known, v));
    }
    add_normals(job);
    made->transforms = HSB_ALLOCATE(&made->memory, made->inner.count * TRANSFORM_FLOATS, float);
    return hsb_arena_status(&made->memory);
}

/* Each foot stays where it is, in a share of its triangle. */
static hssbem_status move_feet(const display_job *job)
{
    const cut_lineage *const lineage = &job->model->lineage.of_mesh;
    const surface *const shape = &job->coarse.shape;
    groups shares;
    HSB_TRY(hsb_group(shape->triangle_count, lineage->former_triangles, lineage->former_triangle_count, job->scratch,
                      &shares));
    const size_t given_count = job->given->vertex_count;
    for (size_t v = 0; v < job->known_count; v++) {
        display_foot *const foot = v < given_count ? &job->made->feet[v] : &job->added[v - given_count].foot;
        const uint32_t *const first = &shares.first[foot->triangle];
        surface_point best = {.triangle = foot->triangle};
        double reach = HUGE_VAL;
        for (uint32_t i = first[0]; first[1] - first[0] > 1 && i < first[1]; i++) {
            reach = hsb_try_closest(shape, shares.members[i], foot->position, reach, &best);
        }
        foot->triangle = best.triangle;
    }
    return HSSBEM_OK;
}

static hssbem_status tie_to_feet(const display_job *job)
{
    hssbem_display *const made = job->made;
    const surface *const fine = &made->mesh->surface;
    /* Ties count from the origin, which a new node's rounding can move. */
    const bool has_moved = job->former == NULL || vec3_distance(job->former->fits.origin, made->fits.origin) > 0;
    made->blocks = HSB_ALLOCATE(&made->memory, block_count(fine->vertex_count), skin_block);
    HSB_TRY(hsb_arena_status(&made->memory));
    memcpy(made->blocks, job->known, block_count(job->known_count) * sizeof(skin_block));
    for (size_t v = 0; v < fine->vertex_count; v++) {
        const bool is_given = v < job->given->vertex_count;
        const display_foot foot = is_given ? made->feet[v] : made->added[v - job->given->vertex_count].foot;
        if (!is_given || has_moved || !hsb_is_bound_to(&job->coarse, foot.triangle, v, made->blocks)) {
            hsb_bind_to_foot(&job->coarse, foot, fine->vertices[v], v, made->blocks);
        }
    }
    add_normals(job);
    return HSSBEM_OK;
}

/* A cut model's own mesh is bound node for node. */
static hssbem_status follow_nodes(const display_job *job)
{
    hssbem_display *const made = job->made;
    const hssbem_mesh *const own = job->model->mesh;
    const size_t given_count = job->given->vertex_count;
    const uint32_t *first_copies;
    surface welded;
    made->mesh = hssbem_mesh_share(own);
    made->added = HSB_ALLOCATE(&made->memory, made->node_count - given_count, added_vertex);
    uint32_t *const sources = HSB_ALLOCATE(&made->memory, own->surface.triangle_count, uint32_t);
    vec3 *const normals = HSB_ALLOCATE(job->scratch, made->node_count, vec3);
    uint32_t *const triangles = HSB_ALLOCATE(job->scratch, made->node_count, uint32_t);
    HSB_TRY(hsb_arena_status(&made->memory));
    HSB_TRY(hsb_weld_mesh(own, job->scratch, &welded, &first_copies));
    hsb_find_vertex_normals(&welded, NULL, normals);
    made->sources = sources;
    for (uint32_t t = 0; t < welded.triangle_count; t++) {
        sources[t] = is_cut_face(&job->coarse, t) ? HSB_NONE : own->roots[t];
        for (size_t k = 0; k < 3; k++) {
            triangles[welded.triangles[t].corners[k]] = t;
        }
    }
    for (size_t v = 0; v < made->node_count; v++) {
        const display_foot foot = {triangles[first_copies[v]], welded.vertices[v]};
        if (v < given_count) {
            made->feet[v] = foot;
        } else {
            made->added[v - given_count] = (added_vertex){
                .foot = foot,
                .origin = v < job->known_count ? job->added[v - given_count].origin
                                               : job->model->lineage.of_mesh.origins[v - job->known_count],
                .normal = normals[first_copies[v]]};
        }
        if (job->former == NULL) {
            hsb_bind_normal(job->known, v, normals[first_copies[v]]);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status bind_to_surface(display_job *job, const surface *welded)
{
    hssbem_display *const made = job->made;
    made->displacements = HSB_ALLOCATE(&made->memory, made->node_count + 1, vec3);
    made->transforms = HSB_ALLOCATE(&made->memory, made->coarse->surface.vertex_count * TRANSFORM_FLOATS, float);
    HSB_TRY(hsb_arena_status(&made->memory));
    HSB_TRY(hsb_coarse_surface_create(job->model, job->scratch, &job->coarse));
    const node_layout layout = made->method == HSSBEM_METHOD_COLLOCATION ? NODES_AT_CENTRES : NODES_AT_VERTICES;
    HSB_TRY(hsb_transform_fits_create(&job->coarse, layout, &made->memory, &made->fits));
    if (made->given->twins != NULL) {
        HSB_TRY(follow_nodes(job));
        return tie_to_feet(job);
    }
    if (job->former == NULL) {
        HSB_TRY(hsb_find_feet(&job->coarse, welded, made->first_copies, job->scratch, made->feet, job->known));
    } else if (job->former->coarse != made->coarse) {
        HSB_TRY(move_feet(job));
    }
    HSB_TRY(cut_mesh(job, NULL));
    return tie_to_feet(job);
}

hssbem_status hsb_bind_display(const hssbem_model *model, const hssbem_display *former, arena *scratch,
                               hssbem_display *made)
{
    const surface *const given = &made->given->surface;
    const size_t count = given->vertex_count;
    display_job job = {.model = model, .former = former, .made = made, .scratch = scratch, .given = given};
    surface welded = {0};
    const uint32_t *first_copies = NULL;
    if (former != NULL) {
        first_copies = former->first_copies;
        job.known_count = former->mesh->surface.vertex_count;
        job.known = former->blocks;
        job.added = copy_of(scratch, former->added, job.known_count - count, sizeof(added_vertex));
        made->feet = copy_of(&made->memory, former->feet, count, sizeof(display_foot));
    } else {
        if (made->given->twins != NULL && (made->given != model->mesh || made->is_inside)) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the mesh has cuts of its own: give it as it was before any");
        }
        HSB_TRY(hsb_weld(given, scratch, &welded, &first_copies));
        job.known_count = count;
        job.known = HSB_ALLOCATE(scratch, block_count(count), skin_block);
        made->feet = HSB_ALLOCATE(&made->memory, count, display_foot);
    }
    made->first_copies = copy_of(&made->memory, first_copies, count, sizeof(uint32_t));
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_arena_status(&made->memory));
    return made->is_inside ? bind_inside(&job) : bind_to_surface(&job, &welded);
}
