/* Display meshes that are cut with their models. */
#include "base/box.h"

#include "base/random.h"
#include "field/wounds.h"
#include "mesh/adjacency.h"
#include "mesh/drafts.h"
#include "mesh/weld.h"

static const vec3 RADII = {1, 0.7, 0.6};

typedef struct drawing {
    surface rest;
    surface moved;
    vec3 *normals;
    uint32_t *sources;
} drawing;

static drawing draw(hssbem_display *display, const organ *o)
{
    const surface rest = draft_surface(draft_copy(hssbem_display_mesh(display)->surface));
    const size_t count = rest.vertex_count;
    vec3 *const positions = TEST_ARRAY(count, vec3);
    drawing made = {rest, rest, TEST_ARRAY(count, vec3), TEST_ARRAY(rest.triangle_count, uint32_t)};
    float(*const buffer)[6] = test_memory(count, sizeof *buffer);
    ASSERT_OK(hssbem_display_get_vertices(display, o->body, count, buffer[0], 24, buffer[0] + 3, 24));
    ASSERT_OK(hssbem_display_get_sources(display, rest.triangle_count, made.sources));
    for (size_t i = 0; i < 3 * count; i++) {
        ((double *)positions)[i] = (double)buffer[i / 3][i % 3];
        ((double *)made.normals)[i] = (double)buffer[i / 3][3 + i % 3];
    }
    made.moved.vertices = positions;
    return made;
}

static hssbem_display *display_of(const organ *o, draft fine, bool is_inside)
{
    hssbem_mesh *const mesh = draft_mesh(fine);
    hssbem_display *display;
    ASSERT_OK((is_inside ? hssbem_display_create_inside : hssbem_display_create)(o->model, mesh, &display));
    hssbem_mesh_destroy(mesh);
    return display;
}

/* Replaces the display. */
static void take_cut(hssbem_display **display, const organ *cut)
{
    hssbem_display *const former = *display;
    ASSERT_OK(hssbem_display_cut(former, cut->model, display));
    hssbem_display_destroy(former);
}

/* Counts the edges that an odd number of triangles share, once vertices with the same bits are one. */
static size_t count_gaps(const surface *shape)
{
    arena memory = {0};
    surface welded;
    adjacency links;
    ASSERT_OK(hsb_weld(shape, &memory, &welded, NULL));
    ASSERT_OK(hsb_find_adjacency(&welded, &memory, &links));
    size_t count = 0;
    for (uint32_t side = 0; side < 3 * welded.triangle_count; side++) {
        bool is_odd = !triangle_is_collapsed(welded.triangles[side / 3]) && side_stands_for_edge(&links, side);
        for (uint32_t other = links.twins[side]; side_stands_for_edge(&links, side) && other != side;) {
            is_odd = !is_odd;
            other = links.twins[other];
        }
        count += is_odd;
    }
    hsb_arena_free(&memory);
    return count;
}

/* Returns the most by which an edge has grown, beyond a share of its length. */
static double worst_growth(const drawing *drawn, double share)
{
    double worst = 0;
    for (uint32_t side = 0; side < 3 * drawn->rest.triangle_count; side++) {
        const uint32_t a = side_start(&drawn->rest, side);
        const uint32_t b = side_end(&drawn->rest, side);
        worst = fmax(worst, vec3_distance(drawn->moved.vertices[a], drawn->moved.vertices[b]) -
                                (1 + share) * vec3_distance(drawn->rest.vertices[a], drawn->rest.vertices[b]));
    }
    return worst;
}

static double area_of(const drawing *drawn, bool of_wound)
{
    double area = 0;
    for (size_t t = 0; t < drawn->rest.triangle_count; t++) {
        area += (drawn->sources[t] == HSSBEM_NO_TRIANGLE) == of_wound
                    ? vec3_length(surface_area_normal(&drawn->rest, t))
                    : 0;
    }
    return area;
}

static organ make_egg(void)
{
    return make_organ(draft_mesh(draft_ellipsoid((vec3){0, 0, 0}, RADII, 120)),
                      (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
}

static organ cut_through(const organ *o)
{
    return cut_organ(o, (vec3){CUT_X, 0, -2}, (vec3){0, 2, 0}, (vec3){0, 0, 4});
}

typedef enum skin_kind { OUTSIDE, INSIDE, SOUP, AS_COARSE, WITH_HOLES, SKIN_COUNT } skin_kind;

static draft make_skin(skin_kind kind)
{
    const vec3 radii = vec3_scale(kind == INSIDE ? 0.92 : 1, RADII);
    draft skin = draft_ellipsoid((vec3){0, 0, 0}, radii, kind == AS_COARSE ? 120 : 3000);
    for (size_t t = 0; kind == SOUP && t < skin.triangle_count; t += 3) {
        skin.triangles[t] = triangle_turned(skin.triangles[t]);
    }
    for (size_t t = 0; kind == WITH_HOLES && t < skin.triangle_count; t += 5) {
        skin.triangles[t] = skin.triangles[--skin.triangle_count];
    }
    return kind == SOUP ? draft_unweld(skin) : skin;
}

static void check_parents(const hssbem_display *display, const drawing *drawn, size_t given_count)
{
    const size_t count = drawn->rest.vertex_count;
    uint32_t *const parents = TEST_ARRAY(3 * count, uint32_t);
    double *const weights = TEST_ARRAY(3 * count, double);
    ASSERT_OK(hssbem_display_get_parents(display, count, parents, weights));
    double worst = 0;
    for (uint32_t side = 0; side < 3 * drawn->rest.triangle_count; side++) {
        const size_t v = side_start(&drawn->rest, side);
        vec3 blend = {0, 0, 0};
        for (size_t i = 3 * v; i < 3 * v + 3; i++) {
            worst = parents[i] < size_max(v, given_count) ? worst : HUGE_VAL;
            blend = vec3_add_scaled(blend, weights[i], drawn->rest.vertices[parents[i]]);
        }
        if (drawn->sources[side / 3] != HSSBEM_NO_TRIANGLE) {
            worst = fmax(worst, vec3_distance(blend, drawn->rest.vertices[v]));
        }
    }
    ck_assert_double_lt(worst, 1e-9);
}

START_TEST(a_piece_takes_its_skin_and_its_wound_away)
{
    organ whole = make_egg();
    organ cut = cut_through(&whole);
    impose_on_pieces(&cut, piece_taken_away);
    for (size_t i = 0; i < (size_t)2 * SKIN_COUNT; i++) {
        const skin_kind kind = (skin_kind)(i / 2);
        const draft skin = make_skin(kind);
        hssbem_display *display = display_of(i % 2 == 0 ? &whole : &cut, skin, false);
        take_cut(&display, &cut);
        const drawing drawn = draw(display, &cut);
        ck_assert_double_lt(worst_growth(&drawn, 0), 1e-5);
        ck_assert_uint_eq(kind == WITH_HOLES ? 0 : count_gaps(&drawn.moved), 0);
        check_parents(display, &drawn, skin.vertex_count);
        const drawing given = {.rest = draft_surface(skin), .sources = TEST_ARRAY(skin.triangle_count, uint32_t)};
        ck_assert_double_eq_tol(area_of(&drawn, false) / area_of(&given, false), 1, 1e-3);
        double worst = 0;
        for (uint32_t side = 0; side < 3 * drawn.rest.triangle_count; side++) {
            const uint32_t v = side_start(&drawn.rest, side);
            const vec3 rest = drawn.rest.vertices[v];
            const bool is_taken = drawn.moved.vertices[v].x > 3;
            const vec3 own_side = {is_taken ? 1 : -1, 0, 0};
            worst =
                fmax(worst, vec3_distance(drawn.moved.vertices[v], vec3_add(rest, piece_taken_away(rest, own_side))));
            worst = is_taken == (rest.x > CUT_X) || fabs(rest.x - CUT_X) < 0.06 ? worst : HUGE_VAL;
            if (drawn.sources[side / 3] == HSSBEM_NO_TRIANGLE) {
                const vec3 outwards = is_taken ? turned_as_piece((vec3){-1, 0, 0}) : (vec3){1, 0, 0};
                worst = vec3_dot(drawn.normals[v], outwards) > 0.99 ? worst : HUGE_VAL;
            }
        }
        ck_assert_double_lt(worst, 1e-5);
        if (kind <= INSIDE) {
            const double scale = kind == INSIDE ? 0.92 : 1;
            const double ellipse = HSB_PI * RADII.y * RADII.z * (scale * scale - CUT_X * CUT_X);
            ck_assert_double_eq_tol(area_of(&drawn, true) / (2 * ellipse), 1, 0.01);
            ck_assert_double_eq_tol(enclosed_volume(drawn.moved) / enclosed_volume(given.rest), 1, 1e-4);
        }
        hssbem_display_destroy(display);
    }
    destroy_organ(&cut);
    destroy_organ(&whole);
}
END_TEST

static vec3 bend(vec3 position)
{
    return (vec3){-0.2 * position.x * position.z, 0, 0.1 * position.x * position.x};
}

/* It opens a slit that ends at z = 0.1 by 0.2 for each unit of height. */
static vec3 opened(vec3 position, vec3 side)
{
    return (vec3){copysign(0.1, side.x - CUT_X) * fmax(position.z - 0.1, 0), 0, 0};
}

START_TEST(strokes_that_extend_and_cross_a_cut_move_no_vertex)
{
    const vec3 strokes[3][3] = {{{CUT_X, -0.6, 0.1}, {0, 0.6, 0}, {0, 0, 1}},
                                {{CUT_X, 0.5, 0.1}, {0, 0.6, 0}, {0, 0, 1}},
                                {{0.1, 0.11, 0.25}, {0.5, 0.1, 0}, {0, 0, 1}}};
    const draft skin = make_skin((skin_kind)_i);
    organ o = make_egg();
    hssbem_display *display = display_of(&o, skin, false);
    vec3 *const normals = TEST_ARRAY(skin.vertex_count, vec3);
    for (size_t v = 0; v < skin.vertex_count; v++) {
        normals[v] = (vec3){0, 1, 0};
    }
    ASSERT_OK(hssbem_display_set_normals(display, skin.vertex_count, (double *)normals));
    for (size_t i = 0; i < 3; i++) {
        impose(&o, bend);
        const drawing before = draw(display, &o);
        organ cut = cut_organ(&o, strokes[i][0], strokes[i][1], strokes[i][2]);
        take_cut(&display, &cut);
        impose(&cut, bend);
        const drawing after = draw(display, &cut);
        const size_t count = before.rest.vertex_count;
        ck_assert_uint_gt(after.rest.vertex_count, count);
        ck_assert_double_lt(worst_distance(count, after.rest.vertices, before.rest.vertices), 1e-12);
        /* The bend reaches 0.1, and a flat triangle misses it by 0.005. */
        ck_assert_double_lt(worst_distance(count, after.moved.vertices, before.moved.vertices), 0.01);
        ck_assert_double_gt(after.normals[after.rest.triangles[skin.triangle_count].corners[0]].y, 0.95);
        if (i > 0) {
            impose_beside_slit(&cut, opened);
            const drawing open = draw(display, &cut);
            ck_assert_uint_eq(count_gaps(&open.moved), 0);
            ck_assert_double_lt(worst_growth(&open, 0.1), 0.01); /* The mouth is 0.1 wide. */
        }
        destroy_organ(&o);
        o = cut;
    }
    hssbem_display_destroy(display);
    destroy_organ(&o);
}
END_TEST

static vec3 piece_shifted(vec3 position, vec3 side)
{
    (void)position;
    return (vec3){side.x > CUT_X ? 5 : 0, 0, 0};
}

START_TEST(a_vessel_is_divided_and_a_point_set_gains_nothing)
{
    organ whole = make_egg();
    organ slit = cut_organ(&whole, (vec3){CUT_X, 0, 0.1}, (vec3){0, 2, 0}, (vec3){0, 0, 1});
    organ cut = cut_through(&slit);
    draft vessel = draft_ellipsoid((vec3){0, 0, 0.3}, (vec3){0.7, 0.1, 0.35}, 600); /* Its top pokes out. */
    hssbem_display *display = display_of(&whole, vessel, true);
    take_cut(&display, &slit);
    make_linear(&slit);
    impose_beside_slit(&slit, opened);
    const drawing open = draw(display, &slit);
    ck_assert_double_lt(worst_growth(&open, 0.2), 0.01);
    take_cut(&display, &cut);
    impose_on_pieces(&cut, piece_shifted);
    const drawing drawn = draw(display, &cut);
    ck_assert_double_lt(worst_growth(&drawn, 0), 1e-5);
    ck_assert_double_eq(area_of(&drawn, true), 0);
    check_parents(display, &drawn, vessel.vertex_count);
    hssbem_display_destroy(display);

    vessel.triangle_count = 0;
    for (size_t is_inside = 0; is_inside < 2; is_inside++) {
        display = display_of(&slit, vessel, is_inside);
        take_cut(&display, &cut);
        ck_assert_uint_eq(draw(display, &cut).rest.vertex_count, vessel.vertex_count);
        hssbem_display_destroy(display);
    }
    for (size_t v = 0; v < vessel.vertex_count; v++) {
        const vec3 rest = vessel.vertices[v];
        vessel.vertices[v] = vec3_add(rest, piece_shifted(rest, rest));
    }
    ck_assert_double_lt(worst_distance(vessel.vertex_count, drawn.moved.vertices, vessel.vertices), 1e-5);
    destroy_organ(&cut);
    destroy_organ(&slit);
    destroy_organ(&whole);
}
END_TEST

START_TEST(a_cut_models_own_mesh_follows_its_nodes)
{
    organ whole = make_egg();
    organ slit = cut_organ(&whole, (vec3){CUT_X, 0, 0.1}, (vec3){0, 2, 0}, (vec3){0, 0, 1});
    organ cut = cut_through(&slit);
    hssbem_display *display;
    ASSERT_FAILS(hssbem_display_create(cut.model, hssbem_model_mesh(slit.model), &display), HSSBEM_ERROR_ARGUMENT,
                 "cuts of its own");
    ASSERT_OK(hssbem_display_create(slit.model, hssbem_model_mesh(slit.model), &display));
    take_cut(&display, &cut);
    impose_on_pieces(&cut, piece_taken_away);
    const drawing drawn = draw(display, &cut);
    ck_assert_uint_eq(drawn.rest.vertex_count, cut.count);
    check_parents(display, &drawn, slit.count);
    for (size_t v = 0; v < cut.count; v++) {
        cut.displacements[v] = vec3_add(cut.displacements[v], cut.positions[v]);
    }
    ck_assert_double_lt(worst_distance(cut.count, drawn.moved.vertices, cut.displacements), 1e-5);
    ck_assert_double_eq_tol(area_of(&drawn, true) / (2 * HSB_PI * RADII.y * RADII.z), 0.95, 0.05);
    hssbem_display_destroy(display);
    destroy_organ(&cut);
    destroy_organ(&slit);
    destroy_organ(&whole);
}
END_TEST

typedef struct pair {
    const hssbem_display *display;
    const hssbem_model *cut;
} pair;

static hssbem_status try_cut(void *context)
{
    const pair *const of = context;
    hssbem_display *display = NULL;
    const hssbem_status status = hssbem_display_cut(of->display, of->cut, &display);
    hssbem_display_destroy(display);
    return status;
}

START_TEST(mistakes_are_refused_and_failures_leak_nothing)
{
    organ whole = make_organ(box_mesh((vec3){1, 1, 1}, 1, 1, 1), (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
    organ cut = cut_through(&whole);
    const draft fine = _i == 0 ? draft_box((vec3){-0.5, -0.5, -0.5}, (vec3){0.5, 0.5, 0.5}, 3)
                               : draft_box((vec3){0.1, 0, 0}, (vec3){0.15, 0.02, 0.02}, 1);
    hssbem_display *display = display_of(&whole, fine, _i == 1);
    fail_each_allocation_of_long_call(try_cut, &(pair){display, cut.model});
    ASSERT_FAILS(hssbem_display_get_vertices(display, cut.body, fine.vertex_count, NULL, 0, NULL, 0),
                 HSSBEM_ERROR_ARGUMENT, "hssbem_display_cut");
    take_cut(&display, &cut);
    const size_t count = hssbem_display_vertex_count(display);
    const size_t triangle_count = hssbem_mesh_triangle_count(hssbem_display_mesh(display));
    ASSERT_FAILS(try_cut(&(pair){display, whole.model}), HSSBEM_ERROR_ARGUMENT, "each cut in turn");
    ASSERT_FAILS(try_cut(&(pair){NULL, cut.model}), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(try_cut(&(pair){display, NULL}), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_display_cut(display, cut.model, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_display_get_parents(display, count, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_display_get_parents(display, fine.vertex_count, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "count");
    ASSERT_FAILS(hssbem_display_get_sources(display, triangle_count, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_display_get_sources(display, fine.triangle_count, NULL), HSSBEM_ERROR_ARGUMENT, "count");
    ck_assert_ptr_null(hssbem_display_mesh(NULL));
    hssbem_display_destroy(display);
    destroy_organ(&cut);
    destroy_organ(&whole);
}
END_TEST

static plane resection;

static vec3 resected(vec3 position, vec3 side)
{
    (void)position;
    return vec3_scale(vec3_dot(vec3_sub(side, resection.point), resection.normal) > 0 ? 30 : 0, resection.normal);
}

START_TEST(a_scanned_kidney_stays_closed_through_incisions_and_a_resection)
{
    hssbem_mesh *scan;
    hssbem_mesh *coarse;
    ASSERT_OK(hssbem_mesh_read(shared_path("organs/openhelp_kidney.stl"), &scan));
    ASSERT_OK(hssbem_mesh_prepare(scan, 300, &coarse, NULL));
    organ o = make_organ(coarse, (organ_recipe){0.45, NO_ANCHORS, 0, NULL});
    hssbem_display *display;
    ASSERT_OK(hssbem_display_create(o.model, scan, &display));
    const size_t own_gaps = count_gaps(&scan->surface);
    const vec3 centre = box_centre(box_of_points(o.count, o.positions));
    uint64_t seed = 16;
    for (size_t i = 0; i < 4; i++) {
        const vec3 rise = vec3_unit(vec3_sub(o.positions[random_bits(&seed) % 150], centre));
        const vec3 along = vec3_unit(vec3_cross(rise, random_point(&seed)));
        resection = (plane){centre, vec3_cross(rise, along)};
        organ cut = cut_organ(&o, vec3_add_scaled(centre, i < 3 ? 10 : -300, rise), vec3_scale(i < 3 ? 20 : 300, along),
                              vec3_scale(600, rise));
        take_cut(&display, &cut);
        destroy_organ(&o);
        o = cut;
    }
    impose_on_pieces(&o, resected);
    const drawing drawn = draw(display, &o);
    ck_assert_uint_eq(count_gaps(&drawn.moved), own_gaps);
    ck_assert_double_lt(worst_growth(&drawn, 0), 1e-3);
    ck_assert_double_eq_tol(enclosed_volume(drawn.moved) / enclosed_volume(scan->surface), 1, 1e-3);
    hssbem_display_destroy(display);
    hssbem_mesh_destroy(scan);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_piece_takes_its_skin_and_its_wound_away);
    ADD_SWEEP(tests, strokes_that_extend_and_cross_a_cut_move_no_vertex, WITH_HOLES, OUTSIDE, SOUP);
    tcase_add_test(tests, a_vessel_is_divided_and_a_point_set_gains_nothing);
    tcase_add_test(tests, a_cut_models_own_mesh_follows_its_nodes);
    tcase_add_loop_test(tests, mistakes_are_refused_and_failures_leak_nothing, 0, 2);
    if (have_shared_data("the cut display of a scanned kidney")) {
        tcase_add_test(tests, a_scanned_kidney_stays_closed_through_incisions_and_a_resection);
    }
}
