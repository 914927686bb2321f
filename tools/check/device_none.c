/* For a build without CUDA, where rill has no device that could lead here. */
#include "device.h"

static int no_device(void)
{
	return rill_fail(-ENODEV, "rill-check was built without CUDA");
}

int device_select(int node)
{
	(void)node;
	return no_device();
}

int device_allocate(int node, void **ptr, size_t size)
{
	(void)node, (void)ptr, (void)size;
	return no_device();
}

int device_free(int node, void *ptr)
{
	(void)node, (void)ptr;
	return no_device();
}

int device_copy(int node, void *to, const void *from, size_t size)
{
	(void)node, (void)to, (void)from, (void)size;
	return no_device();
}

int device_launch(void *stream, const struct work *work)
{
	(void)stream, (void)work;
	return no_device();
}

int device_wait(void *stream)
{
	return device_launch(stream, NULL);
}
int device_run(const struct work *work)
{
	return device_launch(NULL, work);
}
