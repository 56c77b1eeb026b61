/* Reads glTF, FBX and COLLADA, through assimp. */
#include "scene.h"

#include "tools/console.h"
#include "tools/output.h"

static bool names_gltf(const char *path)
{
    return has_extension(path, ".gltf") || has_extension(path, ".glb");
}

bool names_a_scene(const char *path)
{
    return names_gltf(path) || has_extension(path, ".fbx") || has_extension(path, ".dae");
}

#ifdef HAVE_ASSIMP
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdlib.h>
#include <string.h>

#include "tools/vector.h"

enum { MAX_ELEMENTS = 100000000 }; /* Instances multiply, so a small file can hold more than fits in memory. */

/* While the arrays are NULL, the meshes are only counted. */
typedef struct gathering {
    const struct aiScene *scene;
    size_t vertex_count, corner_count;
    bool is_textured;
    double *positions;
    uint32_t *corners;
    double *uv;
} gathering;

static void add_mesh(gathering *all, const struct aiMesh *part, const struct aiMatrix4x4 *m)
{
    const vector rows[] = {{(double)m->a1, (double)m->a2, (double)m->a3},
                           {(double)m->b1, (double)m->b2, (double)m->b3},
                           {(double)m->c1, (double)m->c2, (double)m->c3}};
    for (size_t v = 0; v < part->mNumVertices && all->positions != NULL; v++) {
        const vector own = {(double)part->mVertices[v].x, (double)part->mVertices[v].y, (double)part->mVertices[v].z};
        vector_put(all->positions, all->vertex_count + v,
                   (vector){dot(rows[0], own) + (double)m->a4, dot(rows[1], own) + (double)m->b4,
                            dot(rows[2], own) + (double)m->c4});
    }
    const bool mirrors = dot(rows[0], cross(rows[1], rows[2])) < 0;
    const struct aiVector3D *const texels = part->mTextureCoords[0];
    all->is_textured |= texels != NULL;
    for (size_t f = 0; f < part->mNumFaces; f++) {
        for (size_t k = 0; k < 3 && part->mFaces[f].mNumIndices == 3; k++, all->corner_count++) {
            const unsigned v = part->mFaces[f].mIndices[mirrors ? 2 - k : k];
            if (all->corners != NULL) {
                all->corners[all->corner_count] = (uint32_t)all->vertex_count + v;
                all->uv[2 * all->corner_count] = texels != NULL ? (double)texels[v].x : 0;
                all->uv[2 * all->corner_count + 1] = texels != NULL ? (double)texels[v].y : 0;
            }
        }
    }
    all->vertex_count += part->mNumVertices;
    if (all->vertex_count > MAX_ELEMENTS || all->corner_count / 3 > MAX_ELEMENTS) {
        fail(EXIT_TOO_LARGE, "the scene is past the limit of %d vertices or triangles", MAX_ELEMENTS);
    }
}

static void add_node(gathering *all, const struct aiNode *node, const struct aiMatrix4x4 *to_world)
{
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        add_mesh(all, all->scene->mMeshes[node->mMeshes[i]], to_world);
    }
    for (size_t i = 0; i < node->mNumChildren; i++) {
        struct aiMatrix4x4 product = *to_world;
        aiMultiplyMatrix4(&product, &node->mChildren[i]->mTransformation);
        add_node(all, node->mChildren[i], &product);
    }
}

typedef struct numbered_point {
    uint64_t bits[3];
    uint32_t number;
} numbered_point;

static int compare_points(const void *first, const void *second)
{
    const numbered_point *const a = first;
    const numbered_point *const b = second;
    const int order = memcmp(a->bits, b->bits, sizeof a->bits);
    return order != 0 ? order : (a->number > b->number) - (a->number < b->number);
}

/* These formats repeat a vertex for each normal and each side of a texture's seam. The first copies keep their order.
 */
static void weld(gathering *all)
{
    numbered_point *const points = ALLOCATE(all->vertex_count, numbered_point);
    uint32_t *const numbers = ALLOCATE(all->vertex_count, uint32_t);
    for (size_t v = 0; v < all->vertex_count; v++) {
        const vector unsigned_zeros = plus(vector_at(all->positions, v), 1, (vector){0, 0, 0});
        memcpy(points[v].bits, &unsigned_zeros, sizeof points[v].bits);
        points[v].number = (uint32_t)v;
    }
    qsort(points, all->vertex_count, sizeof *points, compare_points);
    for (size_t i = 0, first = 0; i < all->vertex_count; i++) {
        first = memcmp(points[i].bits, points[first].bits, sizeof points[i].bits) == 0 ? first : i;
        numbers[points[i].number] = points[first].number;
    }
    uint32_t count = 0;
    for (size_t v = 0; v < all->vertex_count; v++) {
        numbers[v] = numbers[v] == v ? count++ : numbers[numbers[v]];
        vector_put(all->positions, numbers[v], vector_at(all->positions, v));
    }
    for (size_t k = 0; k < all->corner_count; k++) {
        all->corners[k] = numbers[all->corners[k]];
    }
    all->vertex_count = count;
    free(numbers);
    free(points);
}

static const struct aiScene *import_scene(const char *path)
{
    struct aiPropertyStore *const settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *const scene =
        aiImportFileExWithProperties(path, aiProcess_Triangulate | aiProcess_ValidateDataStructure, NULL, settings);
    aiReleasePropertyStore(settings);
    if (scene == NULL) {
        fail(EXIT_FILE, "cannot read %s: %s", path, aiGetErrorString());
    }
    return scene;
}

hssbem_mesh *read_scene(const char *path)
{
    const struct aiScene *const scene = import_scene(path);
    /* The root of FBX and COLLADA holds only assimp's change of unit and axes, which other files would not share. */
    struct aiMatrix4x4 root = scene->mRootNode->mTransformation;
    if (!names_gltf(path)) {
        aiIdentityMatrix4(&root);
    }
    gathering sizes = {.scene = scene};
    add_node(&sizes, scene->mRootNode, &root);
    if (sizes.vertex_count == 0) {
        fail(EXIT_FILE, "%s holds no mesh", path);
    }
    gathering all = {.scene = scene,
                     .positions = ALLOCATE(3 * sizes.vertex_count, double),
                     .corners = ALLOCATE(sizes.corner_count, uint32_t),
                     .uv = ALLOCATE(2 * sizes.corner_count, double)};
    add_node(&all, scene->mRootNode, &root);
    aiReleaseImport(scene);
    weld(&all);
    hssbem_mesh *plain = NULL;
    hssbem_mesh *textured = NULL;
    if (hssbem_mesh_create(all.vertex_count, all.positions, all.corner_count / 3, all.corners, &plain) != HSSBEM_OK ||
        (all.is_textured && all.corner_count > 0 &&
         hssbem_mesh_with_texture_coordinates(plain, all.corner_count / 3, all.uv, &textured) != HSSBEM_OK)) {
        fail(EXIT_FILE, "cannot read %s: %s", path, hssbem_error_message());
    }
    free(all.positions);
    free(all.corners);
    free(all.uv);
    if (textured == NULL) {
        return plain;
    }
    hssbem_mesh_destroy(plain);
    return textured;
}
#else
hssbem_mesh *read_scene(const char *path)
{
    fail(EXIT_FILE, "cannot read %s: hssbem was built without assimp; install libassimp-dev and build it again", path);
}
#endif
