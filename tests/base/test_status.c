/* The names of the statuses. */
#include "support/support.h"

#define ASSERT_NAMED(status) ck_assert_str_eq(hssbem_status_name(status), #status)

START_TEST(each_status_is_named_as_it_is_spelt)
{
    ASSERT_NAMED(HSSBEM_OK);
    ASSERT_NAMED(HSSBEM_ERROR_ARGUMENT);
    ASSERT_NAMED(HSSBEM_ERROR_MEMORY);
    ASSERT_NAMED(HSSBEM_ERROR_NOT_FOUND);
    ASSERT_NAMED(HSSBEM_ERROR_CORRUPT);
    ASSERT_NAMED(HSSBEM_ERROR_TOO_NEW);
    ASSERT_NAMED(HSSBEM_ERROR_BAD_MESH);
    ASSERT_NAMED(HSSBEM_ERROR_UNCONSTRAINED);
    ASSERT_NAMED(HSSBEM_ERROR_CAPACITY);
    ASSERT_NAMED(HSSBEM_ERROR_UNSUPPORTED);
    ASSERT_NAMED(HSSBEM_ERROR_CANCELLED);
    ASSERT_NAMED(HSSBEM_ERROR_IO);
    ck_assert_str_eq(hssbem_status_name((hssbem_status)99), "unknown status");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_status_is_named_as_it_is_spelt);
}
