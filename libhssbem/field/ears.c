/* Choosing an ear. */
#include "field/ears.h"

#include <string.h>

/* The whole triangle has a size of 1, and this is far above the rounding of weights in it. */
static const double NOTHING = 1e-9;

static double turn(polygon_corner a, polygon_corner b, polygon_corner c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static double gap(polygon_corner a, polygon_corner b)
{
    return fabs(a.x - b.x) + fabs(a.y - b.y);
}

static bool blocks(const polygon_corner ear[3], polygon_corner other)
{
    bool is_in = true;
    for (size_t k = 0; k < 3; k++) {
        is_in = is_in && gap(ear[k], other) > NOTHING && turn(ear[k], ear[(k + 1) % 3], other) > -NOTHING;
    }
    return is_in;
}

/* A true ear scores by its shape. Failing those the smallest triangle is best, unless it would bridge a slit. */
static double score(size_t count, const polygon_corner *corners, const polygon_corner ear[3])
{
    const double area = turn(ear[0], ear[1], ear[2]);
    bool is_ear = area > NOTHING;
    for (size_t i = 0; is_ear && i < count; i++) {
        is_ear = !blocks(ear, corners[i]);
    }
    const double perimeter = gap(ear[0], ear[1]) + gap(ear[1], ear[2]) + gap(ear[2], ear[0]);
    const bool folds_back = gap(ear[0], ear[2]) < gap(ear[0], ear[1]) + gap(ear[1], ear[2]) - NOTHING;
    return is_ear ? area / (perimeter * perimeter) : -fabs(area) - folds_back;
}

triangle hsb_clip_ear(size_t count, polygon_corner *corners)
{
    triangle ear = {{0}};
    size_t tip = 0;
    double best = -HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        const polygon_corner three[3] = {corners[(i + count - 1) % count], corners[i], corners[(i + 1) % count]};
        const double own = score(count, corners, three);
        if (i == 0 || own > best) {
            ear = (triangle){{three[0].vertex, three[1].vertex, three[2].vertex}};
            tip = i;
            best = own;
        }
    }
    memmove(corners + tip, corners + tip + 1, (count - tip - 1) * sizeof *corners);
    return ear;
}
