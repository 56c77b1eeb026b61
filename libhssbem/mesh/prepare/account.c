/* The account of a preparation, as figures and as sentences. */
#include "mesh/prepare/account.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/system/traps.h"

enum { TEXT_SIZE = 4096 }; /* about twice what all sentences together take */
/* Of the volume. Specks that add up to more are worth a warning. */
static const double MANY_SPECKS = 0.01;

struct hssbem_preparation {
    account done;
    char summary[TEXT_SIZE];
    char warnings[TEXT_SIZE];
    arena memory;
};

__attribute__((format(printf, 2, 3))) static void say(char text[TEXT_SIZE], const char *format, ...)
{
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

static void say_place(char text[TEXT_SIZE], const account *done, vec3 place, const char *rest)
{
    const vec3 world = scaling_to_world(done->scaling, place);
    say(text, " near (%.6g, %.6g, %.6g)%s\n", world.x, world.y, world.z, rest);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void summarize_repairs(const account *done, char text[TEXT_SIZE])
{
    static const char *const WORDS[][3] = {
        [HSSBEM_REPAIR_WELDED_VERTICES] = {"Welded", "repeated vertex", "repeated vertices"},
        [HSSBEM_REPAIR_DROPPED_TRIANGLES] = {"Dropped", "degenerate or repeated triangle",
                                             "degenerate or repeated triangles"},
        [HSSBEM_REPAIR_TURNED_TRIANGLES] = {"Turned", "triangle that faced inwards", "triangles that faced inwards"},
        [HSSBEM_REPAIR_NON_MANIFOLD_EDGES] = {"Took apart", "non-manifold edge", "non-manifold edges"},
        [HSSBEM_REPAIR_CAPPED_HOLES] = {"Capped", "hole", "holes"}};
    const repair_log *const repairs = &done->repairs;
    for (size_t kind = 0; kind < sizeof WORDS / sizeof *WORDS; kind++) {
        const size_t count = repairs->counts[kind];
        if (count > 0) {
            say(text, "%s %zu %s.\n", WORDS[kind][0], count, WORDS[kind][count == 1 ? 1 : 2]);
        }
    }
    if (repairs->counts[HSSBEM_REPAIR_CAPPED_HOLES] > 0 && repairs->plugs.largest_share == 0) {
        say(text, "All behind a cap is solid. If the mesh is a single wall, as of a bladder, give it a thickness.\n");
    }
    if (repairs->cavity_count > 0) {
        say(text, "Took %zu closed surface%s inside for empty space, with a volume of %.3g, the largest",
            repairs->cavity_count, plural(repairs->cavity_count),
            pow(done->scaling.unit, 3) * repairs->cavities.total_share);
        say_place(text, done, repairs->cavities.largest_place, ".");
    }
    const size_t specks = repairs->counts[HSSBEM_REPAIR_DROPPED_SPECKS];
    if (specks > 0) {
        say(text, "Dropped %zu speck%s with %.2g%% of the volume, the largest", specks, plural(specks),
            100 * repairs->specks.total_share);
        say_place(text, done, repairs->specks.largest_place, ".");
    }
}

static void summarize(const account *done, char text[TEXT_SIZE])
{
    const outcome *const result = &done->result;
    const double unit = done->scaling.unit;
    summarize_repairs(done, text);
    if (result->voxel_size > 0) {
        say(text,
            "Rebuilt the surface from voxels of size %.3g, which unites what overlaps or lies closer than that.\n",
            unit * result->voxel_size);
    }
    if (result->cut_handles > 0) {
        say(text, "Removed %zu tunnel%s or bridge%s narrower than a triangle.\n", result->cut_handles,
            plural(result->cut_handles), plural(result->cut_handles));
    }
    say(text,
        "Remeshed %zu triangles to %zu in %zu piece%s, with edges of about %.3g and no angle under %.1f degrees.\n",
        done->scanned_count, result->triangle_count, result->solid_count, plural(result->solid_count),
        unit * result->edge_length, floor(10 * result->smallest_angle) / 10);
    say(text, "The volume changed by %+.2f%%. The surface moved by %.3g on average, and by %.3g at most,",
        100 * result->volume_change, unit * result->mean_distance, unit * outcome_farthest(result).distance);
    say_place(text, done, outcome_farthest(result).place, ".");
}

static void warn(const account *done, char text[TEXT_SIZE])
{
    const outcome *const result = &done->result;
    const repair_log *const repairs = &done->repairs;
    const size_t parts = repairs->counts[HSSBEM_REPAIR_DROPPED_PARTS];
    if (parts > 0) {
        say(text, "Dropped %zu sheet%s or inner wall%s with %.2g%% of the area but no volume, the largest", parts,
            plural(parts), plural(parts), 100 * repairs->parts.total_share);
        say_place(text, done, repairs->parts.largest_place,
                  ". A part must be closed around a volume to be kept, or be given a thickness.");
    }
    if (repairs->plugs.largest_share > 0) {
        say(text, "An opening about %.2g wide is plugged, and all behind it is solid,",
            done->scaling.unit * sqrt(4 / HSB_PI * repairs->plugs.largest_share));
        say_place(text, done, repairs->plugs.largest_place,
                  ". If the mesh is a single wall, as of a valve or a bowel, give it a thickness: --thickness, or "
                  "hssbem_mesh_thicken.");
    }
    if (repairs->voids.largest_share > 0) {
        say(text, "A closed surface inside the organ is now a cavity, though it faces outwards as a segment does,");
        say_place(text, done, repairs->voids.largest_place,
                  ". If it is a tumour, prepare the organ without it, or give this file to build's --inclusion too.");
    }
    if (repairs->specks.total_share > MANY_SPECKS) {
        say(text, "The specks that were dropped add up to %.2g%% of the volume.\n", 100 * repairs->specks.total_share);
    }
    if (outcome_loses_part(result)) {
        say(text, "A part too thin for these triangles is lost. It reached %.3g beyond the new surface,",
            done->scaling.unit * result->lost.distance);
        say_place(text, done, result->lost.place, ". Ask for more triangles to keep it.");
    }
    if (outcome_fills_cleft(result)) {
        say(text,
            "A cleft or a hollow too narrow for these triangles is filled. It reached %.3g below the new surface,",
            done->scaling.unit * result->filled.distance);
        say_place(text, done, result->filled.place, ". Ask for more triangles to keep it.");
    }
    if (outcome_misses_count(result, done->wanted_count)) {
        say(text, "The mesh has %zu triangles, not the %zu asked for: %s.\n", result->triangle_count,
            done->wanted_count,
            result->triangle_count > done->wanted_count ? "its pieces, tunnels and thin parts need that many"
                                                        : "a few more would not be well shaped");
    }
    if (outcome_misses_angle(result)) {
        say(text, "An angle of %.1f degrees is left", floor(10 * result->smallest_angle) / 10);
        say_place(text, done, result->sharpest_place, ", where the shape is too narrow. Ask for more triangles.");
    }
    if (outcome_misses_volume(result)) {
        say(text, "The volume changed by %+.1f%%, since the shape is too thin for its triangles. Ask for more.\n",
            100 * result->volume_change);
    }
}

hssbem_status hsb_publish_account(const account *done, hssbem_preparation **preparation)
{
    arena memory = {0};
    hssbem_preparation *const made = HSB_ALLOCATE(&memory, 1, hssbem_preparation);
    if (made != NULL) {
        made->done = *done;
        made->memory = memory;
        summarize(done, made->summary);
        warn(done, made->warnings);
        *preparation = made;
    }
    return hsb_arena_status(&memory);
}

void hssbem_preparation_destroy(hssbem_preparation *preparation)
{
    if (preparation != NULL) {
        hsb_arena_free(&preparation->memory);
    }
}

const char *hssbem_preparation_summary(const hssbem_preparation *preparation)
{
    return preparation != NULL ? preparation->summary : "";
}

const char *hssbem_preparation_warnings(const hssbem_preparation *preparation)
{
    return preparation != NULL ? preparation->warnings : "";
}

size_t hssbem_preparation_repair_count(const hssbem_preparation *preparation, hssbem_repair repair)
{
    return preparation != NULL && (size_t)repair < REPAIR_KINDS ? preparation->done.repairs.counts[repair] : 0;
}

double hssbem_preparation_mean_distance(const hssbem_preparation *preparation)
{
    HSB_MASK_TRAPS;
    return preparation != NULL ? preparation->done.scaling.unit * preparation->done.result.mean_distance : 0;
}

double hssbem_preparation_largest_distance(const hssbem_preparation *preparation)
{
    HSB_MASK_TRAPS;
    return preparation != NULL ? preparation->done.scaling.unit * outcome_farthest(&preparation->done.result).distance
                               : 0;
}

double hssbem_preparation_volume_change(const hssbem_preparation *preparation)
{
    return preparation != NULL ? preparation->done.result.volume_change : 0;
}

double hssbem_preparation_smallest_angle(const hssbem_preparation *preparation)
{
    return preparation != NULL ? preparation->done.result.smallest_angle : 0;
}
