/* Writes a file beside its destination, and renames it when it is whole. */
#include "output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"

static char destination[PATH_MAX];
static char draft[PATH_MAX + NAME_MAX]; /* This path is empty unless a draft is open. */

void discard_draft(void)
{
    if (draft[0] != '\0') {
        unlink(draft);
    }
}

const char *file_name(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

char *resolved_path(const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved) != NULL) {
        return format_text("%s", resolved);
    }
    char *const folder = format_text("%.*s.", (int)(file_name(path) - path), path);
    const bool has_folder = realpath(folder, resolved) != NULL;
    free(folder);
    return has_folder ? format_text("%s/%s", resolved, file_name(path)) : format_text("%s", path);
}

/* `old` describes the file to be replaced, or is NULL if there is none. A link to that file stays a link, and the file
 * keeps its permissions. */
static FILE *open_draft(const char *path, const struct stat *old)
{
    static bool is_watched;
    is_watched = is_watched || atexit(discard_draft) == 0;
    if (old == NULL) {
        snprintf(destination, sizeof destination, "%s", path);
    } else if (access(path, W_OK) != 0 || realpath(path, destination) == NULL) {
        return NULL;
    }
    snprintf(draft, sizeof draft, "%.*s.hssbem-XXXXXX.tmp", (int)(file_name(destination) - destination), destination);
    const int descriptor = mkstemps(draft, (int)strlen(".tmp"));
    if (descriptor < 0) {
        draft[0] = '\0';
        return NULL;
    }
    const mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, old != NULL ? old->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
    return fdopen(descriptor, "wb");
}

FILE *open_output(const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    FILE *stream = NULL;
    if (strcmp(path, "/dev/stdout") == 0) { /* This path may lead to a file that is not ours to replace. */
        fflush(stdout);
        const int descriptor = dup(STDOUT_FILENO);
        stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    } else {
        stream = exists && !S_ISREG(old.st_mode) ? fopen(path, "wb") : open_draft(path, exists ? &old : NULL);
    }
    if (stream == NULL) {
        fail(EXIT_FILE, "cannot write %s: %s", path, strerror(errno));
    }
    return stream;
}

void close_output(FILE *stream, const char *path)
{
    const bool is_draft = draft[0] != '\0';
    if (fflush(stream) != 0 || ferror(stream) || (is_draft && fsync(fileno(stream)) != 0) || fclose(stream) != 0 ||
        (is_draft && rename(draft, destination) != 0)) {
        fail(EXIT_FILE, "cannot write %s: %s", path, strerror(errno));
    }
    draft[0] = '\0';
}

/* Returns the path's extension, or the end of the path if it has none. */
static const char *extension_of(const char *path)
{
    const size_t length = strlen(".nii.gz");
    if (strlen(path) >= length && strcasecmp(path + strlen(path) - length, ".nii.gz") == 0) {
        return path + strlen(path) - length;
    }
    const char *const dot = strrchr(file_name(path), '.');
    return dot != NULL ? dot : path + strlen(path);
}

bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(extension_of(path), extension) == 0;
}

bool names_a_mesh(const char *path)
{
    static const char *const extensions[] = {".obj", ".stl", ".ply", ".off", ".vtk", ".vtp", ".vtu", ".msh"};
    bool found = false;
    for (size_t e = 0; e < sizeof extensions / sizeof *extensions; e++) {
        found |= has_extension(path, extensions[e]);
    }
    return found;
}

char *frame_path(const char *path, size_t frame)
{
    if (frame == ONLY_FRAME) {
        return copy_text(path, path + strlen(path));
    }
    return format_text("%.*s_%04zu%s", (int)(extension_of(path) - path), path, frame, extension_of(path));
}
