/* What the options of solve set on the body as a whole, and the landmarks inside it. */
#ifndef TOOLS_SETTINGS_H
#define TOOLS_SETTINGS_H

#include <hssbem.h>

#include "pose.h"
#include "table.h"

/* Sets gravity, cavities, poses, finite strain, free motions and damping. Returns the body's pose. */
pose apply_settings(const arguments *given, hssbem_body *body);

/* Returns the landmarks of --landmark-file, and then those of each --landmark. `targets` is a --landmark-targets for
 * the file, or NULL. The caller frees them. */
landmark_pairs gather_landmarks(const arguments *given, const given_option *targets);

/* Call this after apply_settings. The landmarks are the body's only rows, three for each. Returns how many there
 * are. */
size_t apply_landmarks(const arguments *given, hssbem_body *body);

#endif
