/* Sections, the header and the checksum. */
#include "model/archive.h"

#include <string.h>
#include <xxhash.h>

#include "base/status.h"
#include "mesh/twins.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "saved models are little-endian, and are used in place");

enum { FORMAT_VERSION = 2, ALIGNMENT = 64 };

/* The high bit and the line ending show when a transfer has treated the file as text. */
static const char magic[MAGIC_SIZE] = {'\x89', 'H', 'S', 'S', 'B', 'M', '\r', '\n'};

typedef struct file_header {
    char magic[MAGIC_SIZE];
    uint64_t checksum; /* of all that follows it */
    uint64_t version;
    uint64_t size;
} file_header;

typedef struct section_header {
    char tag[8];
    uint64_t size;
} section_header;

static uint64_t checksum_of(const char *bytes, size_t size)
{
    return XXH3_64bits(bytes + offsetof(file_header, version), size - offsetof(file_header, version));
}

archive hsb_archive_for_saving(char *bytes)
{
    return (archive){.version = FORMAT_VERSION, .bytes = bytes, .offset = sizeof(file_header)};
}

void hsb_archive_seal(const archive *saved)
{
    file_header header = {.version = FORMAT_VERSION, .size = saved->offset};
    memcpy(header.magic, magic, sizeof magic);
    memcpy(saved->bytes, &header, sizeof header);
    header.checksum = checksum_of(saved->bytes, saved->offset);
    memcpy(saved->bytes, &header, sizeof header);
}

bool hsb_starts_like_archive(const char *bytes, size_t size)
{
    return size > 0 && memcmp(bytes, magic, size_min(size, sizeof magic)) == 0;
}

hssbem_status hsb_archive_for_loading(char *bytes, size_t size, arena *owner, archive *opened)
{
    if (!hsb_starts_like_archive(bytes, size)) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT,
                        size == 0 ? "it is empty, so it is not a saved model" : "it is not a saved model");
    }
    file_header header = {.size = sizeof header};
    if (size >= sizeof header) {
        memcpy(&header, bytes, sizeof header);
    }
    if (header.size != size) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the saved model is %s: it has %zu bytes where %llu were expected",
                        size < header.size ? "truncated" : "altered", size, (unsigned long long)header.size);
    }
    if (header.checksum != checksum_of(bytes, size) || header.version == 0) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the saved model is altered or damaged: its checksum does not match");
    }
    if (header.version > FORMAT_VERSION) {
        return HSB_FAIL(HSSBEM_ERROR_TOO_NEW,
                        "the model was saved in format %llu by a newer release, and this one reads up to format %d: "
                        "upgrade, or build the model again",
                        (unsigned long long)header.version, FORMAT_VERSION);
    }
    *opened = (archive){.loading = true,
                        .version = header.version,
                        .bytes = bytes,
                        .size = size,
                        .offset = sizeof header,
                        .owner = owner};
    return HSSBEM_OK;
}

bool hsb_archive_check(archive *file, bool holds, const char *what)
{
    if (file->status == HSSBEM_OK && !holds) {
        file->status = HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the saved model is damaged: %s is not valid", what);
    }
    return file->status == HSSBEM_OK;
}

static void *section(archive *file, const char tag[4], const void *items, size_t count, size_t size)
{
    const size_t start = size_round_up(file->offset + sizeof(section_header), ALIGNMENT);
    if (!hsb_archive_check(file,
                           !file->loading || (start <= file->size && count <= (file->size - start) / size_max(size, 1)),
                           "the size of a section")) {
        return NULL;
    }
    file->offset = start + count * size;
    if (file->bytes == NULL) {
        return NULL;
    }
    section_header header = {.size = count * size};
    memcpy(header.tag, tag, 4);
    char *const place = file->bytes + start;
    if (file->loading) {
        return hsb_archive_check(file, memcmp(place - sizeof header, &header, sizeof header) == 0, "a section's header")
                   ? place
                   : NULL;
    }
    memcpy(place - sizeof header, &header, sizeof header);
    return count > 0 ? memcpy(place, items, count * size) : place;
}

const void *hsb_archive_array(archive *file, const char tag[4], const void *items, size_t count, size_t size)
{
    const void *const place = section(file, tag, items, count, size);
    return file->loading ? place : items;
}

void hsb_archive_record(archive *file, const char tag[4], void *record, size_t size)
{
    const void *const place = section(file, tag, record, 1, size);
    if (file->loading && place != NULL) {
        memcpy(record, place, size);
    }
}

static bool comes_next(const archive *file, const char tag[4])
{
    const size_t start = size_round_up(file->offset + sizeof(section_header), ALIGNMENT);
    return start <= file->size && memcmp(file->bytes + start - sizeof(section_header), tag, 4) == 0;
}

void hsb_archive_mesh(archive *file, size_t vertex_count, size_t triangle_count, hssbem_mesh **mesh)
{
    hssbem_mesh draft = file->loading ? (hssbem_mesh){.surface = {vertex_count, triangle_count, NULL, NULL}} : **mesh;
    HSB_ARCHIVE_ARRAY(file, "VERT", draft.surface.vertices, vertex_count);
    HSB_ARCHIVE_ARRAY(file, "TRIS", draft.surface.triangles, triangle_count);
    if (file->loading ? comes_next(file, "SPAC") : draft.space != HSSBEM_SPACE_UNKNOWN) {
        uint64_t space = draft.space;
        hsb_archive_record(file, "SPAC", &space, sizeof space);
        draft.space = space == HSSBEM_SPACE_RAS ? HSSBEM_SPACE_RAS : HSSBEM_SPACE_LPS;
        hsb_archive_check(file, space == draft.space, "the space");
    }
    if (file->loading ? comes_next(file, "TEXC") : draft.texture != NULL) {
        HSB_ARCHIVE_ARRAY(file, "TEXC", draft.texture, 3 * triangle_count);
        for (size_t k = 0; file->status == HSSBEM_OK && k < 3 * triangle_count; k++) {
            hsb_archive_check(file, isfinite(draft.texture[k].u) && isfinite(draft.texture[k].v), "the texture");
        }
    }
    if (file->loading ? comes_next(file, "TWIN") : draft.twins != NULL) {
        HSB_ARCHIVE_ARRAY(file, "TWIN", draft.twins, triangle_count);
        HSB_ARCHIVE_ARRAY(file, "ROOT", draft.roots, triangle_count);
        HSB_ARCHIVE_ARRAY(file, "COPY", draft.first_copies, vertex_count);
    }
    if (file->loading && file->status == HSSBEM_OK) {
        const hssbem_status status = hsb_mesh_from_draft(&draft, mesh);
        file->status = status == HSSBEM_ERROR_MEMORY ? status : HSSBEM_OK;
        hsb_archive_check(file, status == HSSBEM_OK, "the mesh");
    }
}

void hsb_archive_packed(archive *file, packed_hss *packed, size_t point_count)
{
    uint64_t counts[4] = {packed->tree.cluster_count, packed->coupling_count, packed->byte_count, packed->symmetric};
    hsb_archive_record(file, "HSSM", counts, sizeof counts);
    cluster *const clusters = section(file, "TREE", packed->tree.clusters, counts[0], sizeof(cluster));
    const cluster_shape *const shapes = section(file, "SHAP", packed->shapes, counts[0], sizeof(cluster_shape));
    const coupling_shape *const couplings = section(file, "LINK", packed->couplings, counts[1], sizeof(coupling_shape));
    void *const data = section(file, "BLKS", packed->data, counts[2], 1);
    if (file->loading && file->status == HSSBEM_OK) {
        *packed = (packed_hss){.tree = {counts[0], clusters},
                               .symmetric = counts[3] != 0,
                               .shapes = shapes,
                               .coupling_count = counts[1],
                               .couplings = couplings,
                               .data = data,
                               .byte_count = counts[2]};
        if (hsb_archive_check(file, hsb_cluster_tree_is_valid(&packed->tree, point_count), "a cluster tree")) {
            file->status = hsb_packed_open(packed, file->owner);
        }
    }
}
