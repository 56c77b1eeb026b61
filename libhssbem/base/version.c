/* The version that the library was compiled as. */
#include "hssbem/library.h"

#define QUOTE(number) #number
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *hssbem_version(void)
{
    return DOTTED(HSSBEM_VERSION_MAJOR, HSSBEM_VERSION_MINOR, HSSBEM_VERSION_PATCH);
}

int hssbem_version_number(void)
{
    return HSSBEM_VERSION_NUMBER;
}
