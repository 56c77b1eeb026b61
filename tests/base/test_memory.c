/* Arenas, and the allocators that hosts lend them. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "hssbem/library.h"
#include "support/support.h"

START_TEST(blocks_are_zeroed_and_aligned)
{
    arena memory = {0};
    for (size_t count = 1; count < 200; count += 37) {
        const double *const block = HSB_ALLOCATE(&memory, count, double);
        ck_assert_uint_eq((uintptr_t)block % 64, 0);
        ck_assert_double_eq(block[count - 1], 0);
    }
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(a_size_that_overflows_is_refused)
{
    arena memory = {0};
    ck_assert_ptr_null(HSB_ALLOCATE(&memory, SIZE_MAX / 4, double));
    ASSERT_FAILS(hsb_arena_status(&memory), HSSBEM_ERROR_MEMORY, "out of memory");
}
END_TEST

static hssbem_status resize_and_drop(void *context)
{
    (void)context;
    arena memory = {0};
    int *const first = HSB_ALLOCATE(&memory, 2, int);
    int *const middle = HSB_ALLOCATE(&memory, 3, int);
    HSB_ALLOCATE(&memory, 5, int);
    if (hsb_arena_status(&memory) == HSSBEM_OK) {
        middle[2] = 7;
        const int *const grown = hsb_arena_resize(&memory, middle, 100, sizeof(int));
        hsb_arena_drop(&memory, first);
        ck_assert_int_eq(grown != NULL ? grown[2] : middle[2], 7);
        ck_assert_uint_eq(memory.byte_count, (grown != NULL ? 105 : 8) * sizeof(int));
    }
    const hssbem_status status = hsb_arena_status(&memory);
    hsb_arena_free(&memory);
    return status;
}

START_TEST(resizing_keeps_the_contents_and_nothing_leaks)
{
    fail_each_allocation(resize_and_drop, NULL);
}
END_TEST

typedef struct heap {
    size_t used;
    size_t limit;
} heap;

/* At an odd address, and dirty. */
static void *lend(void *context, size_t size)
{
    heap *const own = context;
    char *const memory = own->used + size <= own->limit ? malloc(size + 1) : NULL;
    own->used += memory != NULL ? size : 0;
    return memory != NULL ? memset(memory + 1, 0xff, size) : NULL;
}

static void take_back(void *context, void *memory, size_t size)
{
    ((heap *)context)->used -= size;
    free((char *)memory - 1);
}

START_TEST(each_block_goes_back_to_the_allocator_that_lent_it)
{
    heap heaps[2] = {{.limit = 2000}, {.limit = 2000}};
    arena memory = {0};
    HSB_ALLOCATE(&memory, 1, double);
    for (size_t h = 0; h < 2; h++) {
        ASSERT_OK(hssbem_set_allocator(lend, take_back, &heaps[h]));
        const double *const block = HSB_ALLOCATE(&memory, 100 + h, double);
        ck_assert(block != NULL && (uintptr_t)block % 64 == 0 && block[0] == 0 && block[99] == 0);
        ck_assert_uint_ge(heaps[h].used, 800);
    }
    ASSERT_FAILS(hssbem_set_allocator(lend, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "both");
    ck_assert_ptr_null(HSB_ALLOCATE(&memory, 200, double));
    ASSERT_FAILS(hsb_arena_status(&memory), HSSBEM_ERROR_MEMORY, "out of memory");
    ASSERT_OK(hssbem_set_allocator(NULL, NULL, NULL));
    ck_assert_ptr_nonnull(HSB_ALLOCATE(&memory, 200, double));
    hsb_arena_free(&memory);
    ck_assert(heaps[0].used == 0 && heaps[1].used == 0);
}
END_TEST

START_TEST(the_allocator_reads_back)
{
    int heap_context = 0;
    hssbem_allocate_callback allocate = lend;
    hssbem_release_callback release = take_back;
    void *context = &heap_context;
    ASSERT_OK(hssbem_get_allocator(&allocate, &release, &context));
    ck_assert(allocate == NULL && release == NULL && context == NULL);
    ASSERT_OK(hssbem_set_allocator(lend, take_back, &heap_context));
    ASSERT_OK(hssbem_get_allocator(&allocate, &release, &context));
    ASSERT_OK(hssbem_get_allocator(NULL, NULL, NULL));
    ASSERT_OK(hssbem_set_allocator(NULL, NULL, NULL));
    ck_assert(allocate == lend && release == take_back && context == &heap_context);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, blocks_are_zeroed_and_aligned);
    tcase_add_test(tests, each_block_goes_back_to_the_allocator_that_lent_it);
    tcase_add_test(tests, a_size_that_overflows_is_refused);
    tcase_add_test(tests, resizing_keeps_the_contents_and_nothing_leaks);
    tcase_add_test(tests, the_allocator_reads_back);
}
