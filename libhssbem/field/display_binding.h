/* The display handle, from inside, and how it is bound to a model. */
#ifndef HSB_FIELD_DISPLAY_BINDING_H
#define HSB_FIELD_DISPLAY_BINDING_H

#include "field/cage.h"
#include "field/display_draft.h"
#include "field/local_transforms.h"
#include "hssbem/display.h"

struct hssbem_display {
    hssbem_mesh *coarse; /* This and the method tell which bodies fit. */
    hssbem_method method;
    size_t node_count;
    bool is_inside;
    hssbem_mesh *given;
    cpu_target target;
    arena memory;

    hssbem_mesh *mesh;      /* This is the given one, with the model's cuts. */
    uint32_t *first_copies; /* Each given vertex has one of these, and a foot. */
    display_foot *feet;
    added_vertex *added;     /* Each other vertex has one. */
    const uint32_t *sources; /* Each triangle has one. It is NULL if the model has no cuts. */

    transform_fits fits;
    cage inner; /* It replaces the fits if the mesh lies inside. */
    skin_block *blocks;
    vec3 *displacements; /* This and the next are the workspace of a call. */
    float *transforms;
};

/* Sets the members after the arena. `former` is NULL, or the display for the model that this one was cut from.
 * Errors: ARGUMENT, MEMORY. */
hssbem_status hsb_bind_display(const hssbem_model *model, const hssbem_display *former, arena *scratch,
                               hssbem_display *made);

#endif
