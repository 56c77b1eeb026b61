/* The schedule of the remeshing. */
#include "mesh/prepare/remesh.h"

#include "base/status.h"

/* Thickness is measured anew in the first rounds, as bumps that are too small to keep vanish. */
enum { MEASURING_ROUNDS = 4, FEWEST_ROUNDS = 7, MAX_ROUNDS = 16, FITTING_SWEEPS = 3, FINISHING_SWEEPS = 2 };
/* A count within this fraction of the goal ends the rounds. */
static const double CLOSE_COUNT = 0.02;
/* Sweeps of collapses go on while each leaves less than this share of the triangles. */
static const double BRISK = 0.8;
/* In degrees: what is worth an edit that spares the shape, and what is worth any, with a margin over the promise. */
static const double GOOD_ANGLE = 28;
static const double NEEDED_ANGLE = 20;

static hssbem_status coarsen(editable *mesh)
{
    for (;;) {
        const double before = (double)mesh->live_count;
        hsb_collapse_short_edges(mesh);
        if ((double)mesh->live_count >= BRISK * before) {
            return HSSBEM_OK;
        }
        HSB_TRY(hsb_editable_compact(mesh));
    }
}

static void scale_sizes(editable *mesh, double factor)
{
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->states[v].size *= factor;
    }
}

static hssbem_status run_round(editable *mesh, size_t *cut_handles)
{
    HSB_TRY(hsb_split_long_edges(mesh));
    HSB_TRY(hsb_editable_compact(mesh));
    HSB_TRY(coarsen(mesh));
    HSB_TRY(hsb_cut_handles(mesh, cut_handles));
    hsb_flip_edges(mesh);
    hsb_relax_vertices(mesh);
    hsb_flip_edges(mesh);
    return HSSBEM_OK;
}

/* Brings the edges within the range in which thickness is measured well and cheaply. */
static hssbem_status rough_out(editable *mesh)
{
    scale_sizes(mesh, FINEST_SIZE);
    HSB_TRY(coarsen(mesh));
    scale_sizes(mesh, 2 / FINEST_SIZE);
    HSB_TRY(hsb_split_long_edges(mesh));
    return HSSBEM_OK;
}

static hssbem_status even_out(editable *mesh, double wanted, size_t *cut_handles)
{
    double boost = 1; /* how many more triangles the sizes ask for than are wanted */
    for (size_t round = 0; round < MAX_ROUNDS; round++) {
        const double shortfall = wanted / (double)mesh->live_count;
        if (round >= FEWEST_ROUNDS && fabs(shortfall - 1) < CLOSE_COUNT) {
            break;
        }
        /* The count answers late and then all at once, so it is steered gently, and not where it does not answer. */
        const double steered = round < 2 ? 1 : fmin(fmax(boost * fmin(fmax(shortfall, 0.8), 1.25), 0.4), 2);
        if (round < MEASURING_ROUNDS) {
            HSB_TRY(hsb_editable_compact(mesh));
            HSB_TRY(hsb_choose_sizes(mesh, steered * wanted));
        } else {
            scale_sizes(mesh, sqrt(boost / steered));
        }
        boost = steered;
        HSB_TRY(run_round(mesh, cut_handles));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_remesh(editable *mesh, const remesh_goal *goal, size_t *cut_handles)
{
    HSB_TRY(rough_out(mesh));
    HSB_TRY(even_out(mesh, (double)goal->triangle_count, cut_handles));
    HSB_TRY(hsb_polish(mesh, GOOD_ANGLE, false));
    for (size_t sweep = 0; sweep < FITTING_SWEEPS; sweep++) {
        HSB_TRY(hsb_fit_to_scan(mesh));
    }
    HSB_TRY(hsb_polish(mesh, NEEDED_ANGLE, true));
    /* Each undoes a little of the other where the body is very thin. */
    for (size_t sweep = 0; sweep < FINISHING_SWEEPS; sweep++) {
        hsb_restore_volume(mesh, goal->volume);
        HSB_TRY(hsb_part_walls(mesh));
    }
    return HSSBEM_OK;
}
