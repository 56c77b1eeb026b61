/* What the options of solve set on the body as a whole, and the landmarks inside it. */
#ifndef TOOLS_SETTINGS_H
#define TOOLS_SETTINGS_H

#include <hssbem.h>

#include "pose.h"

/* Gravity, cavities, poses, large rotation, free motions and damping. Returns the body's pose. */
pose apply_settings(const arguments *given, hssbem_body *body);

/* After the settings. They are the body's only rows, three for each. Returns how many there are. */
size_t apply_landmarks(const arguments *given, hssbem_body *body);

#endif
