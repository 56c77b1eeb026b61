/* Keeps the list of staged files, and publishes or discards them. */
#include "staging.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "output.h"

typedef struct staged_file {
    char *draft;
    char *destination;
    struct staged_file *next;
} staged_file;

/* A rename cannot leave its file system, so each folder of destinations has a hidden folder of its own. */
typedef struct hidden_folder {
    char *path;
    struct hidden_folder *next;
} hidden_folder;

static const char hidden_name[] = ".hssbem-XXXXXX";
static staged_file *files;
static staged_file **end_of_files = &files;
static hidden_folder *folders;
static volatile sig_atomic_t caught_signal;

static void discard_staged(void)
{
    discard_draft();
    while (files != NULL) {
        staged_file *const file = files;
        files = file->next;
        unlink(file->draft);
        free(file->draft);
        free(file->destination);
        free(file);
    }
    end_of_files = &files;
    while (folders != NULL) {
        hidden_folder *const folder = folders;
        folders = folder->next;
        rmdir(folder->path);
        free(folder->path);
        free(folder);
    }
}

static void note_signal(int number)
{
    caught_signal = number;
}

/* A signal that is ignored, as under nohup, stays so. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = note_signal;
            action.sa_flags = SA_RESTART;
            sigaction(numbers[i], &action, NULL);
        }
    }
}

static const char *folder_beside(const char *destination)
{
    const size_t length = (size_t)(file_name(destination) - destination);
    for (const hidden_folder *folder = folders; folder != NULL; folder = folder->next) {
        if (strlen(folder->path) == length + strlen(hidden_name) && strncmp(folder->path, destination, length) == 0) {
            return folder->path;
        }
    }
    if (folders == NULL) {
        catch_signals();
        atexit(discard_staged);
    }
    char *const path = format_text("%.*s%s", (int)length, destination, hidden_name);
    if (mkdtemp(path) == NULL) {
        fail(EXIT_FILE, "cannot write %s: %s", destination, strerror(errno));
    }
    hidden_folder *const folder = ALLOCATE(1, hidden_folder);
    *folder = (hidden_folder){path, folders};
    folders = folder;
    return path;
}

static char *staged_path(const char *path)
{
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode)) { /* A pipe or a device cannot be replaced. */
        return format_text("%s", path);
    }
    staged_file *const file = ALLOCATE(1, staged_file);
    file->destination = resolved_path(path);
    file->draft = format_text("%s/%s", folder_beside(file->destination), file_name(path));
    *end_of_files = file;
    end_of_files = &file->next;
    return format_text("%s", file->draft);
}

char *path_to_write(const char *path, size_t frame)
{
    char *const numbered = frame_path(path, frame);
    if (frame == ONLY_FRAME) {
        return numbered;
    }
    char *const staged = staged_path(numbered);
    free(numbered);
    return staged;
}

static void put_json_text(FILE *stream, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c != '\0'; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\') {
            fprintf(stream, "\\u%04x", *c);
        } else {
            putc(*c, stream);
        }
    }
}

void write_series_index(const char *path, size_t frame_count, double seconds_apart)
{
    if (!has_extension(path, ".vtk")) {
        return;
    }
    char *const name_of_index = format_text("%s.series", path);
    char *const index = staged_path(name_of_index);
    FILE *const stream = open_output(index);
    fputs("{\"file-series-version\": \"1.0\", \"files\": [\n", stream);
    for (size_t frame = 0; frame < frame_count; frame++) {
        char *const name = frame_path(file_name(path), frame);
        fputs("  {\"name\": \"", stream);
        put_json_text(stream, name);
        fprintf(stream, "\", \"time\": %.9g}%s\n", (double)frame * seconds_apart, frame + 1 < frame_count ? "," : "");
        free(name);
    }
    fputs("]}\n", stream);
    close_output(stream, index);
    free(index);
    free(name_of_index);
}

void stop_if_interrupted(void)
{
    if (caught_signal != 0) {
        discard_staged();
        fflush(stdout);
        signal(caught_signal, SIG_DFL);
        raise(caught_signal);
    }
}

/* An index is staged after its frames. The old one goes first, so that not even a crash leaves it over a mixture. */
void publish_staged(void)
{
    stop_if_interrupted();
    for (const staged_file *file = files; file != NULL; file = file->next) {
        struct stat old;
        if (stat(file->destination, &old) == 0) {
            chmod(file->draft, old.st_mode & ACCESSPERMS);
        }
        if (has_extension(file->destination, ".series")) {
            unlink(file->destination);
        }
    }
    for (const staged_file *file = files; file != NULL; file = file->next) {
        if (rename(file->draft, file->destination) != 0) {
            fail(EXIT_FILE, "cannot write %s: %s", file->destination, strerror(errno));
        }
    }
    discard_staged();
}
