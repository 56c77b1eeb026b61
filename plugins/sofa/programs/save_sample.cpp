/* Saves the model that the sample scene loads. */
#include <cstdio>

#include "programs/load_case.h"

int main()
try {
    save_model(crescent_case(), "crescent.hssbem");
    return 0;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
