/* The store of what blades have swept, and the scene's side of the job that turns it into cuts. */
#include "scene/blades/cutter.h"
#include "base/system/traps.h"

/* A sheet is worth a cut once it has grown by this many edges, or has not grown for this many seconds. */
static const double ripe_advance = 1;
static const double ripe_seconds = 0.25;
/* A blade that is about to come out gets this many edges to do so, since a cut now would leave only a thin hinge. */
static const double last_advance = 3;

static void drop(hssbem_cutter *cutter, uint32_t body, swept_stage stage)
{
    size_t kept = 0;
    for (size_t i = 0; i < cutter->count; i++) {
        if (cutter->swept[i].body != body || cutter->swept[i].stage != stage) {
            cutter->swept[kept++] = cutter->swept[i];
        }
    }
    cutter->count = kept;
}

static void restage(hssbem_cutter *cutter, swept_stage from, swept_stage to)
{
    for (swept_triangle *one = cutter->swept; one < cutter->swept + cutter->count; one++) {
        if (one->stage == from && to == SWEPT_FRESH) {
            cutter->progress[one->body] = (sheet_progress){.is_fresh = true, .advance = last_advance};
        }
        one->stage = one->stage == from ? to : one->stage;
    }
}

bool hsb_cutter_make_room(hssbem_cutter *cutter, size_t count)
{
    for (uint32_t body = 0; body < cutter->member.scene->body_slot_count && cutter->count + count > MAX_SWEPT; body++) {
        drop(cutter, body, SWEPT_CUT);
    }
    return cutter->count + count <= MAX_SWEPT;
}

void hsb_cutter_add(hssbem_cutter *cutter, uint32_t body, vec3 a, vec3 b, vec3 c)
{
    cutter->swept[cutter->count++] = (swept_triangle){{a, b, c}, body, SWEPT_FRESH};
    cutter->progress[body].is_fresh = true;
    cutter->progress[body].quiet_seconds = 0;
}

void hsb_cutter_begin_stroke(hssbem_cutter *cutter, uint32_t body)
{
    drop(cutter, body, SWEPT_CUT);
}

static void begin_step(void *state, hssbem_scene *scene)
{
    hssbem_cutter *const cutter = state;
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        cutter->progress[body].quiet_seconds += scene->step_seconds;
    }
}

static void forget_body(hssbem_cutter *cutter, uint32_t slot)
{
    drop(cutter, slot, SWEPT_FRESH);
    drop(cutter, slot, SWEPT_TAKEN);
    drop(cutter, slot, SWEPT_CUT);
    cutter->progress[slot] = (sheet_progress){0};
    cutter->awaited = cutter->job.slot == slot ? 0 : cutter->awaited;
}

/* No job runs while a body is removed. */
static void remove_body(void *state, hssbem_scene *scene, uint32_t slot)
{
    (void)scene;
    hssbem_cutter *const cutter = state;
    forget_body(cutter, slot);
    cutter->job.body = cutter->job.slot == slot ? NULL : cutter->job.body;
}

static void reset(void *state, hssbem_scene *scene)
{
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        forget_body(state, slot);
    }
}

static const scene_hooks HOOKS = {.begin_step = begin_step,
                                  .remove_body = remove_body,
                                  .reset = reset,
                                  .shared_offset = offsetof(hssbem_cutter, job),
                                  .shared_size = sizeof(cut_job)};

hssbem_cutter *hsb_find_cutter(const hssbem_scene *scene)
{
    attachment *member = scene->attachments;
    while (member != NULL && member->hooks != &HOOKS) {
        member = member->next;
    }
    return (hssbem_cutter *)member;
}

hssbem_status hssbem_cutter_create(hssbem_scene *scene, hssbem_cutter **cutter)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(cutter);
    if (hsb_find_cutter(scene) != NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the scene has a cutter already, which serves all its blades");
    }
    const attachment plan = {.hooks = &HOOKS, .tool_slot = HSB_NONE};
    attachment *made;
    HSB_TRY(hsb_attachment_create(scene, &plan, sizeof plan, sizeof(hssbem_cutter) - sizeof plan, &made));
    *cutter = (hssbem_cutter *)made;
    atomic_init(&(*cutter)->job.stage, JOB_IDLE);
    return HSSBEM_OK;
}

void hssbem_cutter_destroy(hssbem_cutter *cutter)
{
    if (cutter != NULL) {
        hssbem_handover_destroy(cutter->job.handover);
        hssbem_model_destroy(cutter->job.model);
        hsb_attachment_destroy(&cutter->member);
    }
}

/* A sheet that cut nothing, or was refused, gets another chance as part of the next. Returns the body if it changed. */
static hssbem_body *take_cut(hssbem_cutter *cutter)
{
    const cut_job *const job = &cutter->job;
    if (cutter->awaited != job->serial || job->status == HSSBEM_ERROR_MEMORY ||
        (job->handover != NULL && hssbem_handover_apply(job->handover) != HSSBEM_OK)) {
        return NULL;
    }
    if (job->handover != NULL || job->status != HSSBEM_OK) {
        drop(cutter, job->slot, SWEPT_CUT);
    }
    restage(cutter, SWEPT_TAKEN, SWEPT_CUT);
    return job->handover != NULL ? job->body : NULL;
}

static bool is_ripe(const sheet_progress *progress)
{
    const double wanted = progress->is_nearly_through ? last_advance : ripe_advance;
    return progress->is_fresh && (progress->advance >= wanted || progress->quiet_seconds >= ripe_seconds);
}

static void set_aside(hssbem_cutter *cutter, uint32_t slot)
{
    const scene_body *const member = &cutter->member.scene->bodies[slot];
    cut_job *const job = &cutter->job;
    job->body = member->body;
    job->slot = slot;
    job->span = member->shape.mesh.mean_span;
    job->count = 0;
    for (swept_triangle *one = cutter->swept; one < cutter->swept + cutter->count; one++) {
        if (one->body == slot) {
            memcpy(job->corners + 3 * job->count++, one->corners, sizeof one->corners);
            one->stage = one->stage == SWEPT_FRESH ? SWEPT_TAKEN : one->stage;
        }
    }
    cutter->progress[slot].is_fresh = false;
    cutter->progress[slot].advance = 0;
    cutter->awaited = ++job->serial;
    atomic_store_explicit(&job->stage, JOB_OWED, memory_order_release);
}

hssbem_status hssbem_cutter_update(hssbem_cutter *cutter, hssbem_body **changed, int *has_work)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(cutter);
    HSB_REQUIRE(has_work);
    const int stage = atomic_load_explicit(&cutter->job.stage, memory_order_acquire);
    hssbem_body *const body = stage == JOB_DONE ? take_cut(cutter) : NULL;
    if (changed != NULL) {
        *changed = body;
    }
    *has_work = 0;
    if (stage == JOB_OWED || stage == JOB_RUNNING) {
        return HSSBEM_OK;
    }
    atomic_store_explicit(&cutter->job.stage, JOB_IDLE, memory_order_relaxed);
    if (cutter->awaited != 0) { /* What did not arrive is offered again. */
        restage(cutter, SWEPT_TAKEN, SWEPT_FRESH);
        cutter->awaited = 0;
    }
    /* The bodies take turns. */
    for (uint32_t k = 1; k <= MAX_BODIES && !*has_work; k++) {
        const uint32_t slot = (cutter->job.slot + k) % MAX_BODIES;
        if (is_ripe(&cutter->progress[slot])) {
            set_aside(cutter, slot);
            *has_work = 1;
        }
    }
    return HSSBEM_OK;
}

int hssbem_cutter_is_idle(const hssbem_cutter *cutter)
{
    bool is_idle = cutter == NULL || atomic_load_explicit(&cutter->job.stage, memory_order_relaxed) == JOB_IDLE;
    for (size_t i = 0; cutter != NULL && i < cutter->count; i++) {
        is_idle &= cutter->swept[i].stage == SWEPT_CUT;
    }
    return is_idle;
}

hssbem_status hsb_sheet_of_corners(size_t triangle_count, const vec3 *corners, hssbem_mesh **sheet)
{
    arena scratch = {0};
    triangle *const triangles = HSB_ALLOCATE(&scratch, triangle_count, triangle);
    HSB_TRY(hsb_arena_status(&scratch));
    for (uint32_t t = 0; t < triangle_count; t++) {
        triangles[t] = (triangle){{3 * t, 3 * t + 1, 3 * t + 2}};
    }
    const hssbem_status status =
        hsb_mesh_from_surface(&(surface){3 * triangle_count, triangle_count, corners, triangles}, sheet);
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hssbem_cutter_copy_sheet(const hssbem_cutter *cutter, const hssbem_body *body, hssbem_mesh **sheet)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(cutter);
    HSB_REQUIRE(sheet);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(cutter->member.scene, body, &slot));
    arena scratch = {0};
    vec3 *const corners = HSB_ALLOCATE(&scratch, 3 * cutter->count, vec3);
    HSB_TRY(hsb_arena_status(&scratch));
    size_t count = 0;
    for (const swept_triangle *one = cutter->swept; one < cutter->swept + cutter->count; one++) {
        if (one->body == slot && one->stage != SWEPT_CUT) {
            memcpy(corners + 3 * count++, one->corners, sizeof one->corners);
        }
    }
    hssbem_status status = HSSBEM_OK;
    if (count > 0) {
        status = hsb_sheet_of_corners(count, corners, sheet);
    } else {
        *sheet = NULL;
    }
    hsb_arena_free(&scratch);
    return status;
}
