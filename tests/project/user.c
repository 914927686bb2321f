/* A C11 program built against the installed library. */
#include <rill.h>
#include <stdio.h>

static int scale_cpu(const rill_call *call)
{
	int *values = call->data[0].ptr;
	for (size_t i = 0; i < call->data[0].shape[0]; i++)
		values[i] *= *(const int *)call->arg;
	return 0;
}

int main(void)
{
	static const rill_codelet scale = { .name = "scale", .cpu = scale_cpu };
	int values[] = { 1, 2, 3 }, factor = 3;
	rill_data *data;
	if (rill_init(&(rill_config){ .ncpu = 1, .ncuda = RILL_NONE }) ||
	    rill_register(&data, rill_vector(values, 3, sizeof *values)) ||
	    rill_submit(&(rill_task){ .codelet = &scale, .uses = { { data, RILL_RW } }, RILL_ARG(factor) }) ||
	    rill_shutdown()) {
		fprintf(stderr, "%s\n", rill_last_error());
		return 1;
	}
	printf("rill %s: %d %d %d\n", rill_version(), values[0], values[1], values[2]);
	return 0;
}
