/* The bones of a builder: groups of its anchors. */
#include <string.h>
#include <xxhash.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/motion.h"
#include "precompute/builder.h"

/* Lists the bone of each vertex of each solid, one solid after the other. */
typedef struct bone_labels {
    size_t *firsts;
    uint32_t *bones;
} bone_labels;

static uint32_t *label_of(const hssbem_builder *builder, const bone_labels *labels, size_t vertex)
{
    const solid_vertex place = builder->solids.places[vertex];
    return place.solid != HSB_NONE ? &labels->bones[labels->firsts[place.solid] + place.vertex] : NULL;
}

static hssbem_status find_labels(const hssbem_builder *builder, arena *owner, bone_labels *labels)
{
    const size_t vertex_count = builder->mesh->surface.vertex_count;
    *labels = (bone_labels){HSB_ALLOCATE(owner, builder->solids.count + 1, size_t),
                            HSB_ALLOCATE(owner, vertex_count, uint32_t)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t s = 0; s < builder->solids.count; s++) {
        labels->firsts[s + 1] = labels->firsts[s] + builder->solids.solids[s].boundary.vertex_count;
    }
    memset(labels->bones, 0xff, vertex_count * sizeof(uint32_t));
    for (uint32_t bone = 0; bone < builder->settings.bone_count; bone++) {
        for (size_t i = 0; i < builder->bones[bone].count; i++) {
            uint32_t *const label = label_of(builder, labels, builder->bones[bone].vertices[i]);
            if (label != NULL) {
                *label = bone;
            }
        }
    }
    return HSSBEM_OK;
}

static hssbem_status check_vertices(const hssbem_builder *builder, size_t count, const uint32_t *vertices,
                                    arena *scratch)
{
    bone_labels labels;
    HSB_TRY(find_labels(builder, scratch, &labels));
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *const label = label_of(builder, &labels, vertices[i]);
        if (label != NULL && *label != HSB_NONE) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "vertex %u belongs to bone %u already", vertices[i], *label);
        }
        any |= label != NULL;
    }
    return any ? HSSBEM_OK : HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a bone needs a vertex that some triangle uses");
}

hssbem_status hssbem_builder_add_bone(hssbem_builder *builder, size_t count, const uint32_t *vertices)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    HSB_TRY(hsb_check_indices("vertex", count, vertices, builder->mesh->surface.vertex_count));
    model_settings settings = builder->settings;
    settings.bone_count++;
    HSB_TRY(hsb_check_settings(&settings));
    arena scratch = {0};
    const hssbem_status status = check_vertices(builder, count, vertices, &scratch);
    hsb_arena_free(&scratch);
    HSB_TRY(status);
    bone_vertices *const bone = &builder->bones[builder->settings.bone_count];
    *bone = (bone_vertices){0};
    uint32_t *const copy = HSB_ALLOCATE(&bone->memory, count, uint32_t);
    HSB_TRY(hsb_arena_status(&bone->memory));
    bone->count = count;
    bone->vertices = memcpy(copy, vertices, count * sizeof(uint32_t));
    settings.bone_hash = XXH3_64bits_withSeed(vertices, count * sizeof(uint32_t), settings.bone_hash);
    builder->settings = settings;
    return hssbem_builder_fix(builder, count, vertices);
}

size_t hssbem_builder_bone_count(const hssbem_builder *builder)
{
    return builder != NULL ? (size_t)builder->settings.bone_count : 0;
}

hssbem_status hssbem_builder_get_bone(const hssbem_builder *builder, size_t bone, size_t *count,
                                      const uint32_t **vertices)
{
    HSB_REQUIRE(builder);
    if (bone >= builder->settings.bone_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "bone %zu is out of range: the builder has %zu", bone,
                        hssbem_builder_bone_count(builder));
    }
    if (count != NULL) {
        *count = builder->bones[bone].count;
    }
    if (vertices != NULL) {
        *vertices = builder->bones[bone].vertices;
    }
    return HSSBEM_OK;
}

hssbem_status hsb_plan_bones(const hssbem_builder *builder, const hssbem_model *model, arena *owner, part_job *jobs)
{
    bone_labels labels;
    HSB_TRY(find_labels(builder, owner, &labels));
    uint32_t *const point_bones = HSB_ALLOCATE(owner, model->point_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    const size_t first_added = builder->mesh->surface.vertex_count - builder->added_count;
    for (size_t i = 0; i < builder->added_count; i++) { /* an anchor that refining made goes with its first parent */
        uint32_t *const label = label_of(builder, &labels, first_added + i);
        *label = *label != HSB_NONE ? *label : *label_of(builder, &labels, builder->added_parents[i].ends[0]);
    }
    for (size_t point = 0; point < model->point_count; point++) {
        point_bones[point] = *label_of(builder, &labels, model->point_nodes[point]);
    }
    for (size_t p = 0; p < model->part_count; p++) {
        jobs[p].anchor_bones = point_bones + model->parts[p].first_point + model->parts[p].free_count;
    }
    return HSSBEM_OK;
}
