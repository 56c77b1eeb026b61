/* Check runs each test in a process of its own. This hands the models that one has built to the later ones. */
#ifndef TESTS_SUPPORT_MODEL_CACHE_H
#define TESTS_SUPPORT_MODEL_CACHE_H

#include "hssbem.h"

/* The cache is a temporary file, which lasts for one run of one program. While it is closed, every model is built. */
void open_model_cache(void);
void close_model_cache(void);

/* A test gets each cached model only once, so two that it compares never come from the same build. */
hssbem_model *load_or_build_model(const hssbem_builder *builder);

#endif
