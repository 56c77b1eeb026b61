/* The closed shells of a scan: which to keep, and which way each must face. */
#include <string.h>

#include "base/groups.h"
#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/prepare/soup.h"

/* Of the whole volume. A ball of that share is a tenth as wide as the organ: one or two edges at 3,000 triangles. */
static const double SPECK_VOLUME = 1e-3;
/* Of the whole area, which is what that ball has. A strand or a sheet that has more is a part, however thin. */
static const double PART_AREA = 0.01;
/* A shell with this share of cap is a scrap of surface: a hemisphere has a third, and a flat sheet a half. */
static const double SCRAP_CAP_SHARE = 0.45;
/* Of area^1.5. A square sheet has as much if it is a thirty-thousandth as thick as it is wide. */
static const double FLAT_VOLUME = 1e-5;
/* A shell that fills this much of another, and faces the same way, is a second copy of it. */
static const double COPY_VOLUME = 0.9;
/* A cap is a plug if it has this share of the section of a tube whose volume and area are in the shell's ratio. */
static const double PLUG_SECTION = 0.1;
enum { NESTING_SAMPLES = 32 };

typedef struct shell {
    double area;
    double cap_area;
    double turned_area;
    double volume;
    vec3 centre;
    bool selected;
    bool faces_as_outer; /* It lies in a shell that came wound the same way. */
} shell;

typedef struct shell_set {
    size_t count;
    shell *shells;
    uint32_t *shell_of; /* each triangle */
} shell_set;

static hssbem_status find_shells(const soup *mesh, shell_set *found)
{
    const surface shape = soup_surface(mesh);
    uint32_t *shell_of_vertex;
    HSB_TRY(hsb_number_shells(&shape, mesh->memory, &shell_of_vertex, &found->count));
    found->shell_of = HSB_ALLOCATE(mesh->memory, mesh->triangle_count, uint32_t);
    found->shells = HSB_ALLOCATE(mesh->memory, found->count, shell);
    HSB_TRY(hsb_arena_status(mesh->memory));
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        found->shell_of[t] = shell_of_vertex[mesh->triangles[t].corners[0]];
        shell *const part = &found->shells[found->shell_of[t]];
        const vec3 normal = surface_area_normal(&shape, t);
        const vec3 centroid = surface_centroid(&shape, t);
        const double area = vec3_length(normal);
        part->area += area;
        part->cap_area += mesh->marks[t] & MARK_CAP ? area : 0;
        part->turned_area += mesh->marks[t] & MARK_TURNED ? area : 0;
        part->volume += vec3_dot(normal, centroid) / 3;
        part->centre =
            vec3_add_scaled(part->centre, area > 0 ? area / part->area : 0, vec3_sub(centroid, part->centre));
    }
    return HSSBEM_OK;
}

static void record_loss(loss *lost, double share, vec3 place)
{
    lost->total_share += share;
    if (share >= lost->largest_share) {
        lost->largest_share = share;
        lost->largest_place = place;
    }
}

hssbem_status hsb_drop_specks(soup *mesh, repair_log *repairs)
{
    shell_set found;
    HSB_TRY(find_shells(mesh, &found));
    double volume = 0;
    double area = 0;
    double largest = 0;
    for (size_t s = 0; s < found.count; s++) {
        volume += fabs(found.shells[s].volume);
        area += found.shells[s].area;
        largest = fmax(largest, fabs(found.shells[s].volume));
    }
    for (size_t s = 0; s < found.count; s++) {
        shell *const part = &found.shells[s];
        const double size = fabs(part->volume);
        const bool is_flat = size <= FLAT_VOLUME * pow(part->area, 1.5);
        const bool is_small = size < SPECK_VOLUME * volume && part->area < PART_AREA * area;
        const bool is_scrap = part->cap_area > SCRAP_CAP_SHARE * part->area;
        part->selected = is_flat || ((is_small || is_scrap) && size < largest);
        if (part->selected && part->area - part->cap_area > PART_AREA * area) {
            repairs->counts[HSSBEM_REPAIR_DROPPED_PARTS]++;
            record_loss(&repairs->parts, (part->area - part->cap_area) / area, part->centre);
        } else if (part->selected) {
            repairs->counts[HSSBEM_REPAIR_DROPPED_SPECKS]++;
            record_loss(&repairs->specks, size > 0 ? size / volume : 0, part->centre);
        }
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        if (found.shells[found.shell_of[t]].selected) {
            mesh->triangles[t] = (triangle){{0, 0, 0}};
        }
    }
    hsb_soup_drop_collapsed(mesh);
    return HSSBEM_OK;
}

static bool came_inverted(const shell *part)
{
    return (part->volume < 0) != (2 * part->turned_area > part->area - part->cap_area);
}

/* Shells that overlap are united. One that pokes out of another is still a cavity if the scan's winding says so. */
static bool lies_within(const shell *inner, const shell *outer, size_t samples_inside)
{
    if (came_inverted(inner) != came_inverted(outer)) {
        return 2 * samples_inside > NESTING_SAMPLES && fabs(inner->volume) < fabs(outer->volume);
    }
    return samples_inside == NESTING_SAMPLES && fabs(inner->volume) < COPY_VOLUME * fabs(outer->volume);
}

/* Selects the shells that lie within an odd number of others. */
static hssbem_status select_cavities(const scan *clean, shell_set *found, arena *memory)
{
    groups triangles;
    HSB_TRY(hsb_group(clean->shape.triangle_count, found->shell_of, found->count, memory, &triangles));
    int *const windings = HSB_ALLOCATE(memory, NESTING_SAMPLES * found->count, int);
    HSB_TRY(hsb_arena_status(memory));
    for (size_t s = 0; s < found->count; s++) {
        const size_t size = triangles.first[s + 1] - triangles.first[s];
        memset(windings, 0, NESTING_SAMPLES * found->count * sizeof(int));
        for (size_t i = 0; i < NESTING_SAMPLES; i++) {
            const uint32_t t = triangles.members[triangles.first[s] + i * size / NESTING_SAMPLES];
            hsb_add_windings(clean, found->shell_of, surface_centroid(&clean->shape, t), windings + i * found->count);
        }
        for (size_t other = 0; other < found->count; other++) {
            size_t inside = 0;
            for (size_t i = 0; i < NESTING_SAMPLES; i++) {
                inside += windings[i * found->count + other] != 0;
            }
            shell *const inner = &found->shells[s];
            if (lies_within(inner, &found->shells[other], inside)) {
                inner->selected = !inner->selected;
                inner->faces_as_outer = came_inverted(inner) == came_inverted(&found->shells[other]);
            }
        }
    }
    return HSSBEM_OK;
}

/* The triangles of a cap come one after another. */
static void note_plugs(const soup *mesh, const shell_set *found, repair_log *repairs)
{
    const surface shape = soup_surface(mesh);
    double cap_area = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        if (mesh->marks[t] & MARK_CAP) {
            const shell *const part = &found->shells[found->shell_of[t]];
            const double section = HSB_PI * pow(2 * part->volume / part->area, 2);
            cap_area =
                (mesh->marks[t] & MARK_FIRST_OF_CAP ? 0 : cap_area) + vec3_length(surface_area_normal(&shape, t));
            if (cap_area > PLUG_SECTION * section && cap_area > repairs->plugs.largest_share) {
                record_loss(&repairs->plugs, cap_area, surface_centroid(&shape, t));
            }
        }
    }
}

hssbem_status hsb_orient_shells(soup *mesh, scan *clean, repair_log *repairs)
{
    shell_set found;
    *clean = (scan){.shape = soup_surface(mesh)};
    HSB_TRY(find_shells(mesh, &found));
    HSB_TRY(hsb_crossing_tree_build(&clean->shape, mesh->memory, &clean->tree));
    HSB_TRY(select_cavities(clean, &found, mesh->memory));
    note_plugs(mesh, &found, repairs);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const shell *const part = &found.shells[found.shell_of[t]];
        if ((part->volume < 0) != part->selected) {
            soup_turn(mesh, t);
        }
    }
    for (size_t s = 0; s < found.count; s++) {
        if (found.shells[s].selected) {
            repairs->cavity_count++;
            record_loss(&repairs->cavities, fabs(found.shells[s].volume), found.shells[s].centre);
        }
        if (found.shells[s].selected && found.shells[s].faces_as_outer) {
            record_loss(&repairs->voids, fabs(found.shells[s].volume), found.shells[s].centre);
        }
        clean->area += found.shells[s].area;
        clean->volume += (found.shells[s].selected ? -1 : 1) * fabs(found.shells[s].volume);
    }
    return HSSBEM_OK;
}
