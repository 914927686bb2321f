#include "device/cpu_map.h"

#include "base/error.h"
#include "base/text.h"

#include <hwloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_ONLY_THREAD __libc_single_threaded
#else
#define IS_ONLY_THREAD false
#endif

/* A variable that makes hwloc describe another machine. Left to itself, hwloc ignores a bad one in silence.
 */
struct description {
	const char *variable;
	int (*select)(hwloc_topology_t hwloc, const char *value);
	const char *allowed;
};

static const struct description descriptions[] = {
	{ "HWLOC_SYNTHETIC", hwloc_topology_set_synthetic, "a topology such as \"package:2 core:4 pu:2\"" },
	{ "HWLOC_XMLFILE", hwloc_topology_set_xml, "a readable file written by lstopo" },
};

static const struct description *description_in_force(void)
{
	for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
		const char *value = getenv(descriptions[i].variable);
		if (value && *value)
			return &descriptions[i];
	}
	return NULL;
}

/* hwloc's plug-ins find I/O devices, which are not needed here, and they pull in OpenCL, X11 and libxml2.
 * Only the environment can turn them off, and changing it is safe only while there is no other thread. */
static int init_hwloc(hwloc_topology_t *hwloc)
{
	static const char search_path[] = "HWLOC_PLUGINS_PATH";
	bool hidden = IS_ONLY_THREAD && !getenv(search_path) && setenv(search_path, "", 0) == 0;
	int status = hwloc_topology_init(hwloc);
	if (hidden)
		unsetenv(search_path);
	return status;
}

static int discover(hwloc_topology_t hwloc, const struct description *description)
{
	hwloc_topology_set_all_types_filter(hwloc, HWLOC_TYPE_FILTER_KEEP_NONE);
	hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
	/* These keep the cores that share a cache or a memory controller next to each other. */
	hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_L3CACHE, HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
	hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_GROUP, HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
	hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	if (description) {
		const char *value = getenv(description->variable);
		if (description->select(hwloc, value) == 0 && hwloc_topology_load(hwloc) == 0)
			return 0;
		return rill_fail(-EINVAL, "%s is \"%s\", but must be %s", description->variable,
				 printable(value).text, description->allowed);
	}
#if HWLOC_API_VERSION >= 0x00020100
	/* The x86 component adds nothing to Linux's, and moves the calling thread to every CPU in turn. */
	hwloc_topology_set_components(hwloc, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#endif
	if (hwloc_topology_load(hwloc) != 0)
		return rill_fail(errno == ENOMEM ? -ENOMEM : -EINVAL,
				 "hwloc cannot read the machine's topology");
	return 0;
}

static const char *find_model(hwloc_topology_t hwloc)
{
	for (hwloc_obj_t object = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); object;
	     object = object->parent) {
		const char *model = hwloc_obj_get_info_by_name(object, "CPUModel");
		if (model)
			return model;
	}
	return "";
}

static int copy_out(hwloc_topology_t hwloc, struct cpu_map *map)
{
	map->is_this_machine = hwloc_topology_is_thissystem(hwloc);
	snprintf(map->model, sizeof map->model, "%s", find_model(hwloc));
	map->count = 0;
	int cores = 0;
	hwloc_obj_t previous_core = NULL;
	for (hwloc_obj_t cpu = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); cpu; cpu = cpu->next_cousin) {
		if (cpu->os_index >= MAX_CPUS || map->count == MAX_CPUS)
			return rill_fail(-EINVAL, "the topology has CPU %u, but rill supports CPUs 0 to %d",
					 cpu->os_index, MAX_CPUS - 1);
		hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, cpu);
		cores += !core || core != previous_core;
		previous_core = core;
		map->cpus[map->count++] = (struct cpu){ (uint16_t)cpu->os_index, (uint16_t)(cores - 1) };
	}
	return 0;
}

static int ask_hwloc(struct cpu_map *map, const struct description *description)
{
	hwloc_topology_t hwloc;
	if (init_hwloc(&hwloc) != 0)
		return rill_fail(-ENOMEM, "out of memory for the machine's topology");
	int status = discover(hwloc, description);
	if (status == 0)
		status = copy_out(hwloc, map);
	hwloc_topology_destroy(hwloc);
	return status;
}

int cpu_map_load(struct cpu_map *map)
{
	const struct description *description = description_in_force();
	if (description || getenv("HWLOC_FSROOT"))
		return ask_hwloc(map, description);

	/* Discovery reads several files for each CPU. A restart repeats it only if CPUs came or went. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct cpu_map known;
	static long known_online;
	long online = sysconf(_SC_NPROCESSORS_ONLN);
	pthread_mutex_lock(&lock);
	int status = known_online == online ? 0 : ask_hwloc(&known, NULL);
	known_online = status == 0 ? online : 0;
	*map = known;
	pthread_mutex_unlock(&lock);
	return status;
}
