/* Refuses an output that cannot be written, or that would replace an input or another output. */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "console.h"
#include "output.h"

static bool is_same_file(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    if (stat(first, &a) == 0) {
        return stat(second, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    }
    if (strcmp(file_name(first), file_name(second)) != 0) {
        return false;
    }
    char *const resolved[] = {resolved_path(first), resolved_path(second)};
    const bool is_same = strcmp(resolved[0], resolved[1]) == 0;
    free(resolved[0]);
    free(resolved[1]);
    return is_same;
}

/* Numbers may follow a file's name, as in tumour.stl,50kPa, and the name may have commas itself. */
static bool names_file(const given_option *option, const char *path)
{
    if (option->value == NULL || is_named(option, "label")) {
        return false;
    }
    bool found = is_same_file(path, option->value);
    const char *comma = strchr(option->entry->argument, ',') != NULL ? strchr(option->value, ',') : NULL;
    for (; comma != NULL; comma = strchr(comma + 1, ',')) {
        char *const start = copy_text(option->value, comma);
        found |= is_same_file(path, start);
        free(start);
    }
    return found;
}

static void check_path(const arguments *given, const given_option *option, const char *path)
{
    bool is_taken = is_same_file(path, given->input);
    for (const given_option *other = given->options; other < given->options + given->count; other++) {
        is_taken |= other != option && names_file(other, path);
    }
    if (is_taken) {
        fail(EXIT_USAGE, "--%s would overwrite %s, which this command also uses: choose another name",
             option->entry->name, path);
    }
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (exists && S_ISDIR(about.st_mode)) {
        fail(EXIT_FILE, "cannot write %s: it is a folder", path);
    }
    char *const copy = format_text("%s", path);
    if (access(exists ? path : dirname(copy), W_OK) != 0) {
        fail(EXIT_FILE, "cannot write %s: %s", path, strerror(errno));
    }
    free(copy);
}

const char *output_path(const arguments *given, const char *name)
{
    const given_option *const option = find_option(given, name);
    return option != NULL ? output_path_of(given, option) : NULL;
}

const char *output_path_of(const arguments *given, const given_option *option)
{
    check_path(given, option, option->value);
    return option->value;
}

void check_series_paths(const arguments *given, const given_option *option, size_t frame_count)
{
    for (size_t frame = 0; frame < frame_count; frame++) {
        char *const path = frame_path(option->value, frame);
        check_path(given, option, path);
        free(path);
    }
    if (has_extension(option->value, ".vtk")) {
        char *const index = format_text("%s.series", option->value);
        check_path(given, option, index);
        free(index);
    }
    char *const beyond = frame_path(option->value, frame_count);
    if (access(beyond, F_OK) == 0) {
        warn("%s and any frames after it are of an earlier run, and will be left as they are", beyond);
    }
    free(beyond);
}
