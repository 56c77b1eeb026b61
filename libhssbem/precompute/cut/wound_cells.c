/* Slicing each piece by the part's plan, and telling which cells have changed. */
#include "precompute/cut/wound_cells.h"

#include "base/status.h"
#include "mesh/queries.h"
#include "model/galerkin.h"
#include "precompute/cell_cases.h"

/* A frame's cost grows as the square of the count of cells, so cuts may raise that by only an eighth. A piece that
 * comes off has at least so many, if its mesh resolves them. */
enum { SPARE_CELL_DIVISOR = 8, MIN_CELLS = 8 };
/* A cell is as it was if its volume and its centre agree to this share. The kerf changes them by less. */
static const double sameness = 4e-3;

static hssbem_status slice_piece(const wound *cut, uint32_t piece, arena *owner, piece_cells *made)
{
    const cell_set *const former = &cut->part->galerkin->cells;
    triangle *const triangles = HSB_ALLOCATE(owner, cut->kerfed.triangle_count, triangle);
    made->triangles = HSB_ALLOCATE(owner, cut->kerfed.triangle_count, uint32_t);
    made->numbers = HSB_ALLOCATE(owner, MAX_SLICED, uint32_t);
    uint8_t *const marks = HSB_ALLOCATE(owner, cut->kerfed.triangle_count, uint8_t);
    HSB_TRY(hsb_arena_status(owner));
    surface own = {.vertex_count = cut->kerfed.vertex_count, .vertices = cut->kerfed.vertices, .triangles = triangles};
    for (uint32_t t = 0; t < cut->kerfed.triangle_count; t++) {
        if (wound_triangle_piece(cut, t) == piece) {
            made->triangles[own.triangle_count] = t;
            marks[own.triangle_count] = cut->marks[t];
            triangles[own.triangle_count++] = cut->kerfed.triangles[t];
        }
    }
    /* Slits make a solid seem thin, which must not give it more cells. */
    const size_t usual = size_min(hsb_main_cell_count(&own), MAIN_CELLS);
    size_t most = size_max(usual + usual / SPARE_CELL_DIVISOR, former->main_count);
    most = size_min(most, size_max(MAX_CELLS - (former->count - former->main_count), 1));
    return hsb_repartition(&own, marks, former->plan, size_min(size_min(usual, MIN_CELLS), most), most, owner,
                           &made->pieces);
}

/* A slit that lies along a cell's boundary changes its load, though not its shape. Only one of its faces then bounds
 * it. */
static uint32_t find_former(const wound *cut, const piece_cells *own, uint32_t cell)
{
    const cell_set *const former = &cut->part->galerkin->cells;
    const piece_moments *const piece = &own->pieces.pieces[cell];
    const sliced_solid *const solid = &own->pieces.solid;
    vec3 net = {0, 0, 0};
    for (const facet *face = solid->facets; face < solid->facets + solid->facet_count; face++) {
        if (face->pieces[BEHIND] == cell && face->triangle != HSB_NONE &&
            (cut->marks[own->triangles[face->triangle]] & FACE_IS_NEW) != 0) {
            net = vec3_add_scaled(net, facet_area(face), face->normal);
        }
    }
    for (uint32_t c = 0; c < former->main_count && vec3_length(net) < sameness * piece->area; c++) {
        if (fabs(former->cells[c].volume - piece->volume) < sameness * piece->volume &&
            vec3_distance(former->cells[c].centre, piece->centre) < sameness * cbrt(piece->volume)) {
            return c;
        }
    }
    return HSB_NONE;
}

static void number_cells(const wound *cut, wound_cells *found)
{
    for (size_t pass = 0; pass < 2; pass++) {
        found->fresh_count = found->count;
        for (const piece_cells *own = found->of_pieces; own < found->of_pieces + cut->piece_count; own++) {
            for (uint32_t c = 0; c < own->pieces.piece_count; c++) {
                const wound_cell cell = {own->pieces.pieces[c].volume, find_former(cut, own, c)};
                if ((cell.former != HSB_NONE) == pass) {
                    own->numbers[c] = (uint32_t)found->count;
                    found->cells[found->count++] = cell;
                }
            }
        }
    }
}

/* The gradient's entry 3 j + i gains  n_j u_i  over the surface. */
static void add_nodal_loads(const wound *cut, const facet *face, size_t t, size_t cell, const wound_cells *found)
{
    const mat3 axes = mat3_identity();
    for (size_t k = 2; k < face->corner_count; k++) {
        const vec3 normal = vec3_scale(1 / found->cells[cell].volume, facet_fan_normal(face, k));
        const vec3 corners = vec3_add(face->corners[0], vec3_add(face->corners[k - 1], face->corners[k]));
        double weights[3];
        hsb_closest_on_triangle(vec3_scale(1.0 / 3, corners), surface_corner(&cut->kerfed, t, 0),
                                surface_corner(&cut->kerfed, t, 1), surface_corner(&cut->kerfed, t, 2), weights);
        for (size_t entry = 0; entry < CELL_ROWS; entry++) {
            const vec3 force = vec3_add_scaled(vec3_scale(vec3_component(normal, entry / 3), axes.columns[entry % 3]),
                                               entry % 4 == 0 ? -1.0 / 3 : 0, normal);
            for (size_t corner = 0; corner < 3; corner++) {
                matrix_add_vector(found->nodal_loads, cut->kerfed.triangles[t].corners[corner],
                                  CELL_ROWS * cell + entry, weights[corner], force);
            }
        }
    }
}

/* With every triangle given to one more piece, the rule has all of the surface among its faces. */
static hssbem_status add_faces(const piece_cells *own, size_t triangle_count, arena *owner, wound_cells *found)
{
    partition within = own->pieces;
    const uint32_t outside = (uint32_t)within.piece_count++;
    within.pieces[outside] = (piece_moments){.volume = 1, .area = 1};
    within.triangle_pieces = HSB_ALLOCATE(owner, triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < triangle_count; t++) {
        within.triangle_pieces[t] = outside;
    }
    face_rule rule;
    HSB_TRY(hsb_face_rule(&within, owner, &rule));
    found->faces = hsb_arena_resize(owner, found->faces, found->face_count + rule.face_count, sizeof(wound_face));
    HSB_TRY(hsb_arena_status(owner));
    for (size_t f = 0, first = 0; f < rule.face_count; f++) {
        const piece_face *const face = &rule.faces[f];
        wound_face made = {{own->numbers[face->pieces[BEHIND]],
                            face->pieces[IN_FRONT] != outside ? own->numbers[face->pieces[IN_FRONT]] : HSB_NONE},
                           face->group_count,
                           rule.groups + face->first_group,
                           0,
                           rule.panels + first};
        for (; first < rule.panel_count && rule.panels[first].face == f; first++) {
            made.panel_count++;
        }
        found->faces[found->face_count++] = made;
    }
    return HSSBEM_OK;
}

hssbem_status hsb_find_wound_cells(const wound *cut, arena *owner, wound_cells *found)
{
    const size_t triangle_count = cut->boundary.triangle_count;
    *found = (wound_cells){.cells = HSB_ALLOCATE(owner, cut->piece_count * MAX_SLICED, wound_cell),
                           .of_pieces = HSB_ALLOCATE(owner, cut->piece_count, piece_cells)};
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t p = 0; p < cut->piece_count; p++) {
        HSB_TRY(slice_piece(cut, p, owner, &found->of_pieces[p]));
    }
    number_cells(cut, found);
    found->nodal_loads = matrix_allocate(owner, 3 * cut->boundary.vertex_count, CELL_ROWS * found->count);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t p = 0; p < cut->piece_count; p++) {
        const piece_cells *const own = &found->of_pieces[p];
        const sliced_solid *const solid = &own->pieces.solid;
        for (const facet *face = solid->facets; face < solid->facets + solid->facet_count; face++) {
            if (face->triangle != HSB_NONE) {
                add_nodal_loads(cut, face, own->triangles[face->triangle], own->numbers[face->pieces[BEHIND]], found);
            }
        }
        HSB_TRY(add_faces(own, triangle_count, owner, found));
    }
    return HSSBEM_OK;
}
