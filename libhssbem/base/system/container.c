/* Finds the folders of this process's control groups, from /proc/self/cgroup and /proc/self/mountinfo, and reads their
 * limits. */
#include "base/system/container.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/system/system.h"

enum { LINE_SIZE = 128 };

typedef double (*limit_reader)(const char *folder);

/* A hierarchy of version 1 is known by one of its controllers. The only one of version 2 has NULL. */
typedef struct hierarchy {
    const char *controller;
    limit_reader read_limit;
} hierarchy;

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_SIZE];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_SIZE ? fopen(path, "re") : NULL;
}

/* Reads word `index`, from 0, after the label. Linux writes "max" or -1 for no limit, and neither is a count. */
static double read_word(const char *folder, const char *name, const char *label, size_t index, double otherwise)
{
    FILE *const file = open_in(folder, name);
    if (file == NULL) {
        return otherwise;
    }
    double figure = otherwise;
    for (char line[LINE_SIZE]; fgets(line, sizeof line, file) != NULL;) {
        if (strncmp(line, label, strlen(label)) == 0) {
            char *rest;
            const char *word = strtok_r(line + strlen(label), " \t", &rest);
            for (size_t i = 0; i < index && word != NULL; i++) {
                word = strtok_r(NULL, " \t", &rest);
            }
            figure = word != NULL && *word >= '0' && *word <= '9' ? (double)strtoull(word, NULL, 10) : otherwise;
            break;
        }
    }
    fclose(file);
    return figure;
}

double hsb_read_figure(const char *folder, const char *name, const char *label, double otherwise)
{
    return read_word(folder, name, label, 0, otherwise);
}

static bool is_listed(const char *item, char *list)
{
    const char *next;
    while ((next = strsep(&list, ",")) != NULL && strcmp(next, item) != 0) {
    }
    return next != NULL;
}

/* Each line is  number:controllers:group,  and version 2 lists no controllers. */
static bool find_group(const char *root, const char *controller, char group[PATH_SIZE])
{
    FILE *const file = open_in(root, "proc/self/cgroup");
    if (file == NULL) {
        return false;
    }
    bool is_found = false;
    char *line = NULL;
    for (size_t size = 0; !is_found && getline(&line, &size, file) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *const controllers = strsep(&rest, ":");
        is_found = rest != NULL && is_listed(controller != NULL ? controller : "", controllers) &&
                   snprintf(group, PATH_SIZE, "%s", strsep(&rest, "\n")) < PATH_SIZE;
    }
    free(line);
    fclose(file);
    return is_found;
}

/* In the paths of mountinfo, a backslash and three octal digits stand for a space or its like. */
static void unescape(char *path)
{
    const char *from = path;
    while (*from != '\0') {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *path++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *path++ = *from++;
        }
    }
    *path = '\0';
}

/* Whether a line of mountinfo mounts the hierarchy. If so, the group `top` is at the folder `point`. The line is
 *     number parent device top point options [tags] - type source controllers */
static bool parse_mount(char *line, const char *controller, char **top, char **point)
{
    char *tail = strstr(line, " - ");
    if (tail == NULL) {
        return false;
    }
    *tail = '\0';
    tail += strlen(" - ");
    for (int skipped = 0; skipped < 3; skipped++) {
        strsep(&line, " ");
    }
    *top = strsep(&line, " ");
    *point = strsep(&line, " ");
    const char *const type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (*point == NULL || strcmp(type, controller != NULL ? "cgroup" : "cgroup2") != 0) {
        return false;
    }
    unescape(*top);
    unescape(*point);
    return controller == NULL || is_listed(controller, strsep(&tail, "\n"));
}

/* Returns the path from `top` down to a group, or NULL if the group lies elsewhere. A group outside the process's
 * namespace starts with two dots. */
static const char *path_below(const char *top, const char *group)
{
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, length) != 0) {
        return NULL;
    }
    const char *const rest = group + length;
    const bool climbs = strcmp(rest, "/..") == 0 || strncmp(rest, "/../", strlen("/../")) == 0;
    return (*rest == '\0' || *rest == '/') && !climbs ? rest : NULL;
}

static double least_up_to_mount(const char *root, const char *point, const char *below, limit_reader read_limit)
{
    char folder[PATH_SIZE];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, point, below) >= PATH_SIZE) {
        return HUGE_VAL;
    }
    double least = read_limit(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(point), '/')) != NULL;) {
        *slash = '\0';
        least = fmin(least, read_limit(folder));
    }
    return least;
}

static double least_limit(const char *root, hierarchy searched)
{
    char group[PATH_SIZE];
    FILE *const mounts = find_group(root, searched.controller, group) ? open_in(root, "proc/self/mountinfo") : NULL;
    if (mounts == NULL) {
        return HUGE_VAL;
    }
    double least = HUGE_VAL;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, mounts) > 0;) {
        char *top;
        char *point;
        const char *const below = parse_mount(line, searched.controller, &top, &point) ? path_below(top, group) : NULL;
        if (below != NULL) {
            least = fmin(least, least_up_to_mount(root, point, below, searched.read_limit));
        }
    }
    free(line);
    fclose(mounts);
    return least;
}

/* The hierarchical limit also covers the ancestors that a container cannot see. */
static double memory_in_version_1(const char *folder)
{
    return fmin(hsb_read_figure(folder, "memory.limit_in_bytes", "", HUGE_VAL),
                hsb_read_figure(folder, "memory.stat", "hierarchical_memory_limit ", HUGE_VAL)) -
           hsb_read_figure(folder, "memory.stat", "total_rss ", 0) -
           hsb_read_figure(folder, "memory.stat", "total_shmem ", 0);
}

/* Above memory.high a process is not killed, but it is slowed almost to a halt. */
static double memory_in_version_2(const char *folder)
{
    return fmin(hsb_read_figure(folder, "memory.max", "", HUGE_VAL),
                hsb_read_figure(folder, "memory.high", "", HUGE_VAL)) -
           hsb_read_figure(folder, "memory.stat", "anon ", 0) - hsb_read_figure(folder, "memory.stat", "shmem ", 0);
}

static double cores_of(double quota, double period)
{
    return period > 0 ? quota / period : HUGE_VAL;
}

static double cores_in_version_1(const char *folder)
{
    return cores_of(hsb_read_figure(folder, "cpu.cfs_quota_us", "", HUGE_VAL),
                    hsb_read_figure(folder, "cpu.cfs_period_us", "", 0));
}

static double cores_in_version_2(const char *folder)
{
    return cores_of(read_word(folder, "cpu.max", "", 0, HUGE_VAL), read_word(folder, "cpu.max", "", 1, 0));
}

double hsb_container_memory(const char *root)
{
    return fmax(0, fmin(least_limit(root, (hierarchy){"memory", memory_in_version_1}),
                        least_limit(root, (hierarchy){NULL, memory_in_version_2})));
}

double hsb_container_cores(const char *root)
{
    return fmin(least_limit(root, (hierarchy){"cpu", cores_in_version_1}),
                least_limit(root, (hierarchy){NULL, cores_in_version_2}));
}
