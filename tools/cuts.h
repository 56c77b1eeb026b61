/* Cutting a model by the sheets of --cut, and finding the faces that cuts have left. */
#ifndef TOOLS_CUTS_H
#define TOOLS_CUTS_H

#include <hssbem.h>

#include "command.h"

/* Replaces a model by what each sheet in turn makes of it, and saves that if --write-model asks. Returns whether the
 * command asks for more. */
bool apply_cuts(const arguments *given, hssbem_model **model);

/* Returns a flag for each triangle of a display's mesh, which is set in the wound. The caller frees the array. */
bool *wound_faces(const hssbem_display *display);

typedef struct cut_measures {
    size_t face_count; /* on both sides */
    double area;       /* of one side */
} cut_measures;

cut_measures measure_cuts(const hssbem_model *model);

/* Returns a place for each vertex of a display that tells which side of a cut it is on. A vertex that the cut has added
 * is moved towards the middle of its largest triangle by a share of the way and, in the wound, as far into the
 * material. The caller frees the array. */
double *sided_positions(const hssbem_display *display, size_t given_count, double share);

/* Sets the displacements of a display's vertices, from the first that is asked for. */
void read_display(hssbem_display *display, hssbem_body *body, size_t first, double *displacements);

#endif
