// Reads the limits of control groups from folders that are laid out as the kernel's are.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define PROCESS_FOLDER "."
#include "runtime/linux/control-groups.c" // NOLINT(bugprone-suspicious-include)
#include "runtime/linux/kernel-text.c"    // NOLINT(bugprone-suspicious-include)

#include <ftw.h>

#define V2_MOUNT "30 24 0:26 / unified rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static char folder[PATH_MAX];

static int enter_new_folder(void **state) {
    (void)state;
    (void)snprintf(folder, sizeof folder, "%s/pencil-groups-XXXXXX", P_tmpdir);
    return !mkdtemp(folder) || chdir(folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *path, const char *text) {
    char parent[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        (void)snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static void version_2_takes_the_least_limit_above(void **state) {
    (void)state;
    put("cgroup", "0::/slice/job\n");
    put("mountinfo", "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n" V2_MOUNT);
    put("unified/slice/memory.max", "500000\n");
    put("unified/slice/job/memory.max", "max\n");
    put("unified/slice/job/memory.current", "9000\n");
    put("unified/slice/job/memory.stat", "anon 1\nactive_file 7\ninactive_file 2000\n");
    put("unified/slice/job/cpu.max", "250000 100000\n");
    assert_int_equal(group_memory_limit(), 500000);
    assert_int_equal(group_memory_use(), 7000);
    assert_int_equal(group_processor_limit(), 3);
    put("unified/slice/job/cpu.max", "max 100000\n");
    assert_int_equal(group_processor_limit(), NO_GROUP_VALUE);
}

static void version_2_in_a_container_is_the_top(void **state) {
    (void)state;
    put("cgroup", "0::/\n");
    put("mountinfo", V2_MOUNT);
    put("unified/memory.max", "4096\n");
    put("unified/cpu.max", "50000 100000\n");
    assert_int_equal(group_memory_limit(), 4096);
    assert_int_equal(group_processor_limit(), 1);
}

static void version_1_wins_where_both_are_mounted(void **state) {
    (void)state;
    put("cgroup", "0::/other\n5:cpuset:/\n4:cpu,cpuacct:/job\n3:memory:/job\n");
    put("mountinfo", V2_MOUNT "31 24 0:27 / cpuset rw - cgroup cgroup rw,cpuset\n"
                              "32 24 0:28 / cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                              "33 24 0:29 / memory rw - cgroup cgroup rw,memory\n");
    put("unified/other/memory.max", "1\n");
    put("memory/job/memory.stat", "cache 0\nhierarchical_memory_limit 8192\ntotal_inactive_file 5\n");
    put("memory/job/memory.usage_in_bytes", "105\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    put("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    assert_int_equal(group_memory_limit(), 8192);
    assert_int_equal(group_memory_use(), 100);
    assert_int_equal(group_processor_limit(), 2);
    put("cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(group_processor_limit(), NO_GROUP_VALUE);
}

static void a_mount_may_show_only_a_part_of_the_path(void **state) {
    (void)state;
    put("mountinfo", "33 24 0:29 /docker/abc memory rw - cgroup cgroup rw,memory\n");
    put("memory/memory.stat", "hierarchical_memory_limit 100\n");
    put("memory/child/memory.stat", "hierarchical_memory_limit 50\n");
    put("cgroup", "3:memory:/docker/abc/child\n");
    assert_int_equal(group_memory_limit(), 50);
    put("cgroup", "3:memory:/docker/abc\n");
    assert_int_equal(group_memory_limit(), 100);
    put("cgroup", "3:memory:/docker/abcd/child\n");
    assert_int_equal(group_memory_limit(), 100);
}

static void missing_and_odd_files_mean_no_limit(void **state) {
    (void)state;
    assert_int_equal(group_memory_limit(), NO_GROUP_VALUE);
    put("cgroup", "odd\n\n0::/job");
    put("mountinfo", "\n- cgroup2\n");
    assert_int_equal(group_memory_limit(), NO_GROUP_VALUE);
    assert_int_equal(group_memory_use(), NO_GROUP_VALUE);
    assert_int_equal(group_processor_limit(), NO_GROUP_VALUE);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(version_2_takes_the_least_limit_above), IN_FOLDER(version_2_in_a_container_is_the_top),
        IN_FOLDER(version_1_wins_where_both_are_mounted), IN_FOLDER(a_mount_may_show_only_a_part_of_the_path),
        IN_FOLDER(missing_and_odd_files_mean_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
