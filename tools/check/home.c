#include "home.h"

#include "device.h"

#include <stdlib.h>

int home_open(struct home *home, const struct datum *datum, unsigned number)
{
	*home = (struct home){
		.datum = datum,
		.size = array_span(&datum->array) + 2 * datum->margin,
		.padding = (unsigned char)(0xa0 + number),
	};
	void *memory = NULL;
	int status = 0;
	if (datum->home == HOME_PAGEABLE)
		memory = allocate(home->size);
	else if (datum->home == HOME_PINNED)
		status = rill_host_alloc(&memory, home->size);
	else if (datum->home == HOME_DEVICE && datum->from_rill)
		status = rill_device_alloc(&memory, home->size, datum->node);
	else if (datum->home == HOME_DEVICE)
		status = device_allocate(datum->node, &memory, home->size);
	home->memory = memory;
	return status;
}

int home_close(struct home *home)
{
	if (!home->memory)
		return 0;
	if (home->datum->home == HOME_PINNED)
		return rill_host_free(home->memory);
	if (home->datum->home == HOME_DEVICE && home->datum->from_rill)
		return rill_device_free(home->memory);
	if (home->datum->home == HOME_DEVICE)
		return device_free(home->datum->node, home->memory);
	free(home->memory);
	return 0;
}

struct array home_elements(const struct home *home, unsigned char *image)
{
	struct array elements = home->datum->array;
	elements.ptr = image + home->datum->margin;
	return elements;
}

static int copy_home(const struct home *home, void *to, const void *from)
{
	if (home->datum->home == HOME_DEVICE)
		return device_copy(home->datum->node, to, from, home->size);
	memcpy(to, from, home->size);
	return 0;
}

int home_fill(const struct home *home, uint64_t seed)
{
	unsigned char *image = allocate(home->size);
	memset(image, home->padding, home->size);
	struct array elements = home_elements(home, image);
	array_fill(&elements, ROLE_WRITE, seed);
	int status = copy_home(home, home->memory, image);
	free(image);
	return status;
}

int home_read(const struct home *home, unsigned char *image)
{
	return copy_home(home, image, home->memory);
}

size_t home_find_damage(const struct home *home, unsigned char *image)
{
	struct array elements = home_elements(home, image);
	for (size_t i = 0, count = array_count(&elements); i < count; i++)
		memset(elements.ptr + array_offset(&elements, i), home->padding, elements.element_size);
	size_t offset = 0;
	while (offset < home->size && image[offset] == home->padding)
		offset++;
	return offset;
}
