/* The limits of control groups, read from mock trees that are laid out as Linux lays out the real ones. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/system/container.h"
#include "base/system/system.h"
#include "support/support.h"

enum { MAX_PATHS = 40, LONG_LINE = 3 * PATH_SIZE };

#define UNIFIED "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 master:1 - cgroup2 cgroup2 rw,nsdelegate\n"

static char root[] = "container-XXXXXX";
static char made[MAX_PATHS][PATH_SIZE];
static size_t made_count;

static void make_root(void)
{
    strcpy(root, "container-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(root));
}

static void remove_tree(void)
{
    while (made_count > 0) {
        remove(made[--made_count]);
    }
    ck_assert_int_eq(remove(root), 0);
}

static void remember(const char *path)
{
    ck_assert_uint_lt(made_count, MAX_PATHS);
    snprintf(made[made_count++], PATH_SIZE, "%s", path);
}

static void put(const char *name, const char *text)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU) == 0) {
            remember(path);
        }
        *slash = '/';
    }
    FILE *const file = fopen(path, "w");
    ck_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
    remember(path);
}

static void expect_limits(double bytes, double cores)
{
    ck_assert_double_eq(hsb_container_memory(root), bytes);
    ck_assert_double_eq(hsb_container_cores(root), cores);
}

START_TEST(a_system_without_groups_has_no_limits)
{
    expect_limits(HUGE_VAL, HUGE_VAL);
    put("proc/self/cgroup", "0::/\n");
    expect_limits(HUGE_VAL, HUGE_VAL);
}
END_TEST

START_TEST(version_2_is_read_at_the_top_of_a_namespace)
{
    put("proc/self/cgroup", "0::/\n");
    put("proc/self/mountinfo", UNIFIED);
    put("sys/fs/cgroup/memory.max", "max\n");
    put("sys/fs/cgroup/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/memory.stat", "anon_thp 7\nanon 1000\nfile 5000\nshmem 200\n");
    expect_limits(HUGE_VAL, HUGE_VAL);
    put("sys/fs/cgroup/memory.max", "8000001200\n");
    put("sys/fs/cgroup/cpu.max", "75000 50000\n");
    expect_limits(8e9, 1.5);
    put("sys/fs/cgroup/memory.high", "1000\n");
    expect_limits(0, 1.5);
}
END_TEST

/* The pod has the higher limit, but its other containers have used most of it. */
START_TEST(the_tightest_ancestor_decides)
{
    put("proc/self/cgroup", "0::/pods/pod:1/ours\n");
    put("proc/self/mountinfo", UNIFIED);
    put("sys/fs/cgroup/pods/cpu.max", "200000 100000\n");
    put("sys/fs/cgroup/pods/pod:1/memory.max", "9000\n");
    put("sys/fs/cgroup/pods/pod:1/memory.stat", "anon 7000\n");
    put("sys/fs/cgroup/pods/pod:1/ours/memory.max", "5000\n");
    put("sys/fs/cgroup/pods/pod:1/ours/memory.stat", "anon 1000\n");
    put("sys/fs/cgroup/pods/pod:1/ours/cpu.max", "400000 100000\n");
    put("sys/fs/cgroup/pods/pod:1/other/cpu.max", "1000 100000\n");
    put("sys/fs/memory.max", "1\n");
    expect_limits(2000, 2);
}
END_TEST

START_TEST(version_1_is_read_where_a_container_mounts_its_own_group)
{
    put("proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/docker/a/job\n3:memory:/docker/a\n0::/\n");
    put("proc/self/mountinfo", "1 0 0:1 / /cpuset rw - cgroup cgroup rw,cpuset\n"
                               "2 0 0:2 /docker/a /cpu,cpuacct ro master:2 - cgroup cgroup rw,cpuacct,cpu\n"
                               "3 0 0:3 /docker/a /memory ro - cgroup none rw,memory\n" UNIFIED);
    put("cpuset/cpu.cfs_quota_us", "1000\n");
    put("cpuset/cpu.cfs_period_us", "100000\n");
    put("cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    put("memory/memory.limit_in_bytes", "6000\n");
    expect_limits(6000, HUGE_VAL);
    put("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "200000\n");
    put("memory/memory.stat",
        "rss 1\nhierarchical_memory_limit 4000\ntotal_cache 900\ntotal_rss 500\ntotal_shmem 30\n");
    expect_limits(3470, 0.25);
}
END_TEST

START_TEST(a_mount_is_found_after_a_long_line_and_with_a_space_in_its_path)
{
    static char mounts[2 * LONG_LINE];
    snprintf(mounts, sizeof mounts, "1 0 0:1 / / rw - overlay overlay lowerdir=%0*d\n%s", LONG_LINE, 0,
             "2 1 0:2 /a\\040b /my\\040groups rw - cgroup2 none rw\n");
    put("proc/self/mountinfo", mounts);
    put("proc/self/cgroup", "0::/a b/c\n");
    put("my groups/c/memory.max", "123\n");
    expect_limits(123, HUGE_VAL);
}
END_TEST

START_TEST(the_limits_of_other_groups_do_not_count)
{
    put("groups/memory.max", "1\n");
    put("proc/self/mountinfo", "2 1 0:2 /job /groups rw - cgroup2 none rw\n");
    put("proc/self/cgroup", "0::/jobs\n");
    expect_limits(HUGE_VAL, HUGE_VAL);
    put("proc/self/mountinfo", "2 1 0:2 / /groups rw - cgroup2 none rw\n");
    put("proc/self/cgroup", "0::/../outside\n");
    expect_limits(HUGE_VAL, HUGE_VAL);
}
END_TEST

START_TEST(broken_lines_are_passed_over)
{
    put("proc/self/cgroup", "\n7\n6:cpu\n2:memory:/\n0::/");
    put("proc/self/mountinfo", "\n - \n1 2 - cgroup2\n1 2 3 / /a\\04 - cgroup\n" UNIFIED);
    put("sys/fs/cgroup/cpu.max", "100000\n");
    put("sys/fs/cgroup/memory.high", "");
    put("sys/fs/cgroup/memory.max", "50");
    expect_limits(50, HUGE_VAL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_root, remove_tree);
    tcase_add_test(tests, a_system_without_groups_has_no_limits);
    tcase_add_test(tests, version_2_is_read_at_the_top_of_a_namespace);
    tcase_add_test(tests, the_tightest_ancestor_decides);
    tcase_add_test(tests, version_1_is_read_where_a_container_mounts_its_own_group);
    tcase_add_test(tests, a_mount_is_found_after_a_long_line_and_with_a_space_in_its_path);
    tcase_add_test(tests, the_limits_of_other_groups_do_not_count);
    tcase_add_test(tests, broken_lines_are_passed_over);
}
