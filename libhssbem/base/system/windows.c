/* The system calls, on Windows, where only the wide ones reach every file. */
#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <sys/stat.h>
#include <wchar.h>
#include <windows.h>

#include "base/system/system.h"

double hsb_system_seconds(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER ticks_per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_per_second);
    return (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

/* Large pages need a privilege that programs seldom have. */
void hsb_prefer_huge_pages(char *memory, size_t byte_count)
{
    (void)memory;
    (void)byte_count;
}

void hsb_describe_errno(int error, size_t size, char *text)
{
    snprintf(text, size, "%s", error == EILSEQ ? "the path is not in UTF-8" : strerror(error));
}

size_t hsb_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && strchr("/\\:", path[length - 1]) == NULL) {
        length--;
    }
    return length;
}

static bool widen(const char *path, wchar_t wide[PATH_SIZE])
{
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, PATH_SIZE) == 0) {
        errno = GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ;
        return false;
    }
    return true;
}

static bool is_folder(const wchar_t *path)
{
    const DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

static int open_file(const char *path, int flags)
{
    wchar_t wide[PATH_SIZE];
    if (!widen(path, wide)) {
        return -1;
    }
    if (is_folder(wide)) {
        errno = EISDIR; /* where _wopen would blame permissions */
        return -1;
    }
    return _wopen(wide, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
}

static FILE *open_stream(const char *path, int flags)
{
    const int file = open_file(path, _O_WRONLY | flags);
    FILE *const stream = file >= 0 ? _fdopen(file, "wb") : NULL;
    if (file >= 0 && stream == NULL) {
        _close(file);
    }
    return stream;
}

int hsb_open_to_read(const char *path)
{
    return open_file(path, _O_RDONLY);
}

bool hsb_is_special(const char *path)
{
    static const wchar_t devices[] = L"\\\\.\\";
    wchar_t wide[PATH_SIZE];
    wchar_t full[PATH_SIZE] = L"";
    return widen(path, wide) && (is_folder(wide) || (GetFullPathNameW(wide, PATH_SIZE, full, NULL) < PATH_SIZE &&
                                                     wcsncmp(full, devices, wcslen(devices)) == 0));
}

FILE *hsb_open_special(const char *path)
{
    return open_stream(path, 0);
}

bool hsb_find_writable(const char *path, char target[PATH_SIZE])
{
    wchar_t final[PATH_SIZE];
    DWORD length = 0;
    const int file = open_file(path, _O_WRONLY);
    if (file >= 0) {
        const intptr_t handle = _get_osfhandle(file);
        length = GetFinalPathNameByHandleW((HANDLE)handle, final, PATH_SIZE, 0);
        _close(file);
    } else if (errno != ENOENT) {
        return false;
    }
    const bool fits = length > 0 && length < PATH_SIZE
                          ? WideCharToMultiByte(CP_UTF8, 0, final, -1, target, PATH_SIZE, NULL, NULL) > 0
                          : snprintf(target, PATH_SIZE, "%s", path) < PATH_SIZE;
    if (!fits) {
        errno = ENAMETOOLONG;
    }
    return fits;
}

/* The new file takes the permissions that its folder hands down. */
FILE *hsb_create_successor(const char *path, const char *target)
{
    (void)target;
    return open_stream(path, _O_CREAT | _O_EXCL);
}

bool hsb_sync_file(FILE *stream)
{
    return _commit(_fileno(stream)) == 0;
}

static int errno_of(DWORD error)
{
    switch (error) {
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    default:
        return EIO;
    }
}

/* Not ReplaceFile, which takes several steps and can stop between them. */
bool hsb_replace_file(const char *path, const char *target)
{
    wchar_t from[PATH_SIZE];
    wchar_t to[PATH_SIZE];
    if (!widen(path, from) || !widen(target, to)) {
        return false;
    }
    if (!MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
        errno = errno_of(GetLastError());
        return false;
    }
    return true;
}

void hsb_remove_file(const char *path)
{
    wchar_t wide[PATH_SIZE];
    if (widen(path, wide)) {
        DeleteFileW(wide);
    }
}
