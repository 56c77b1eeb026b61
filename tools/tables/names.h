/* What the name of a column says about it. */
#ifndef TOOLS_TABLES_NAMES_H
#define TOOLS_TABLES_NAMES_H

#include <hssbem.h>

#include "units.h"

enum { MAX_NAME = 96 }; /* The rest of a longer name is ignored. */

/* Of the words in one name, that whose meaning comes last here decides. */
typedef enum meaning {
    MEANS_NOTHING, /* The name is empty, or is only an axis. */
    MEANS_UNKNOWN,
    MEANS_PLACE,
    MEANS_TARGET,
    MEANS_INDEX,
    MEANS_ID,
    MEANS_LABEL,
    MEANS_FACE,
    MEANS_VERTEX,
    MEANS_DEFINED,
    MEANS_UNIT,
    MEANS_SPACE,
    MEANS_DISPLACEMENT,
    MEANS_FORCE,
    MEANS_STIFFNESS,
    MEANS_OTHER /* It is a quantity that no table holds, such as a normal or the index of a voxel. */
} meaning;

typedef struct column {
    char text[MAX_NAME];
    meaning alone;       /* This is the meaning of the whole name, */
    meaning in_vector;   /* and this is that of the name without its axis. */
    char axis;           /* This is one of xyz, rlapsi or 0123, or 0 for none. */
    char stem[MAX_NAME]; /* The three columns of a vector have these words in common. */
    stated_unit unit;
    bool has_unknown_unit;
    hssbem_space space;
} column;

column parse_name(const char *text);

/* Tells whether a list with a space on each side of each word has this one, in any case. */
bool is_among(const char *word, size_t length, const char *list);
/* Returns the space that a word names, which may be unknown. */
hssbem_space find_space(const char *word, size_t length);

#endif
