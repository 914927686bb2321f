/* Reductions, commuting access and scratch: statistics of many samples, a task to a sample.
 *
 * Each task sorts a copy of its sample in scratch memory. It adds to a histogram, which is a reduction, and
 * takes its turn at raising the largest median, which commutes. */
#include "must.h"

#include <string.h>

enum { SAMPLES = 64, SAMPLE_SIZE = 501, BINS = 10, BIN_WIDTH = 100 };

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void survey(const int *sample, int *sorted, int *histogram, int *largest_median)
{
	memcpy(sorted, sample, SAMPLE_SIZE * sizeof *sample);
	qsort(sorted, SAMPLE_SIZE, sizeof *sorted, compare);
	if (sorted[SAMPLE_SIZE / 2] > *largest_median)
		*largest_median = sorted[SAMPLE_SIZE / 2];
	for (int i = 0; i < SAMPLE_SIZE; i++)
		histogram[sample[i] / BIN_WIDTH]++;
}

static int survey_cpu(const rill_call *call)
{
	survey(call->data[0].ptr, call->data[1].ptr, call->data[2].ptr, call->data[3].ptr);
	return 0;
}

static int clear_cpu(const rill_call *call)
{
	memset(call->data[0].ptr, 0, BINS * sizeof(int));
	return 0;
}

static int add_cpu(const rill_call *call)
{
	int *sum = call->data[0].ptr;
	const int *term = call->data[1].ptr;
	for (int bin = 0; bin < BINS; bin++)
		sum[bin] += term[bin];
	return 0;
}

static const rill_codelet survey_sample = { .name = "survey", .cpu = survey_cpu };
static const rill_codelet clear = { .name = "clear", .cpu = clear_cpu };
static const rill_codelet add = { .name = "add", .cpu = add_cpu };

static void survey_in_parallel(int *values, int *bins, int *largest_median)
{
	rill_data *all = NULL, *samples[SAMPLES], *workspace = NULL, *histogram = NULL, *largest = NULL;
	must(rill_init(NULL));
	must(rill_register(&all, rill_vector(values, (size_t)SAMPLES * SAMPLE_SIZE, sizeof *values)));
	must(rill_partition(all, 0, SAMPLES, NULL, samples));
	must(rill_register(&workspace, rill_vector(NULL, SAMPLE_SIZE, sizeof *values)));
	must(rill_register(&largest, rill_scalar(largest_median, sizeof *largest_median)));
	must(rill_register(&histogram, rill_vector(bins, BINS, sizeof *bins)));
	must(rill_set_reduction(histogram, (rill_reduction){ .init = &clear, .merge = &add }));

	for (int i = 0; i < SAMPLES; i++)
		must(rill_submit(&(rill_task){
			.codelet = &survey_sample,
			.uses = { { samples[i], RILL_R },
				  { workspace, RILL_SCRATCH },
				  { histogram, RILL_REDUCE },
				  { largest, RILL_COMMUTE } },
		}));
	must(rill_shutdown()); /* merges the histogram, and brings everything home */
}

int main(void)
{
	static int values[SAMPLES * SAMPLE_SIZE], sorted[SAMPLE_SIZE];
	int bins[BINS] = { 0 }, largest = 0, expected_bins[BINS] = { 0 }, expected_largest = 0;
	for (int i = 0; i < SAMPLES * SAMPLE_SIZE; i++)
		values[i] = i * i % 7919 % (BINS * BIN_WIDTH);
	for (size_t i = 0; i < SAMPLES; i++)
		survey(values + i * SAMPLE_SIZE, sorted, expected_bins, &expected_largest);

	survey_in_parallel(values, bins, &largest);
	confirm(memcmp(bins, expected_bins, sizeof bins) == 0, "the histogram is the sequential one");
	confirm(largest == expected_largest, "so is the largest median");
	return 0;
}
