/* A label map is a grid of voxels, each with the number of the structure that it lies in, or 0. */
#ifndef TOOLS_FORMATS_LABEL_MAP_H
#define TOOLS_FORMATS_LABEL_MAP_H

#include <hssbem.h>
#include <stdbool.h>
#include <stdio.h>

#define MILLIMETRE 1e-3 /* in metres: the unit of a label's surface */

/* The roles come in the order in which they win a voxel that lies in several layers. */
typedef enum label_role {
    LABEL_IGNORED,
    LABEL_JOINED, /* It counts as chosen where it is connected to what is chosen. */
    LABEL_CHOSEN
} label_role;

typedef struct label {
    size_t layer;
    long long number;
    char *name; /* NULL if the file gives none */
    size_t voxel_count;
    size_t low[3], high[3]; /* the least and the greatest indices of its voxels */
    label_role role;
} label;

/* Structures that overlap lie in different layers of the same grid. */
typedef struct label_map {
    const char *path;
    size_t counts[3];
    size_t layer_count;
    size_t strides[3], layer_stride; /* in values */
    double affine[12];               /* takes a voxel's indices to its centre, in LPS millimetres */
    void *values;
    double (*look_up)(const void *values, size_t index);
    double slope, intercept; /* These turn a value into a label's number. */
    size_t label_count;
    label *labels;
} label_map;

bool names_a_label_map(const char *path);
label_map read_label_map(const char *path);
void free_label_map(label_map *map);

/* Returns the number of the label at a voxel. */
long long number_at(const label_map *map, size_t layer, const size_t at[3]);
double voxel_millilitres(const label_map *map);

/* Counts the labels that have voxels. */
size_t count_present_labels(const label_map *map);
void list_labels(const label_map *map, FILE *stream);

/* Gives a role to the labels that a text names: a name, NUMBER, LAYER:NUMBER, or several of these between commas. A
 * text of NULL names a map's only label. */
void choose_labels(label_map *map, const char *text, label_role role);

/* Returns the surface of the chosen labels in LPS millimetres, and tells what it filled or closed. The caller destroys
 * it. */
hssbem_mesh *surface_of_labels(const label_map *map, bool keeps_holes);

/* The readers of the formats fill in the grid, the values, and the labels that have names. */
void read_nifti(label_map *map);
void read_nrrd(label_map *map);
/* Returns the label, which is added if it is new. The pointer lasts until the next is added. */
label *label_for(label_map *map, size_t layer, long long number);
/* Refuses a grid past the limit, before its values are read. */
void limit_values(const label_map *map, double count);

#endif
