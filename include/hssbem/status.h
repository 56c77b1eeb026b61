/* How calls report failure. */
#ifndef HSSBEM_STATUS_H
#define HSSBEM_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hssbem_status {
    HSSBEM_OK = 0,
    HSSBEM_ERROR_ARGUMENT = 1,      /* NULL, NaN, or a value or index out of range */
    HSSBEM_ERROR_MEMORY = 2,        /* the work does not fit in memory */
    HSSBEM_ERROR_NOT_FOUND = 3,     /* no such file or folder */
    HSSBEM_ERROR_CORRUPT = 4,       /* a file is truncated, altered or of another kind */
    HSSBEM_ERROR_TOO_NEW = 5,       /* a model was saved by a later release */
    HSSBEM_ERROR_BAD_MESH = 6,      /* a surface does not bound a solid */
    HSSBEM_ERROR_UNCONSTRAINED = 7, /* a body is free to drift or spin */
    HSSBEM_ERROR_CAPACITY = 8,      /* more than was reserved, or than a stated limit */
    HSSBEM_ERROR_UNSUPPORTED = 9,   /* a feature that this method or file format does not have */
    HSSBEM_ERROR_CANCELLED = 10,    /* the progress callback asked to stop */
    HSSBEM_ERROR_IO = 11            /* the system refused a read or a write */
} hssbem_status;

/* Returns the cause of the last failure on this thread and, where there is one, the cure. The text is never NULL,
 * belongs to the library, and lasts until the next call on this thread that fails or is not frame-safe. Frame-safe. */
const char *hssbem_error_message(void);

/* Returns the name of a status, such as "HSSBEM_ERROR_ARGUMENT", or "unknown status" for any other number. The text is
 * constant and never NULL. Frame-safe. */
const char *hssbem_status_name(hssbem_status status);

#ifdef __cplusplus
}
#endif

#endif
