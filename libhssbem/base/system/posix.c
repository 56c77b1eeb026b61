/* The system calls, on POSIX. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/system/system.h"

enum {
    HUGE_PAGE = 2 << 20,
    MAX_LINKS = 40 /* as many as Linux follows in one path */
};

double hsb_system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void hsb_prefer_huge_pages(char *memory, size_t byte_count)
{
#ifdef MADV_HUGEPAGE
    if (byte_count >= 2 * (size_t)HUGE_PAGE) {
        const size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
        madvise(memory + skipped, (byte_count - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
#else
    (void)memory;
    (void)byte_count;
#endif
}

void hsb_describe_errno(int error, size_t size, char *text)
{
    strerror_r(error, text, size);
}

size_t hsb_folder_length(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash != NULL ? (size_t)(slash - path) + 1 : 0;
}

int hsb_open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool hsb_is_special(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && !S_ISREG(about.st_mode);
}

FILE *hsb_open_special(const char *path)
{
    return fopen(path, "wbe");
}

/* Not realpath, which needs a file at the end of the links. */
bool hsb_find_writable(const char *path, char target[PATH_SIZE])
{
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 && errno != ENOENT) {
        return false;
    }
    char link[PATH_SIZE];
    const char *next = path;
    size_t kept = 0;
    for (int depth = 0; depth <= MAX_LINKS; depth++) {
        if (kept + strlen(next) >= PATH_SIZE) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(target + kept, next, strlen(next) + 1);
        const ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0) {
            return true;
        }
        link[length] = '\0';
        next = link;
        kept = link[0] == '/' ? 0 : hsb_folder_length(target);
    }
    errno = ELOOP;
    return false;
}

/* Not mkstemp, whose files ignore the umask. */
FILE *hsb_create_successor(const char *path, const char *target)
{
    FILE *const stream = fopen(path, "wbxe");
    struct stat old;
    if (stream != NULL && stat(target, &old) == 0) { /* It fails only where a file system has no permissions. */
        fchmod(fileno(stream), old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    return stream;
}

bool hsb_sync_file(FILE *stream)
{
    return fsync(fileno(stream)) == 0;
}

bool hsb_replace_file(const char *path, const char *target)
{
    return rename(path, target) == 0;
}

void hsb_remove_file(const char *path)
{
    unlink(path);
}
