/* The limits that Linux's control groups put on this process. Each is the least over its groups, of version 1 or 2, and
 * over their ancestors. It is HUGE_VAL where there is none, as on other systems.
 *
 * `root` goes before every path, and is empty except in tests. */
#ifndef HSB_BASE_SYSTEM_CONTAINER_H
#define HSB_BASE_SYSTEM_CONTAINER_H

/* Returns the bytes that are left. Cached files count as free, since the kernel gives them up. */
double hsb_container_memory(const char *root);

/* Returns the quota of processor time, in cores. It need not be whole. */
double hsb_container_cores(const char *root);

/* Returns the count after `label` at the start of a line in one of Linux's status files, or `otherwise`. */
double hsb_read_figure(const char *folder, const char *name, const char *label, double otherwise);

#endif
