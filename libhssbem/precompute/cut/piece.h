/* One piece of a wounded part, which becomes a part of the cut model. */
#ifndef HSB_PRECOMPUTE_CUT_PIECE_H
#define HSB_PRECOMPUTE_CUT_PIECE_H

#include "precompute/cut/uniform.h"
#include "precompute/response.h"

typedef struct piece {
    const wound *cut;
    uint32_t number; /* This is among the wound's. */
    model_part *part;
    part_job job;
    uint32_t *vertices; /* Each of its points is one of the wound's. */
    /* In its own coordinates, a point of the wound is at  scale x + shift. */
    double scale;
    vec3 shift;

    /* The rest is set with its response. Its ports are laid out as an uncut part's, and are in its own coordinates. */
    const cut_operator *whole;
    port_layout layout;
    uint32_t *ports;
    double *port_scales;
} piece;

static inline vec3 piece_position(const piece *own, vec3 in_wound)
{
    return vec3_add_scaled(own->shift, own->scale, in_wound);
}

/* Sets the first members of a piece whose wound, number and part are set, and the part's counts and coordinates.
 * Errors: MEMORY. */
hssbem_status hsb_lay_out_piece(const model_settings *settings, arena *owner, piece *own);

/* Gathers the first rows of its ports from answers of the whole. */
void hsb_piece_rows(const piece *own, matrix answers, matrix rows);
/* Sets the columns of its operator for a list of its ports, or else for a run. Errors: MEMORY. */
hssbem_status hsb_piece_columns(const piece *own, const uint32_t *ports, size_t first, matrix columns);

/* The supports of a free piece give any answer a rigid motion. This takes that out of its points and cells.
 * Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_drop_free_motions(const piece *own, arena *owner, matrix errors);

/* Finds the response of a piece whose model has been derived. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_piece_response(piece *own, const cut_operator *whole, arena *owner, solid_response *response);

/* The next are the steps of that. This sets the loose compliance and the stiffness of the vertices. */
hssbem_status hsb_piece_compliance(const piece *own, arena *owner, loose_compliance *loose);
/* This mends the columns of the cells, whose ports in the list are the piece's. */
hssbem_status hsb_mend_cells(const piece *own, const cell_list *list, const loose_compliance *loose, arena *owner,
                             matrix columns);
/* This starts the cases with those of the body forces and the cells, as if the piece held nothing. */
hssbem_status hsb_weigh_piece(const piece *own, piece_moments *moments, matrix cell_columns, arena *owner,
                              solid_response *response);
/* This lists the hidden shells that lie in the piece, and the number that each of their vertices and cavities had. */
hssbem_status hsb_piece_shells(const piece *own, arena *owner, hidden_response **hidden, uint32_t *former_vertices,
                               uint32_t *former_cavities);
/* This adds them to a response that has the cases of a solid without any. `others` are the columns of the ports that
 * follow the points. */
hssbem_status hsb_add_piece_shells(const piece *own, matrix others, arena *owner, solid_response *response);

#endif
