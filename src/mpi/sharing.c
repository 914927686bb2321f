/* How the ranks of one host share it out. Those that were given the same cores share these, and likewise the
 * GPUs, so that what a launcher has dealt out already is left as it is. */
#include "base/hash.h"
#include "mpi/world.h"
#include <sched.h>
#include <stdlib.h>

static uint64_t hash_cores(void)
{
	enum { MOST_CPUS = 1 << 14 };
	unsigned long words[MOST_CPUS / (8 * sizeof(unsigned long))] = { 0 };
	uint64_t hash = 0;
	sched_getaffinity(0, sizeof words, (cpu_set_t *)(void *)words);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		hash = hash_step(hash, words[i]);
	return hash;
}

/* The step between texts tells which of them is the empty one. */
static uint64_t hash_next(uint64_t hash, const char *text)
{
	return hash_text(hash_step(hash, 1), text);
}

static uint64_t hash_devices(const rill_config *config)
{
	static const char *const variables[] = { "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
						 "GPU_DEVICE_ORDINAL",   "ZE_AFFINITY_MASK",
						 "RILL_CUDA_DEVICES",    "RILL_OPENCL_DEVICES" };
	uint64_t hash = hash_next(hash_next(0, config->cuda_devices), config->opencl_devices);
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		hash = hash_next(hash, getenv(variables[i]));
	return hash;
}

static rill_share share_among_alike(MPI_Comm host, uint64_t key)
{
	int rank = 0, size = 0;
	MPI_Comm_rank(host, &rank);
	MPI_Comm_size(host, &size);
	rill_share share = { 0 };
	uint64_t *keys = must_reallocate(NULL, (size_t)size * sizeof *keys);
	MPI_Allgather(&key, 1, MPI_UINT64_T, keys, 1, MPI_UINT64_T, host);
	for (int other = 0; other < size; other++) {
		share.count += keys[other] == key;
		share.index += keys[other] == key && other < rank;
	}
	free(keys);
	return share;
}

int rill_mpi_share_host(MPI_Comm comm, rill_config *config)
{
	int has_begun = 0, has_ended = 0;
	MPI_Initialized(&has_begun);
	MPI_Finalized(&has_ended);
	if (!has_begun || has_ended)
		return rill_fail(-EPERM, "%s(): MPI is not running", __func__);
	if (!config || comm == MPI_COMM_NULL)
		return rill_fail(-EINVAL, "%s(): `%s` is null", __func__, config ? "comm" : "config");
	int status = check_may_block(__func__);
	if (status)
		return status;
	MPI_Comm host;
	if ((status = check_one_group(comm)) ||
	    (status = check_mpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host),
				"MPI_Comm_split_type")))
		return in_function(status, __func__);
	MPI_Comm_set_errhandler(host, MPI_ERRORS_ARE_FATAL);
	config->cores = share_among_alike(host, hash_cores());
	config->devices = share_among_alike(host, hash_devices(config));
	MPI_Comm_free(&host);
	MPI_Comm_rank(comm, &config->rank.index);
	MPI_Comm_size(comm, &config->rank.count);
	return 0;
}
