/* The table of device and pinned memory.
 *
 * A device allocation is one mapping. The program gets the address of its first half, which is
 * inaccessible; the contents are in the second. Pages cost nothing until work touches them. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* So many freed device allocations keep their addresses, so that a use of one is recognised. */
enum { QUARANTINE = 16 };

static struct fake_allocation **table; /* sorted by address */
static size_t table_count, table_capacity;
static struct fake_allocation *quarantine[QUARANTINE];
static size_t freed_count;

/* The index of the first allocation that ends after `address`. */
static size_t search(uintptr_t address)
{
	size_t low = 0;

	for (size_t high = table_count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if ((uintptr_t)table[middle]->start + table[middle]->size <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void insert(struct fake_allocation *allocation)
{
	size_t index = search((uintptr_t)allocation->start);

	table = fake_reserve(table, &table_capacity, table_count + 1, sizeof(struct fake_allocation *));
	for (size_t i = table_count++; i > index; i--)
		table[i] = table[i - 1];
	table[index] = allocation;
}

/* Includes a spare page, so that a pointer just past the end is reported as out of bounds. */
static size_t half_mapping(size_t size)
{
	const size_t largest_page = 1 << 16;

	return (size / largest_page + 2) * largest_page;
}

static void map_device_memory(struct fake_allocation *allocation)
{
	size_t half = half_mapping(allocation->size);
	char *mapping = mmap(NULL, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (mapping == MAP_FAILED || mprotect(mapping + half, half, PROT_READ | PROT_WRITE) != 0)
		fake_die("the host cannot map %zu bytes of device memory", allocation->size);
	allocation->device = fake_thread.device;
	allocation->start = mapping;
	allocation->bytes = mapping + half;
	allocation->touched = fake_zeroed(half / FAKE_PAGE * sizeof(bool));
}

struct fake_allocation *fake_allocate(enum fake_memory kind, void *ptr, size_t size)
{
	if (kind == FAKE_PINNED && posix_memalign(&ptr, FAKE_PAGE, size) != 0)
		return NULL;

	struct fake_allocation *allocation = fake_zeroed(sizeof *allocation);

	*allocation = (struct fake_allocation){
		.kind = kind, .device = FAKE_CUDA_HOST, .start = ptr, .bytes = ptr, .size = size
	};
	if (kind == FAKE_ON_DEVICE)
		map_device_memory(allocation);
	insert(allocation);
	return allocation;
}

static void forget(struct fake_allocation *allocation)
{
	size_t index = search((uintptr_t)allocation->start);

	for (table_count--; index < table_count; index++)
		table[index] = table[index + 1];
	if (allocation->kind == FAKE_PINNED)
		free(allocation->start);
	else if (allocation->kind != FAKE_REGISTERED)
		munmap(allocation->start, 2 * half_mapping(allocation->size));
	free(allocation->history.accesses);
	free(allocation->touched);
	free(allocation);
}

void fake_deallocate(struct fake_allocation *allocation)
{
	if (allocation->kind != FAKE_ON_DEVICE) {
		forget(allocation);
		return;
	}

	struct fake_allocation **oldest = &quarantine[freed_count++ % QUARANTINE];

	if (*oldest)
		forget(*oldest);
	*oldest = allocation;
	allocation->kind = FAKE_FREED_ON_DEVICE;
	madvise(allocation->bytes, half_mapping(allocation->size), MADV_DONTNEED);
}

void fake_reset_allocations(void)
{
	while (table_count)
		forget(table[table_count - 1]);
	memset(quarantine, 0, sizeof quarantine);
}

/* The addresses that count as an allocation's. For a device that takes in the spare page. */
static struct fake_region extent(const struct fake_allocation *allocation)
{
	bool on_host = allocation->device == FAKE_CUDA_HOST;

	return fake_region(allocation->start, on_host ? allocation->size : half_mapping(allocation->size), 1,
			   0);
}

struct fake_allocation *fake_find_allocation(struct fake_region region)
{
	size_t first = search(region.start);
	uintptr_t end = fake_region_end(&region);

	for (size_t i = first ? first - 1 : 0; i < table_count && (uintptr_t)table[i]->start < end; i++) {
		struct fake_region addresses = extent(table[i]);

		if (fake_regions_overlap(&addresses, &region))
			return table[i];
	}
	return NULL;
}

static void fill_fresh_pages(struct fake_allocation *allocation, size_t offset, size_t size)
{
	for (size_t page = offset / FAKE_PAGE; page * FAKE_PAGE < offset + size; page++) {
		if (!allocation->touched[page])
			memset(allocation->bytes + page * FAKE_PAGE, FAKE_GARBAGE, FAKE_PAGE);
		allocation->touched[page] = true;
	}
}

static cudaError_t check_inside(const struct fake_allocation *allocation, const struct fake_region *region)
{
	uintptr_t start = (uintptr_t)allocation->start;

	if (allocation->kind == FAKE_FREED_ON_DEVICE)
		return fake_violate(FAKE_CUDA_BAD_ADDRESS, "%#jx has been freed", (uintmax_t)region->start);
	if (region->start >= start && fake_region_end(region) <= start + allocation->size)
		return cudaSuccess;

	bool pinned = allocation->device == FAKE_CUDA_HOST;

	return fake_violate(pinned ? FAKE_CUDA_PARTLY_PINNED : FAKE_CUDA_BAD_ADDRESS,
			    "%zu x %zu bytes at %#jx do not lie within the %zu %s bytes at %#jx",
			    region->rows, region->width, (uintmax_t)region->start, allocation->size,
			    pinned ? "pinned" : "device", (uintmax_t)start);
}

cudaError_t fake_locate(struct fake_location *location, const void *ptr, size_t width, size_t rows,
			size_t pitch)
{
	struct fake_region region = fake_region(ptr, width, rows, pitch);

	*location = (struct fake_location){ NULL, FAKE_CUDA_HOST, (char *)ptr, region };
	if (region.pitch < width)
		return fake_violate(FAKE_CUDA_BAD_ARGUMENT, "pitch %zu is below width %zu", pitch, width);
	if (!ptr || fake_region_end(&region) == UINTPTR_MAX)
		return fake_violate(FAKE_CUDA_BAD_ADDRESS, "the pointer is null, or the size overflows");

	struct fake_allocation *allocation = fake_find_allocation(region);
	cudaError_t status = allocation ? check_inside(allocation, &region) : cudaSuccess;

	if (!allocation || status != cudaSuccess)
		return status;

	size_t offset = region.start - (uintptr_t)allocation->start;

	*location =
		(struct fake_location){ allocation, allocation->device, allocation->bytes + offset, region };
	if (allocation->kind != FAKE_ON_DEVICE)
		return cudaSuccess;
	for (size_t row = 0; row < rows; row++)
		fill_fresh_pages(allocation, offset + row * region.pitch, width);
	return fake_device_status(allocation->device);
}
