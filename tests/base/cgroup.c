#include "device/cgroup.h"
#include "scratch.h"
#include "support/test.h"

static int quota(void)
{
	return cgroup_cpu_quota(scratch_root());
}

TEST(no_files_no_quota)
{
	scratch_write("/proc/self/mountinfo", "35 24 0:30 / /missing rw - cgroup2 none rw\n");
	ck_assert_int_eq(quota(), NO_CPU_QUOTA);
	ck_assert_int_eq(cgroup_cpu_quota("/nonexistent"), NO_CPU_QUOTA);
}

TEST(version_2_rounds_up)
{
	static const struct {
		const char *cpu_max;
		int cpus;
	} cases[] = {
		{ "200000 100000\n", 2 },
		{ "150000 100000\n", 2 },
		{ "1000 100000\n", 1 },
		{ "200000 50000", 4 },
		{ "max 100000\n", NO_CPU_QUOTA },
		{ "", NO_CPU_QUOTA },
		{ "100000\n", NO_CPU_QUOTA },
		{ "100000 0\n", NO_CPU_QUOTA },
		{ "99999999999999999999 1\n", NO_CPU_QUOTA },
	};
	for (int i = 0; i < LENGTH(cases); i++) {
		scratch_set_quota(cases[i].cpu_max);
		ck_assert_int_eq(quota(), cases[i].cpus);
	}
}

TEST(the_tightest_enclosing_group_counts)
{
	scratch_set_quota("800000 100000\n");
	scratch_write("/proc/self/cgroup", "1:name=systemd:/other\n0::/pods/pod:1/app\n");
	scratch_write("/sys/fs/cgroup/other/cpu.max", "100000 100000\n");
	scratch_write("/sys/fs/cgroup/pods/pod:1/app/cpu.max", "max 100000\n");
	ck_assert_int_eq(quota(), 8);
	scratch_write("/sys/fs/cgroup/pods/cpu.max", "300000 100000\n");
	scratch_write("/sys/fs/cgroup/pods/pod:1/cpu.max", "500000 100000\n");
	ck_assert_int_eq(quota(), 3);
	scratch_write("/sys/fs/cgroup/pods/pod:1/app/cpu.max", "200000 100000\n");
	ck_assert_int_eq(quota(), 2);
}

TEST(version_1_beside_version_2)
{
	scratch_write("/proc/self/mountinfo",
		      "30 25 0:26 / /cg/unified rw - cgroup2 cgroup2 rw\n"
		      "31 25 0:27 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
		      "32 25 0:28 / /cg/cpu,cpuacct rw shared:4 - cgroup cgroup rw,cpuacct,cpu\n");
	scratch_write("/proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/job/step\n0::/\n");
	scratch_write("/cg/cpuset/job/cpu.cfs_quota_us", "100000\n");
	scratch_write("/cg/cpuset/job/cpu.cfs_period_us", "100000\n");
	scratch_write("/cg/cpu,cpuacct/job/step/cpu.cfs_quota_us", "-1\n");
	scratch_write("/cg/cpu,cpuacct/job/step/cpu.cfs_period_us", "100000\n");
	ck_assert_int_eq(quota(), NO_CPU_QUOTA);
	scratch_write("/cg/cpu,cpuacct/job/cpu.cfs_quota_us", "125000\n");
	scratch_write("/cg/cpu,cpuacct/job/cpu.cfs_period_us", "50000\n");
	ck_assert_int_eq(quota(), 3);
}

TEST(a_container_mounts_only_its_own_group)
{
	scratch_write("/proc/self/mountinfo",
		      "9 8 0:28 /box/a\\134x2db /my\\040groups ro - cgroup2 none rw\n");
	scratch_write("/my groups/cpu.max", "400000 100000\n");
	scratch_write("/my groups/inner/cpu.max", "200000 100000\n");
	scratch_write("/cpu.max", "100000 100000\n");
	scratch_write("/proc/self/cgroup", "0::/box/a\\x2db\n");
	ck_assert_int_eq(quota(), 4);
	scratch_write("/proc/self/cgroup", "0::/box/a\\x2db/inner\n");
	ck_assert_int_eq(quota(), 2);
	scratch_write("/proc/self/cgroup", "0::/box/a\\x2dbc\n");
	ck_assert_int_eq(quota(), NO_CPU_QUOTA);
}

TEST(a_group_outside_the_namespace_is_not_under_its_quota)
{
	scratch_set_quota("100000 100000\n");
	scratch_write("/proc/self/cgroup", "0::/../elsewhere\n");
	ck_assert_int_eq(quota(), NO_CPU_QUOTA);
}

TEST(malformed_lines_are_skipped)
{
	scratch_set_quota("300000 100000\n");
	scratch_write("/proc/self/mountinfo", "\nwords\n - \n1 2 - cgroup2\n1 2 3 / /a rw - cgroup\n"
					      "35 24 0:30 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw");
	scratch_write("/proc/self/cgroup", "\n0\n0:\n0::/");
	ck_assert_int_eq(quota(), 3);
}
