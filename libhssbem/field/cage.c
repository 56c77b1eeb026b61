/* Choosing the posts of a cage, and tying the vertices to them. */
#include "field/cage.h"

#include "base/status.h"
#include "field/binding.h"
#include "field/location.h"
#include "mesh/weld.h"

enum { STAR_POINTS = 4, POST_POINTS = 1 + STAR_POINTS, NEIGHBOURS = 4 };

/* The corners of a tetrahedron. The sum of their squares is 4 I. */
static const vec3 star[STAR_POINTS] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};

/* The field changes over the distance to the boundary, but not within one of its triangles. */
static const double gap_in_depths = 0.5;
static const double min_gap_in_spacings = 0.7;
/* Of the part's size. The gradients then miss a bend of the whole part by well under 1%. */
static const double max_gap = 0.08;

typedef struct cage_post {
    vec3 position;
    double star_size;
    uint32_t part;
    vec3 clear; /* as hsb_clear_position gives it */
} cage_post;

typedef struct cager {
    const media *all;
    const surface *fine;
    const vec3 *sites;
    location *locations;
    vec3 *clears;
    bool *is_covered; /* by a post */
    cage_post *posts;
    size_t count;
    vec3 *probed;
} cager;

static uint32_t part_of(const cager *work, size_t vertex)
{
    return work->all->at[work->locations[vertex].medium].part;
}

static hssbem_status locate_vertices(cager *work)
{
    size_t far_count = 0;
    for (size_t v = 0; v < work->fine->vertex_count; v++) {
        HSB_TRY(hsb_locate(work->all, work->sites[v], &work->locations[v]));
        work->clears[v] =
            has_slits(&work->all->slits) ? hsb_clear_position(work->all, &work->locations[v]) : work->sites[v];
        far_count += location_is_far_outside(&work->locations[v]);
    }
    if (2 * far_count > work->fine->vertex_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "most of the mesh lies outside the model: give both the same units and "
                                               "place, with hssbem_mesh_scale or hssbem_mesh_transform");
    }
    return HSSBEM_OK;
}

static box box_of_vertex(const void *context, uint32_t vertex)
{
    const vec3 *const vertices = context;
    return (box){vertices[vertex], vertices[vertex]};
}

static box box_of_post(const void *context, uint32_t post)
{
    const cage_post *const posts = context;
    return (box){posts[post].position, posts[post].position};
}

static double cover(void *context, uint32_t vertex, double reach)
{
    const cager *const work = context;
    const cage_post *const post = &work->posts[work->count];
    work->is_covered[vertex] |= part_of(work, vertex) == post->part &&
                                vec3_squared_distance(work->sites[vertex], post->position) <= reach &&
                                !slit_parts(&work->all->slits, work->clears[vertex], post->clear);
    return reach;
}

/* The star lies in the post's own medium, unless that is thinner than a fraction of a triangle. */
static void add_post(cager *work, const box_tree *vertices, size_t vertex)
{
    const location *const at = &work->locations[vertex];
    const medium *const in = &work->all->at[at->medium];
    const double gap = fmin(in->size * fmax(gap_in_depths * at->nearest.distance, min_gap_in_spacings * at->spacing),
                            max_gap * work->all->model->parts[in->part].size);
    const deep_point deep = hsb_sink(in, at);
    const double star_size = fmin(gap, in->size * fmax(deep.depth, at->spacing / 100)) / 2;
    vec3 *const probed = work->probed + POST_POINTS * work->count;
    probed[0] = work->sites[vertex];
    for (size_t k = 0; k < STAR_POINTS; k++) {
        probed[1 + k] = vec3_add_scaled(medium_mesh_position(in, deep.position), star_size, star[k]);
    }
    work->posts[work->count] = (cage_post){probed[0], star_size, in->part, work->clears[vertex]};
    hsb_box_tree_search_near(vertices, probed[0], gap * gap, cover, work);
    work->count++;
}

/* The nearest posts of a part, in rising order of their squared distances. */
typedef struct neighbourhood {
    const cage_post *posts;
    const slit_set *slits;
    vec3 position;
    vec3 clear;
    uint32_t part;
    uint32_t nearest[NEIGHBOURS];
    double squares[NEIGHBOURS];
} neighbourhood;

static double try_post(void *context, uint32_t post, double reach)
{
    neighbourhood *const found = context;
    const double square = vec3_squared_distance(found->posts[post].position, found->position);
    if (found->posts[post].part != found->part || square >= reach ||
        slit_parts(found->slits, found->clear, found->posts[post].clear)) {
        return reach;
    }
    size_t k = NEIGHBOURS - 1;
    for (; k > 0 && square < found->squares[k - 1]; k--) {
        found->nearest[k] = found->nearest[k - 1];
        found->squares[k] = found->squares[k - 1];
    }
    found->nearest[k] = post;
    found->squares[k] = square;
    return found->squares[NEIGHBOURS - 1];
}

/* Shepard's weights, which fall to 0 at the distance of the fourth post, so that none jumps where posts change over. */
static skin_tie tie_vertex(const cager *work, const box_tree *posts, size_t vertex)
{
    const double min_weight = 1e-12; /* for a vertex that is equally far from all four */
    neighbourhood found = {work->posts,
                           &work->all->slits,
                           work->sites[vertex],
                           work->clears[vertex],
                           part_of(work, vertex),
                           {0},
                           {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL}};
    hsb_box_tree_search_near(posts, found.position, HUGE_VAL, try_post, &found);
    skin_tie tie = {0};
    double total = 0;
    for (size_t k = 0; k < 3; k++) {
        const double nearness = found.squares[0] == 0 ? k == 0
                                                      : sqrt(found.squares[0] / found.squares[k]) -
                                                            sqrt(found.squares[0] / found.squares[NEIGHBOURS - 1]);
        tie.transforms[k] = found.nearest[k];
        total += tie.weights[k] = nearness * nearness + (k == 0 ? min_weight : 0);
    }
    for (size_t k = 0; k < 3; k++) {
        tie.weights[k] /= total;
        tie.foot = vec3_add_scaled(tie.foot, tie.weights[k], work->posts[tie.transforms[k]].position);
    }
    return tie;
}

static hssbem_status tie_vertices(const cager *work, vec3 origin, arena *scratch, skin_block *blocks)
{
    box_tree posts;
    surface welded;
    const uint32_t *first_copies;
    vec3 *const normals = HSB_ALLOCATE(scratch, work->fine->vertex_count, vec3);
    HSB_TRY(hsb_box_tree_build(work->count, box_of_post, work->posts, scratch, &posts));
    HSB_TRY(hsb_weld(work->fine, scratch, &welded, &first_copies));
    hsb_find_vertex_normals(&welded, NULL, normals);
    for (size_t v = 0; v < welded.vertex_count; v++) {
        const skin_tie tie = tie_vertex(work, &posts, v);
        const location *const at = &work->locations[v];
        const vec3 own = normals[first_copies[v]];
        const vec3 of_boundary = surface_area_normal(&work->all->at[at->medium].boundary, at->nearest.triangle);
        hsb_bind_vertex(blocks, v, welded.vertices[v], &tie, origin);
        hsb_bind_normal(blocks, v, vec3_dot(own, own) > 0 ? own : of_boundary);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_cage_create(const media *all, const surface *fine, const vec3 *sites, arena *scratch, arena *owner,
                              cage *made, skin_block *blocks)
{
    cager work = {.all = all,
                  .fine = fine,
                  .sites = sites,
                  .clears = HSB_ALLOCATE(scratch, fine->vertex_count, vec3),
                  .locations = HSB_ALLOCATE(scratch, fine->vertex_count, location),
                  .is_covered = HSB_ALLOCATE(scratch, fine->vertex_count, bool),
                  .posts = HSB_ALLOCATE(owner, fine->vertex_count, cage_post),
                  .probed = HSB_ALLOCATE(scratch, POST_POINTS * fine->vertex_count, vec3)};
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(locate_vertices(&work));
    box_tree vertices;
    HSB_TRY(hsb_box_tree_build(fine->vertex_count, box_of_vertex, sites, scratch, &vertices));
    for (size_t v = 0; v < fine->vertex_count; v++) {
        if (!work.is_covered[v]) {
            add_post(&work, &vertices, v);
        }
    }
    *made = (cage){.count = work.count, .origin = all->at[0].centre};
    HSB_TRY(tie_vertices(&work, made->origin, scratch, blocks));
    made->posts = hsb_arena_resize(owner, work.posts, work.count, sizeof(cage_post));
    made->displacements = HSB_ALLOCATE(owner, POST_POINTS * work.count, vec3);
    HSB_TRY(hsb_arena_status(owner));
    return hssbem_probe_create_for_displacements(all->model, POST_POINTS * work.count, (double *)work.probed,
                                                 &made->probe);
}

hssbem_status hsb_cage_fit(const cage *around, hssbem_body *body, float *transforms)
{
    HSB_TRY(hssbem_probe_get_displacements(around->probe, body, POST_POINTS * around->count,
                                           (double *)around->displacements));
    for (size_t p = 0; p < around->count; p++) {
        const cage_post *const post = &around->posts[p];
        const vec3 *const displacements = around->displacements + POST_POINTS * p;
        const vec3 moved = vec3_add(post->position, displacements[0]);
        const double slope = 1 / (STAR_POINTS * post->star_size);
        for (size_t i = 0; i < 3; i++) {
            vec3 row = {i == 0, i == 1, i == 2};
            for (size_t k = 0; k < STAR_POINTS; k++) {
                row = vec3_add_scaled(row, slope * vec3_component(displacements[1 + k], i), star[k]);
            }
            float *const entries = transforms + TRANSFORM_FLOATS * p + 4 * i;
            for (size_t k = 0; k < 3; k++) {
                entries[k] = (float)vec3_component(row, k);
            }
            entries[3] =
                (float)(vec3_component(moved, i) - vec3_dot(row, vec3_sub(post->position, around->origin)) / 2);
        }
    }
    return HSSBEM_OK;
}
