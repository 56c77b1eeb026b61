/* The reader and the writer of each format. They run in the C locale. */
#ifndef HSB_MESH_IO_FORMATS_H
#define HSB_MESH_IO_FORMATS_H

#include <stdio.h>

#include "mesh/io/draft.h"

typedef struct texel_list {
    size_t count;
    const texel *at;
    const uint32_t *of_corners;
    bool is_by_vertex; /* The texture has no seams, and vertex i has texel i. */
} texel_list;

/* Lists the texels of a mesh that has a texture. Errors: MEMORY. */
hssbem_status hsb_list_texels(const hssbem_mesh *mesh, arena *owner, texel_list *listed);

/* What a file is to hold. */
typedef struct mesh_output {
    const surface *shape;
    const char *title; /* It names the space as 3D Slicer does, if that is known. */
    hssbem_space space;
    const texel *texture; /* It has one for each corner, or is NULL. */
    texel_list texels;    /* They are the same without repeats. */
    size_t array_count;
    const char *const *names;
    const size_t *widths;
    const double *const *values;
} mesh_output;

void hsb_read_obj(draft *mesh);
void hsb_read_off(draft *mesh);
void hsb_read_stl(draft *mesh);
void hsb_read_ply(draft *mesh);
void hsb_read_vtk(draft *mesh);
void hsb_read_vtk_xml(draft *mesh);
void hsb_read_gmsh(draft *mesh);

/* Each is a file_writer, whose context is a mesh_output. */
hssbem_status hsb_write_obj(FILE *stream, const void *output);
hssbem_status hsb_write_off(FILE *stream, const void *output);
hssbem_status hsb_write_stl(FILE *stream, const void *output);
hssbem_status hsb_write_ply(FILE *stream, const void *output);
hssbem_status hsb_write_vtk(FILE *stream, const void *output);

/* Seventeen digits tell any two doubles apart. */
#define POINT_FORMAT "%.17g %.17g %.17g\n"

static inline void put_bits(FILE *stream, uint64_t bits, size_t size, encoding order)
{
    for (size_t k = 0; k < size; k++) {
        putc_unlocked((unsigned char)(bits >> 8 * (order == AS_BIG_ENDIAN ? size - 1 - k : k)), stream);
    }
}

static inline void put_doubles(FILE *stream, size_t count, const double *values, encoding order)
{
    for (size_t i = 0; i < count; i++) {
        put_bits(stream, (double_bits){values[i]}.bits, sizeof(double), order);
    }
}

/* Writes each triangle as the count 3, in so many bytes, and its corners in 32 bits. */
static inline void put_triangles(FILE *stream, const surface *shape, size_t count_size, encoding order)
{
    for (size_t t = 0; t < shape->triangle_count; t++) {
        put_bits(stream, 3, count_size, order);
        for (size_t k = 0; k < 3; k++) {
            put_bits(stream, shape->triangles[t].corners[k], sizeof(uint32_t), order);
        }
    }
}

#endif
