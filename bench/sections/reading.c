/* Reading mesh files, beside assimp. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef WITH_ASSIMP
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#endif

#include "harness/organs.h"
#include "harness/report.h"
#include "harness/timing.h"
#include "sections/sections.h"

enum { SCAN_TRIANGLES = 100000, QUICK_TRIANGLES = 500, MOST_FILES = 16 };
#define AREA_TOLERANCE 1e-5 /* assimp keeps floats */

typedef struct reading {
    text path;
    const char *name;
    size_t triangle_count;
    double ours; /* in seconds */
    double theirs;
} reading;

static double area_of(const surface *shape)
{
    double area = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        area += vec3_length(surface_area_normal(shape, t));
    }
    return area;
}

static void read_with_hssbem(void *path)
{
    hssbem_mesh *mesh = NULL;
    MUST(hssbem_mesh_read(path, &mesh));
    hssbem_mesh_destroy(mesh);
}

#ifdef WITH_ASSIMP
/* The least that gives triangles. It does not weld, so assimp does less than we do. */
static const struct aiScene *import(const char *path)
{
    const struct aiScene *const scene = aiImportFile(path, aiProcess_Triangulate);
    if (scene == NULL) {
        die("assimp cannot read %s: %s", path, aiGetErrorString());
    }
    return scene;
}

static void read_with_assimp(void *path)
{
    aiReleaseImport(import(path));
}

static double area_of_part(const struct aiMesh *part)
{
    double area = 0;
    for (unsigned f = 0; f < part->mNumFaces; f++) {
        vec3 corners[3] = {0};
        for (unsigned k = 0; k < 3 && part->mFaces[f].mNumIndices == 3; k++) {
            const struct aiVector3D corner = part->mVertices[part->mFaces[f].mIndices[k]];
            corners[k] = (vec3){(double)corner.x, (double)corner.y, (double)corner.z};
        }
        area += vec3_length(vec3_area_normal(corners[0], corners[1], corners[2]));
    }
    return area;
}

static double time_assimp(reading *file, double our_area, double seconds)
{
    const struct aiScene *const scene = import(file->path.chars);
    double area = 0;
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        area += area_of_part(scene->mMeshes[m]);
    }
    aiReleaseImport(scene);
    check(fabs(area / our_area - 1) < AREA_TOLERANCE, "%s has the area %g, or %g by assimp", file->name, our_area,
          area);
    return time_repeatedly(read_with_assimp, file->path.chars, seconds).median;
}
#endif

static void measure(const settings *run, reading *file)
{
    const double seconds = run->quick ? 0 : 0.5;
    hssbem_mesh *mesh = NULL;
    MUST(hssbem_mesh_read(file->path.chars, &mesh));
    const double area = area_of(&mesh->surface);
    check(area > 0, "%s has no area", file->name);
    file->triangle_count = hssbem_mesh_triangle_count(mesh);
    hssbem_mesh_destroy(mesh);
    file->ours = time_repeatedly(read_with_hssbem, file->path.chars, seconds).median;
    file->theirs = (double)NAN;
#ifdef WITH_ASSIMP
    if (!run->alone) {
        file->theirs = time_assimp(file, area, seconds);
    }
#endif
}

/* The library writes STL and PLY in binary only. These have the digits that exporters of floats give them. */
static void write_as_text(const surface *shape, const char *path)
{
    FILE *const stream = fopen(path, "w");
    if (stream == NULL) {
        die("cannot write %s", path);
    }
    if (strcmp(strrchr(path, '.'), ".stl") == 0) {
        fputs("solid crescent\n", stream);
        for (size_t t = 0; t < shape->triangle_count; t++) {
            const vec3 normal = vec3_unit(surface_area_normal(shape, t));
            fprintf(stream, "facet normal %e %e %e\nouter loop\n", normal.x, normal.y, normal.z);
            for (size_t k = 0; k < 3; k++) {
                const vec3 corner = surface_corner(shape, t, k);
                fprintf(stream, "vertex %e %e %e\n", corner.x, corner.y, corner.z);
            }
            fputs("endloop\nendfacet\n", stream);
        }
        fputs("endsolid crescent\n", stream);
    } else {
        fprintf(stream,
                "ply\nformat ascii 1.0\nelement vertex %zu\nproperty float x\nproperty float y\nproperty float z\n"
                "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
                shape->vertex_count, shape->triangle_count);
        for (size_t v = 0; v < shape->vertex_count; v++) {
            fprintf(stream, "%f %f %f\n", shape->vertices[v].x, shape->vertices[v].y, shape->vertices[v].z);
        }
        for (size_t t = 0; t < shape->triangle_count; t++) {
            const uint32_t *const corners = shape->triangles[t].corners;
            fprintf(stream, "3 %u %u %u\n", corners[0], corners[1], corners[2]);
        }
    }
    check(fclose(stream) == 0, "cannot write %s", path);
}

static size_t gather_files(const settings *run, reading *files)
{
    static const char *const generated[] = {"crescent.obj", "crescent.off",       "crescent.stl",
                                            "crescent.ply", "crescent-ascii.stl", "crescent-ascii.ply"};
    static const char *const exported[] = {"sofa_liver_smooth.obj", "sofa_aneurysm.off", "spl_aorta.stl",
                                           "sksurgery_tumour.ply"};
    hssbem_mesh *mesh = NULL;
    MUST(hssbem_mesh_create_crescent((const double[]){100, 30, 20}, 0.01, run->quick ? QUICK_TRIANGLES : SCAN_TRIANGLES,
                                     &mesh));
    size_t count = 0;
    for (; count < sizeof generated / sizeof *generated; count++) {
        files[count] = (reading){.path = format_text("%s/%s", run->cache, generated[count]), .name = generated[count]};
        if (strstr(generated[count], "ascii") != NULL) {
            write_as_text(&mesh->surface, files[count].path.chars);
        } else {
            MUST(hssbem_mesh_write(mesh, files[count].path.chars));
        }
    }
    hssbem_mesh_destroy(mesh);
    for (size_t i = 0; i < sizeof exported / sizeof *exported; i++) {
        files[count].name = exported[i];
        count += find_shared_file(run, format_text("organs/%s", exported[i]).chars, &files[count].path);
    }
    return count;
}

void bench_reading(const settings *run)
{
    arena memory = {0};
    reading *const files = ALLOCATE(&memory, MOST_FILES, reading);
    const size_t count = gather_files(run, files);
    double least_ratio = (double)NAN;
    for (size_t i = 0; i < count; i++) {
        measure(run, &files[i]);
        least_ratio = fmin(least_ratio, files[i].theirs / files[i].ours);
    }

    report out = report_open(run, "reading", "Reading mesh files");
    report_paragraph(&out,
                     "The median time to read a cached file and free the result. assimp only triangulates; hssbem "
                     "also welds STL and rounds every number correctly. Their areas are checked to agree.");
    report_table(&out, "file | triangles | hssbem, ms | assimp, ms | times faster");
    for (size_t i = 0; i < count; i++) {
        report_row(&out, "%s | %zu | %s | %s | %s", files[i].name, files[i].triangle_count,
                   figure(1e3 * files[i].ours).chars, figure(1e3 * files[i].theirs).chars,
                   figure(files[i].theirs / files[i].ours).chars);
    }
    report_targets(&out);
    report_target(&out, "speed over assimp's, on the worst file", AT_LEAST, 1, least_ratio, " times");
    report_close(&out);
    hsb_arena_free(&memory);
}
