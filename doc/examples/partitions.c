/* Partitions: a row of cells is smoothed many times, a block to a task.
 *
 * Each of the two vectors has two partitions. Tasks write disjoint blocks of one vector, and read overlapping
 * halos of the other. The program never says when to go from blocks to halos, or back to the whole. */
#include "must.h"

#include <string.h>

enum { CELLS = 1000, BLOCKS = 4, ROUNDS = 20 };

struct field {
	long cells[CELLS];
	rill_data *whole, *blocks[BLOCKS], *halos[BLOCKS];
};

/* Writes `count` cells from `count` + 2. */
static void smooth(long *out, const long *in, size_t count)
{
	for (size_t i = 0; i < count; i++)
		out[i] = (in[i] + 2 * in[i + 1] + in[i + 2]) / 4;
}

static int smooth_cpu(const rill_call *call)
{
	smooth(call->data[0].ptr, call->data[1].ptr, call->data[0].shape[0]);
	return 0;
}

static const rill_codelet smooth_block = { .name = "smooth", .cpu = smooth_cpu };

static void fill(long *cells)
{
	for (long i = 0; i < CELLS; i++)
		cells[i] = i * i % 4099;
}

/* The two end cells stay as they are, so the blocks are parts of a part. */
static void open_field(struct field *field)
{
	static const size_t sizes[BLOCKS] = { 100, 400, 298, 200 };
	rill_data *interior = NULL;
	fill(field->cells);
	must(rill_register(&field->whole, rill_vector(field->cells, CELLS, sizeof *field->cells)));
	must(rill_partition_boxes(field->whole, 1, &(rill_box){ { 1 }, { CELLS - 2 } }, &interior));
	must(rill_partition(interior, 0, BLOCKS, sizes, field->blocks));

	rill_box halos[BLOCKS];
	for (size_t block = 0, first = 0; block < BLOCKS; first += sizes[block++])
		halos[block] = (rill_box){ .first = { first }, .shape = { sizes[block] + 2 } };
	must(rill_partition_boxes(field->whole, BLOCKS, halos, field->halos));
}

static bool matches_sequential_run(const long *result)
{
	static long cells[2][CELLS];
	fill(cells[0]);
	fill(cells[1]);
	for (int round = 0; round < ROUNDS; round++)
		smooth(cells[(round + 1) % 2] + 1, cells[round % 2], CELLS - 2);
	return memcmp(result, cells[ROUNDS % 2], sizeof cells[0]) == 0;
}

int main(void)
{
	static struct field fields[2];
	must(rill_init(NULL));
	open_field(&fields[0]);
	open_field(&fields[1]);

	for (int round = 0; round < ROUNDS; round++) {
		const struct field *in = &fields[round % 2], *out = &fields[(round + 1) % 2];
		for (int i = 0; i < BLOCKS; i++)
			must(rill_submit(&(rill_task){
				.codelet = &smooth_block,
				.uses = { { out->blocks[i], RILL_W }, { in->halos[i], RILL_R } },
			}));
	}

	/* The parts go with their parent. */
	must(rill_unregister(fields[0].whole));
	must(rill_unregister(fields[1].whole));
	must(rill_shutdown());
	confirm(matches_sequential_run(fields[ROUNDS % 2].cells), "the blocks give the sequential result");
	return 0;
}
