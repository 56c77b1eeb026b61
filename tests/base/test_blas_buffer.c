/* Under a limit that leaves no room for the buffer of BLAS, a build fails at once, where OpenBLAS would try for ever.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/organ.h"

enum { ROOM_BYTES = 64 << 20, PATIENCE_SECONDS = 60 };

/* Returns the size of the address space, or 0 where the system does not tell it. */
static rlim_t mapped_bytes(void)
{
    char line[128] = "";
    FILE *const file = fopen("/proc/self/statm", "r");
    if (file != NULL) {
        ck_assert(fgets(line, sizeof line, file) != NULL && fclose(file) == 0);
    }
    return (rlim_t)strtoull(line, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

START_TEST(a_build_without_room_for_blas_is_refused_and_works_once_there_is_room)
{
    const rlim_t mapped = mapped_bytes();
    if (mapped == 0 || mapped > (rlim_t)1 << 40) { /* A sanitizer maps terabytes, and aborts where malloc would fail. */
        puts("skipped: the limit on the address space, whose size is unknown or is a sanitizer's");
        fflush(stdout);
        return;
    }
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){1, 1, 1}, 1, 1, 1), (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
    hssbem_model *model = NULL;
    struct rlimit usual;
    alarm(PATIENCE_SECONDS);
    ck_assert(getrlimit(RLIMIT_AS, &usual) == 0 &&
              setrlimit(RLIMIT_AS, &(struct rlimit){mapped + ROOM_BYTES, usual.rlim_max}) == 0);
    const hssbem_status status = hssbem_model_build(builder, &model);
    ck_assert(setrlimit(RLIMIT_AS, &usual) == 0);
    ASSERT_FAILS(status, HSSBEM_ERROR_MEMORY, "BLAS needs 132 MiB");
    ASSERT_OK(hssbem_model_build(builder, &model));
    alarm(0);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_build_without_room_for_blas_is_refused_and_works_once_there_is_room);
}
