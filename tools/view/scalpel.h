/* The scalpel, and the thread that makes its cuts while the window goes on. */
#ifndef VIEW_SCALPEL_H
#define VIEW_SCALPEL_H

#include <pthread.h>
#include <stdatomic.h>

#include "specimen.h"

typedef struct scalpel {
    double length;
    double radius;
    hssbem_tool *tool; /* Its edge runs from its origin along z. */
    hssbem_blade *blade;
    hssbem_cutter *cutter;

    bool is_working;
    pthread_t worker;
    atomic_bool is_done;
    const hssbem_display *shown; /* The worker cuts this too, */
    hssbem_display *next;        /* into this. */
} scalpel;

void open_scalpel(scalpel *knife, const specimen *organ, double length);
void close_scalpel(scalpel *knife);

/* Call it after each step. When the organ has taken a cut, it returns the display to replace `shown`, and else NULL. */
hssbem_display *tend_scalpel(scalpel *knife, specimen *organ, const hssbem_display *shown);

/* Waits for the worker, and drops what it made. */
void halt_scalpel(scalpel *knife);

#endif
