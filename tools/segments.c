/* Splits the files of segments into pieces, fits them into the organ, and says what that changed. */
#include "segments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "formats/label_map.h"
#include "geometry.h"
#include "prepare.h"
#include "values.h"

/* A tumour, a cyst or a bone is smaller and plainer than an organ, and adds as much to a build for each triangle. */
enum { MAX_INNER_TRIANGLES = 1500, USUAL_INNER_TRIANGLES = 600, MIN_INNER_TRIANGLES = 100, MAX_REPAIRED_PIECES = 5 };
/* An organ that grows gets so many more triangles for each bulge, and has at least the second number besides. */
enum { BULGE_TRIANGLES = 300, MIN_GROWN_TRIANGLES = 1000 };
/* This is a share of a file's volume. Preparation drops the same specks. */
static const double SPECK_SHARE = 1e-3;
/* A shell under this share of the organ is no tumour: in a liver it would be 3 mm wide. */
static const double DUST_SHARE = 1e-5;
/* Trimming may take this share of a segment's volume with no warning. An inclusion with more outside is united. */
static const double SMALL_SHARE = 0.15;
/* A closed surface with this share of its volume in another lies within it, but for the noise of two segmentations. */
static const double NEARLY_ALL = 0.9;
/* A void of the organ that segments fill by this share was left for them. */
static const double FILLED_SHARE = 0.5;

typedef struct shell {
    vector centre;
    double volume;
    bool is_void;
    size_t triangle_count;
    const uint32_t *triangles;
} shell;

/* The shells are in the order of the file, and their triangles belong to the report. */
typedef struct shell_list {
    hssbem_report *report;
    size_t count;
    shell *items;
    double largest_volume;
} shell_list;

static int by_first_triangle(const void *first, const void *second)
{
    const uint32_t a = ((const shell *)first)->triangles[0];
    const uint32_t b = ((const shell *)second)->triangles[0];
    return (a > b) - (a < b);
}

static shell get_shell(const hssbem_report *report, hssbem_finding kind, size_t index)
{
    shell found = {0};
    double at[3];
    check(hssbem_report_get_finding(report, kind, index, at, &found.volume));
    check(hssbem_report_get_triangles(report, kind, index, &found.triangle_count, &found.triangles));
    found.centre = vector_at(at, 0);
    found.volume = fabs(found.volume);
    return found;
}

static shell_list find_shells(const hssbem_mesh *mesh)
{
    shell_list found = {0};
    check(hssbem_report_create(mesh, &found.report));
    found.count = hssbem_report_count(found.report, HSSBEM_FINDING_COMPONENT);
    found.items = ALLOCATE(found.count, shell);
    for (size_t i = 0; i < found.count; i++) {
        found.items[i] = get_shell(found.report, HSSBEM_FINDING_COMPONENT, i);
        found.largest_volume = fmax(found.largest_volume, found.items[i].volume);
    }
    qsort(found.items, found.count, sizeof(shell), by_first_triangle);
    for (size_t i = 0; i < hssbem_report_count(found.report, HSSBEM_FINDING_CAVITY); i++) {
        const shell cavity = get_shell(found.report, HSSBEM_FINDING_CAVITY, i);
        shell *const same = bsearch(&cavity, found.items, found.count, sizeof(shell), by_first_triangle);
        if (same != NULL) {
            same->is_void = true;
        }
    }
    return found;
}

static void free_shells(shell_list *shells)
{
    free(shells->items);
    hssbem_report_destroy(shells->report);
}

/* Describes the whole of a mesh. */
static shell measure(const hssbem_mesh *mesh)
{
    hssbem_report *report = NULL;
    check(hssbem_report_create(mesh, &report));
    const bounds box = bounds_of(mesh);
    const shell whole = {.centre = scaled(0.5, plus(box.low, 1, box.high)), .volume = hssbem_report_volume(report)};
    hssbem_report_destroy(report);
    return whole;
}

/* Returns a mesh of the shell alone, with only the vertices that it uses. */
static hssbem_mesh *mesh_of_shell(const hssbem_mesh *mesh, const shell *part)
{
    uint32_t *const numbers = ALLOCATE(hssbem_mesh_vertex_count(mesh), uint32_t);
    uint32_t *const corners = ALLOCATE(3 * part->triangle_count, uint32_t);
    double *const positions = ALLOCATE(9 * part->triangle_count, double);
    for (size_t k = 0; k < 3 * part->triangle_count; k++) {
        corners[k] = hssbem_mesh_triangles(mesh)[3 * (size_t)part->triangles[k / 3] + k % 3];
        numbers[corners[k]] = 1;
    }
    uint32_t count = 0;
    for (size_t v = 0; v < hssbem_mesh_vertex_count(mesh); v++) {
        if (numbers[v] != 0) {
            vector_put(positions, count, vector_at(hssbem_mesh_positions(mesh), v));
            numbers[v] = count++;
        }
    }
    for (size_t k = 0; k < 3 * part->triangle_count; k++) {
        corners[k] = numbers[corners[k]];
    }
    hssbem_mesh *alone = NULL;
    check(hssbem_mesh_create(count, positions, part->triangle_count, corners, &alone));
    free(numbers);
    free(corners);
    free(positions);
    return alone;
}

static void insert_segment(segment_list *list, size_t place, segment added)
{
    segment *const items = ALLOCATE(list->count + 1, segment);
    for (size_t i = 0; i < list->count; i++) {
        items[i + (i >= place)] = list->items[i];
    }
    items[place] = added;
    free(list->items);
    *list = (segment_list){list->count + 1, items};
}

void free_segments(segment_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        hssbem_mesh_destroy(list->items[i].mesh);
    }
    free(list->items);
}

/* A file's name may have commas, so it ends at the first one that leaves the name of a mesh or of a label map. */
const char *material_of(const given_option *inclusion)
{
    for (const char *comma = strchr(inclusion->value, ','); comma != NULL; comma = strchr(comma + 1, ',')) {
        char *const path = copy_text(inclusion->value, comma);
        const char *const dot = strrchr(path, '.');
        const bool is_name = is_mesh_input(path) || (dot != NULL && strlen(dot) == strlen(".stl"));
        free(path);
        if (is_name) {
            return comma + 1;
        }
    }
    refuse_value(inclusion);
}

static void replace_by_prepared(hssbem_mesh **mesh, size_t triangle_count)
{
    hssbem_mesh *const prepared = prepare_mesh(*mesh, triangle_count);
    hssbem_mesh_destroy(*mesh);
    *mesh = prepared;
}

/* Returns the share of the first mesh's volume that lies in the second. A scrap encloses nothing, and has none. */
static double share_within(const hssbem_mesh *part, const hssbem_mesh *other)
{
    const bounds box = bounds_of(part);
    const bounds others = bounds_of(other);
    double share = 0;
    if (longest_side(bounds_around(box, others)) <= longest_side(box) + longest_side(others)) {
        const hssbem_status status = hssbem_mesh_overlap(part, other, &share);
        check(status == HSSBEM_ERROR_BAD_MESH ? HSSBEM_OK : status);
    }
    return share;
}

static bool reaches_into_larger(const hssbem_mesh *mesh, const shell_list *shells, const shell *part)
{
    hssbem_mesh *const alone = mesh_of_shell(mesh, part);
    bool reaches = false;
    for (const shell *host = shells->items; host < shells->items + shells->count && !reaches; host++) {
        if (part->volume < NEARLY_ALL * host->volume) {
            hssbem_mesh *const outer = mesh_of_shell(mesh, host);
            reaches = share_within(alone, outer) > SMALL_SHARE;
            hssbem_mesh_destroy(outer);
        }
    }
    hssbem_mesh_destroy(alone);
    return reaches;
}

/* Takes over the organ's own mesh, and returns the closed surfaces that the organ holds. */
static hssbem_mesh *inner_shells(const given_option *option, hssbem_mesh *mesh)
{
    shell_list shells = find_shells(mesh);
    uint32_t *const kept = ALLOCATE(hssbem_mesh_triangle_count(mesh), uint32_t);
    size_t count = 0;
    for (const shell *part = shells.items; part < shells.items + shells.count; part++) {
        if (part->volume > DUST_SHARE * shells.largest_volume && reaches_into_larger(mesh, &shells, part)) {
            memcpy(kept + count, part->triangles, part->triangle_count * sizeof(uint32_t));
            count += part->triangle_count;
        }
    }
    if (count == 0) {
        fail(EXIT_BAD_MESH, "--%s %s: this is the organ's own file, and it holds no closed surface within the organ",
             option->entry->name, option->value);
    }
    hssbem_mesh *const inner = mesh_of_shell(mesh, &(shell){.triangle_count = count, .triangles = kept});
    free(kept);
    free_shells(&shells);
    hssbem_mesh_destroy(mesh);
    return inner;
}

/* A file with faults is repaired as a whole, which unites the pieces that overlap. Then each piece is made coarser by
 * itself, so that a small one keeps its shape. */
static void read_pieces(const given_option *option, const char *path, bool is_as_is, segment_list *list)
{
    const bool is_labels = names_a_label_map(path);
    hssbem_mesh *mesh = read_mesh_of(option, path);
    if (!is_labels && is_organs_file(path)) {
        mesh = inner_shells(option, mesh);
    }
    shell_list shells = find_shells(mesh);
    const bool is_faulty = hssbem_report_check(shells.report) != HSSBEM_OK;
    if (is_faulty && is_as_is) {
        check_option(option, hssbem_report_check(shells.report));
    } else if (is_faulty) {
        printf("Preparing %s, since it has faults, which hssbem info lists.\n", path);
        const size_t shares = shells.count < MAX_REPAIRED_PIECES ? shells.count : MAX_REPAIRED_PIECES;
        replace_by_prepared(&mesh, USUAL_INNER_TRIANGLES * (shares > 0 ? shares : 1));
        free_shells(&shells);
        shells = find_shells(mesh);
    }
    const size_t first = list->count;
    size_t speck_count = 0;
    for (const shell *part = shells.items; part < shells.items + shells.count; part++) {
        if (is_labels && part->volume < SPECK_SHARE * shells.largest_volume) {
            speck_count++;
        } else if (part->is_void) {
            warn("%s has a closed surface inside another, at %.6g,%.6g,%.6g, which is left out: if it holds another "
                 "material, give it as an --inclusion or a --cavity of its own",
                 path, part->centre.x, part->centre.y, part->centre.z);
        } else {
            hssbem_mesh *piece = mesh_of_shell(mesh, part);
            if (!is_as_is && (is_labels || part->triangle_count > MAX_INNER_TRIANGLES)) {
                printf("Preparing %s%s, which has %zu triangles; --as-is keeps them.\n",
                       shells.count > 1 ? "a piece of " : "", path, part->triangle_count);
                const double count = USUAL_INNER_TRIANGLES * cbrt(part->volume / shells.largest_volume);
                replace_by_prepared(&piece, (size_t)fmax(count, MIN_INNER_TRIANGLES));
            }
            insert_segment(list, list->count, (segment){option, piece, false});
        }
    }
    if (list->count == first) {
        fail(EXIT_BAD_MESH, "--%s %s: the file holds no closed surface", option->entry->name, option->value);
    }
    if (speck_count > 0) {
        printf("Dropped %zu speck%s of %s, under %g%% of the largest piece's volume.\n", speck_count,
               speck_count > 1 ? "s" : "", path, 100 * SPECK_SHARE);
    }
    if (list->count > first + 1) {
        printf("%s holds %zu pieces.\n", path, list->count - first);
    }
    free_shells(&shells);
    hssbem_mesh_destroy(mesh);
}

segment_list read_segments(const arguments *given)
{
    segment_list list = {0};
    const bool is_as_is = find_option(given, "as-is") != NULL;
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "inclusion")) {
            char *const path = copy_text(option->value, material_of(option) - 1);
            read_pieces(option, path, is_as_is, &list);
            free(path);
        } else if (is_named(option, "cavity") || is_named(option, "bone")) {
            read_pieces(option, option->value, is_as_is, &list);
        }
    }
    return list;
}

/* Returns the share of a shell that the segments fill, and the option whose segment fills the most. */
static double share_filled(const hssbem_mesh *scan, const shell *part, const segment_list *list,
                           const given_option **filler)
{
    hssbem_mesh *const alone = mesh_of_shell(scan, part);
    double sum = 0;
    double largest = 0;
    for (const segment *item = list->items; item < list->items + list->count; item++) {
        const double share = share_within(alone, item->mesh);
        sum += share;
        if (share > largest) {
            largest = share;
            *filler = item->option;
        }
    }
    hssbem_mesh_destroy(alone);
    return sum;
}

hssbem_mesh *without_segments(hssbem_mesh *scan, const segment_list *list)
{
    if (list->count == 0) {
        return scan;
    }
    shell_list shells = find_shells(scan);
    bool *const is_dropped = ALLOCATE(hssbem_mesh_triangle_count(scan), bool);
    for (const shell *part = shells.items; part < shells.items + shells.count; part++) {
        const given_option *filler = NULL;
        const double share = part->volume < shells.largest_volume ? share_filled(scan, part, list, &filler) : 0;
        if (filler != NULL && share >= (part->is_void ? FILLED_SHARE : NEARLY_ALL)) {
            printf("The closed surface at %.6g,%.6g,%.6g in the organ's file gives way to --%s %s.\n", part->centre.x,
                   part->centre.y, part->centre.z, filler->entry->name, filler->value);
            for (size_t t = 0; t < part->triangle_count; t++) {
                is_dropped[part->triangles[t]] = true;
            }
        }
    }
    uint32_t *const kept = ALLOCATE(hssbem_mesh_triangle_count(scan), uint32_t);
    size_t count = 0;
    for (uint32_t t = 0; t < hssbem_mesh_triangle_count(scan); t++) {
        kept[count] = t;
        count += !is_dropped[t];
    }
    hssbem_mesh *rest = scan;
    if (count < hssbem_mesh_triangle_count(scan)) {
        check(hssbem_mesh_extract(scan, count, kept, &rest));
        hssbem_mesh_destroy(scan);
    }
    free(kept);
    free(is_dropped);
    free_shells(&shells);
    return rest;
}

/* Returns the organ grown around the inclusions that stick far out, or NULL if none does. */
static hssbem_mesh *grow_organ(const hssbem_mesh *organ, const segment_list *list)
{
    const hssbem_mesh **const bulges = ALLOCATE(list->count, const hssbem_mesh *);
    double *const shares = ALLOCATE(list->count, double);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        shares[i] = 1;
        if (is_named(list->items[i].option, "inclusion")) {
            check_option(list->items[i].option, hssbem_mesh_overlap(list->items[i].mesh, organ, &shares[i]));
        }
        if (1 - shares[i] > SMALL_SHARE) {
            bulges[count++] = list->items[i].mesh;
        }
    }
    hssbem_mesh *grown = NULL;
    if (count > 0) {
        const size_t own = hssbem_mesh_triangle_count(organ);
        printf("Preparing the organ around %zu inclusion%s that stick%s out.\n", count, count > 1 ? "s" : "",
               count > 1 ? "" : "s");
        grown = prepare_around(organ, count, bulges,
                               (own > MIN_GROWN_TRIANGLES ? own : MIN_GROWN_TRIANGLES) + BULGE_TRIANGLES * count);
    }
    for (size_t i = 0; i < list->count; i++) {
        if (1 - shares[i] > SMALL_SHARE) {
            const shell whole = measure(list->items[i].mesh);
            warn("--inclusion %s: %.0f%% of the piece at %.6g,%.6g,%.6g lay outside the organ, which has grown around "
                 "it by %.2g%% of its volume",
                 list->items[i].option->value, 100 * (1 - shares[i]), whole.centre.x, whole.centre.y, whole.centre.z,
                 100 * (1 - shares[i]) * whole.volume / measure(organ).volume);
        }
    }
    free(shares);
    free((void *)bulges);
    return grown;
}

static void report_trimming(const given_option *option, shell before, double volume, size_t piece_count)
{
    const double lost = 1 - volume / before.volume;
    char text[BUFSIZ];
    snprintf(text, sizeof text,
             "--%s %s: the piece at %.6g,%.6g,%.6g met the organ's surface or another segment, and is trimmed by "
             "%.1f%% of its volume%s",
             option->entry->name, option->value, before.centre.x, before.centre.y, before.centre.z, 100 * lost,
             piece_count > 1 ? ", into several pieces" : "");
    if (is_named(option, "cavity")) {
        warn("%s; a thin wall now closes it there, which pressure will bulge", text);
    } else if (lost > SMALL_SHARE) {
        warn("%s", text);
    } else {
        printf("%s.\n", text);
    }
}

/* Puts the pieces of a trimmed segment in its place. Returns their number. */
static size_t trim_segment(const hssbem_builder *trial, segment_list *list, size_t place)
{
    const segment given = list->items[place];
    hssbem_mesh *trimmed = NULL;
    check_option(given.option, hssbem_builder_trim(trial, given.mesh, &trimmed));
    size_t count = 1;
    if (trimmed != given.mesh) {
        shell_list shells = find_shells(trimmed);
        double volume = 0;
        count = 0;
        for (const shell *part = shells.items; part < shells.items + shells.count; part++) {
            if (!part->is_void) {
                const segment piece = {given.option, mesh_of_shell(trimmed, part), false};
                volume += part->volume;
                if (count++ == 0) {
                    list->items[place] = piece;
                } else {
                    insert_segment(list, place + count - 1, piece);
                }
            }
        }
        report_trimming(given.option, measure(given.mesh), volume, count);
        free_shells(&shells);
        hssbem_mesh_destroy(given.mesh);
    }
    hssbem_mesh_destroy(trimmed);
    return count;
}

/* A core is fitted after the inclusion around it, or it would bore a hole into that. */
static bool waits_for_its_host(const segment_list *list, const segment *core)
{
    for (const segment *host = list->items; host < list->items + list->count; host++) {
        if (host != core && !host->is_fitted && is_named(host->option, "inclusion") &&
            share_within(core->mesh, host->mesh) >= NEARLY_ALL && share_within(host->mesh, core->mesh) < NEARLY_ALL) {
            return true;
        }
    }
    return false;
}

/* Bones come first, and the others in their order, so the earlier of two keeps what they share. */
static size_t next_to_fit(const segment_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (!list->items[i].is_fitted && is_named(list->items[i].option, "bone")) {
            return i;
        }
    }
    size_t next = 0;
    while (next < list->count && (list->items[next].is_fitted || waits_for_its_host(list, &list->items[next]))) {
        next++;
    }
    return next;
}

void fit_segments(const arguments *given, const hssbem_mesh *scan, hssbem_mesh **prepared, segment_list *list)
{
    if (list->count == 0) {
        return;
    }
    hssbem_mesh *const grown =
        find_option(given, "as-is") == NULL ? grow_organ(*prepared != NULL ? *prepared : scan, list) : NULL;
    if (grown != NULL) {
        hssbem_mesh_destroy(*prepared);
        *prepared = grown;
    }
    hssbem_builder *trial = NULL; /* Only its shapes matter, and a bone is a cavity to it. */
    check(hssbem_builder_create(*prepared != NULL ? *prepared : scan, 1, 0, &trial));
    for (size_t next = next_to_fit(list); next < list->count; next = next_to_fit(list)) {
        const size_t end = next + trim_segment(trial, list, next);
        for (segment *item = list->items + next; item < list->items + end; item++) {
            check_option(item->option, is_named(item->option, "inclusion")
                                           ? hssbem_builder_add_inclusion(trial, item->mesh, 1, 0, 0)
                                           : hssbem_builder_add_cavity(trial, item->mesh));
            item->is_fitted = true;
        }
    }
    hssbem_builder_destroy(trial);
}
