/* Saving and loading the operator of the collocation method. */
#include "collocation/operator.h"

static void archive_members(archive *file, const model_part *part, collocation_operator *data)
{
    HSB_ARCHIVE_ARRAY(file, "SCAL", data->scales, part->point_count);
    hsb_archive_packed(file, &data->stiffness, part->point_count);
    uint64_t pair_count = data->exact.pair_count;
    hsb_archive_record(file, "PAIR", &pair_count, sizeof pair_count);
    if (file->loading && file->status == HSSBEM_OK) {
        file->status = hsb_deflation_allocate(data->stiffness.padded_rows, pair_count, file->owner, &data->exact);
    }
    if (file->loading && file->status == HSSBEM_OK) {
        file->status = hsb_ulv_allocate(&data->stiffness.tree, TRANSLATION_COUNT, file->owner, &data->coarse);
    }
    hsb_archive_record(file, "DEFL", data->exact.data, data->exact.float_count * sizeof(float));
    hsb_archive_record(file, "ULVF", data->coarse.data, data->coarse.float_count * sizeof(float));
}

void hsb_collocation_archive(archive *file, model_part *part)
{
    collocation_operator saved = file->loading ? (collocation_operator){0} : *part->collocation;
    collocation_operator *const data = file->loading ? HSB_ALLOCATE(file->owner, 1, collocation_operator) : &saved;
    if (data == NULL) {
        file->status = hsb_arena_status(file->owner);
        return;
    }
    if (file->loading) {
        part->collocation = data;
    }
    archive_members(file, part, data);
}
