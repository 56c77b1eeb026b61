/* This takes the place of photograph.c where there is no PNG library. */
#include "photograph.h"

hssbem_status photograph(const subject *shown, const char *folder, const char *name)
{
    (void)shown;
    (void)folder;
    (void)name;
    return HSSBEM_OK;
}
