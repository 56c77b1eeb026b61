/* Pictures of an operation. A build without the command has no PNG library, and writes none. */
#ifndef EXAMPLES_SURGERY_PHOTOGRAPH_H
#define EXAMPLES_SURGERY_PHOTOGRAPH_H

#include "instruments.h"

#define LIVER_COLOUR                                                                                                   \
    {                                                                                                                  \
        0.66, 0.33, 0.28                                                                                               \
    }
#define GALLBLADDER_COLOUR                                                                                             \
    {                                                                                                                  \
        0.45, 0.66, 0.38                                                                                               \
    }

typedef struct shown_organ {
    hssbem_body *body;
    const hssbem_mesh *mesh; /* It has no cuts. */
    vector tint;
} shown_organ;

typedef struct shown_instrument {
    const hssbem_tool *tool;
    const instrument_shape *shape;
} shown_instrument;

/* What is not needed is left NULL. */
typedef struct subject {
    vector centre;
    vector view; /* This unit vector points to the eye, and y is up. */
    double width;
    shown_organ organs[2];
    const hssbem_mesh *tumour; /* It lies in the first organ, and is dotted on top of it. */
    shown_instrument instruments[3];
} subject;

/* Writes FOLDER/NAME.png, unless the folder is NULL. */
hssbem_status photograph(const subject *shown, const char *folder, const char *name);

#endif
