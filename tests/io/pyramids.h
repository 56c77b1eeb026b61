/* One pyramid, on the square from (0, 0, 0) to (6, 6, 0) and with its tip at (3, 3, 4), in every format. */
#ifndef TESTS_IO_PYRAMIDS_H
#define TESTS_IO_PYRAMIDS_H

#include "io/files.h"

enum { PYRAMID_AREA = 96, PYRAMID_VOLUME = 48, TEXT_PYRAMID_COUNT = 24, PYRAMID_COUNT = 37 };

/* Fills the file, and returns a name for it. The text formats come first. */
const char *make_pyramid(size_t index, bytes *file);

#endif
