/* A first program: two tasks scale one vector, in the order of submission. */
#include <rill.h>
#include <stdio.h>

static int scale_cpu(const rill_call *call)
{
	float *x = call->data[0].ptr, factor = *(const float *)call->arg;
	for (size_t i = 0; i < call->data[0].shape[0]; i++)
		x[i] *= factor;
	return 0;
}

static const rill_codelet scale = { .name = "scale", .cpu = scale_cpu };

static int submit_scale(rill_data *x, float factor)
{
	return rill_submit(&(rill_task){ .codelet = &scale, .uses = { { x, RILL_RW } }, RILL_ARG(factor) });
}

int main(void)
{
	static float values[] = { 1, 2, 3, 4 };
	rill_data *x = NULL;

	/* Submission returns at once. rill_unregister() waits for the tasks, and returns their error. */
	if (rill_init(NULL) || rill_register(&x, rill_vector(values, 4, sizeof *values)) ||
	    submit_scale(x, 2) || submit_scale(x, 5) || rill_unregister(x) || rill_shutdown()) {
		fprintf(stderr, "first: %s\n", rill_last_error());
		return 1;
	}
	printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]); /* 10 20 30 40 */
	return 0;
}
