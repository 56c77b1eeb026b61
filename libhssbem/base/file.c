/* Whole files. */
#include "base/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/system/system.h"

enum {
    LARGEST_READ = 1 << 30, /* Windows counts the bytes in an int */
    TEMPORARY_NAME_SIZE = 64
};

static hssbem_status system_failure(const char *verb, const char *path, int error)
{
    char reason[128] = "";
    hsb_describe_errno(error, sizeof reason, reason);
    hsb_set_message("cannot %s %s: %s", verb, path, reason);
    return error == ENOENT || error == ENOTDIR ? HSSBEM_ERROR_NOT_FOUND : HSSBEM_ERROR_IO;
}

static hssbem_status read_open_file(int file, const char *path, size_t max_bytes, size_t wanted, arena *owner,
                                    file_contents *contents)
{
    struct stat about;
    if (fstat(file, &about) != 0) {
        return system_failure("read", path, errno);
    }
    if (!S_ISREG(about.st_mode)) {
        return HSB_FAIL(HSSBEM_ERROR_IO, "cannot read %s: it is a %s, not a file", path,
                        S_ISDIR(about.st_mode) ? "folder" : "device or a pipe");
    }
    if ((uintmax_t)about.st_size > max_bytes) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "cannot read %s: its %jd bytes are past the limit of %zu", path,
                        (intmax_t)about.st_size, max_bytes);
    }
    const size_t size = size_min((size_t)about.st_size, wanted);
    char *const bytes = HSB_ALLOCATE(owner, size + 1, char);
    HSB_TRY(hsb_arena_status(owner));
    size_t done = 0;
    for (ssize_t count = 1; done < size && count != 0;) {
        count = read(file, bytes + done, (unsigned)size_min(size - done, LARGEST_READ));
        if (count < 0 && errno != EINTR) {
            return system_failure("read", path, errno);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    *contents = (file_contents){bytes, done};
    return HSSBEM_OK;
}

static hssbem_status read_named_file(const char *path, size_t max_bytes, size_t wanted, arena *owner,
                                     file_contents *contents)
{
    const int file = hsb_open_to_read(path);
    if (file < 0) {
        return system_failure("read", path, errno);
    }
    const hssbem_status status = read_open_file(file, path, max_bytes, wanted, owner, contents);
    close(file);
    return status;
}

hssbem_status hsb_read_file(const char *path, size_t max_bytes, arena *owner, file_contents *contents)
{
    return read_named_file(path, max_bytes, SIZE_MAX, owner, contents);
}

hssbem_status hsb_read_file_start(const char *path, size_t size, arena *owner, file_contents *contents)
{
    return read_named_file(path, SIZE_MAX, size, owner, contents);
}

static FILE *create_beside(const char *target, char *name, size_t name_size)
{
    static atomic_uint serial;
    FILE *stream = NULL;
    do {
        snprintf(name, name_size, "%.*s.hssbem-%ld-%u.tmp", (int)hsb_folder_length(target), target, (long)getpid(),
                 serial++);
        stream = hsb_create_successor(name, target);
    } while (stream == NULL && errno == EEXIST);
    return stream;
}

static hssbem_status fill_and_close(FILE *stream, const char *path, bool on_disk, file_writer writer,
                                    const void *context)
{
    hssbem_status status = writer(stream, context);
    if (status == HSSBEM_OK && (fflush(stream) != 0 || ferror(stream) || (on_disk && !hsb_sync_file(stream)))) {
        status = system_failure("write", path, errno);
    }
    if (fclose(stream) != 0 && status == HSSBEM_OK) {
        status = system_failure("write", path, errno);
    }
    return status;
}

hssbem_status hsb_write_file(const char *path, file_writer writer, const void *context)
{
    if (hsb_is_special(path)) {
        FILE *const device = hsb_open_special(path);
        return device != NULL ? fill_and_close(device, path, false, writer, context)
                              : system_failure("write", path, errno);
    }
    char target[PATH_SIZE];
    if (!hsb_find_writable(path, target)) {
        return system_failure("write", path, errno);
    }
    char temporary[PATH_SIZE + TEMPORARY_NAME_SIZE];
    FILE *const stream = create_beside(target, temporary, sizeof temporary);
    if (stream == NULL) {
        return system_failure("write", path, errno);
    }
    hssbem_status status = fill_and_close(stream, path, true, writer, context);
    if (status == HSSBEM_OK && !hsb_replace_file(temporary, target)) {
        status = system_failure("write", path, errno);
    }
    if (status != HSSBEM_OK) {
        hsb_remove_file(temporary);
    }
    return status;
}
