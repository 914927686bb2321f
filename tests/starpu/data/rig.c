#include "starpu/data/rig.h"

void compute_row(struct row row)
{
	for (size_t i = 0; i < row.count; i++)
		row.to[i] =
			(row.factor ? row.to[i] * row.factor : 0) + row.term + (row.from ? row.from[i] : 0);
}

unsigned node_for(int turn)
{
	static const unsigned nodes[] = { 0, 1, 0, 2, 1, 2 };
	return rill_node_count() > 1 ? nodes[turn % LENGTH(nodes)] : 0;
}

int worker_for(int turn)
{
	rill_node_info node;
	assert_ok(rill_get_node((int)node_for(turn), &node));
	return node.first_worker + turn % node.worker_count;
}

/* ---- Any buffer as rows of ints, read through the macros that programs use ---- */

static rill_layout ints(uintptr_t ptr, unsigned dims, const uint32_t *shape, const uint32_t *stride)
{
	rill_layout grid = rill_vector((void *)ptr, 1, sizeof(int)); // NOLINT(performance-no-int-to-ptr)
	grid.dims = dims ? dims : 1;
	for (unsigned i = 0; i < dims; i++) {
		grid.shape[i] = shape[i];
		grid.stride[i] = stride ? stride[i] : 1;
	}
	return grid;
}

#define LIST(...) ((const uint32_t[]){ __VA_ARGS__ })

static rill_layout grid_of(void *b)
{
	switch (*(int *)b) {
	case STARPU_VARIABLE_INTERFACE_ID:
		return ints(STARPU_VARIABLE_GET_PTR(b), 0, NULL, NULL);
	case STARPU_VECTOR_INTERFACE_ID:
		return ints(STARPU_VECTOR_GET_PTR(b), 1, &STARPU_VECTOR_GET_NX(b), NULL);
	case STARPU_MATRIX_INTERFACE_ID:
		return ints(STARPU_MATRIX_GET_PTR(b), 2,
			    LIST(STARPU_MATRIX_GET_NX(b), STARPU_MATRIX_GET_NY(b)),
			    LIST(1, STARPU_MATRIX_GET_LD(b)));
	case STARPU_BLOCK_INTERFACE_ID:
		return ints(STARPU_BLOCK_GET_PTR(b), 3,
			    LIST(STARPU_BLOCK_GET_NX(b), STARPU_BLOCK_GET_NY(b), STARPU_BLOCK_GET_NZ(b)),
			    LIST(1, STARPU_BLOCK_GET_LDY(b), STARPU_BLOCK_GET_LDZ(b)));
	case STARPU_TENSOR_INTERFACE_ID:
		return ints(STARPU_TENSOR_GET_PTR(b), 4,
			    LIST(STARPU_TENSOR_GET_NX(b), STARPU_TENSOR_GET_NY(b), STARPU_TENSOR_GET_NZ(b),
				 STARPU_TENSOR_GET_NT(b)),
			    LIST(1, STARPU_TENSOR_GET_LDY(b), STARPU_TENSOR_GET_LDZ(b),
				 STARPU_TENSOR_GET_LDT(b)));
	case STARPU_NDIM_INTERFACE_ID:
		return ints(STARPU_NDIM_GET_PTR(b), (unsigned)STARPU_NDIM_GET_NDIM(b), STARPU_NDIM_GET_NN(b),
			    STARPU_NDIM_GET_LDN(b));
	case STARPU_CSR_INTERFACE_ID:
		return ints(STARPU_CSR_GET_NZVAL(b), 1, &STARPU_CSR_GET_NNZ(b), NULL);
	case STARPU_BCSR_INTERFACE_ID:
		return ints(STARPU_BCSR_GET_NZVAL(b), 1,
			    LIST(STARPU_BCSR_GET_NNZ(b) * STARPU_BCSR_GET_R(b) * STARPU_BCSR_GET_C(b)), NULL);
	case STARPU_COO_INTERFACE_ID:
		return ints(STARPU_COO_GET_VALUES(b), 1, &STARPU_COO_GET_NVALUES(b), NULL);
	default:
		ck_assert_int_eq(*(int *)b, PAIRS_ID);
		const struct pairs *pairs = b;
		rill_layout grid = ints((uintptr_t)pairs->left, 2, LIST(pairs->count, 2), NULL);
		grid.stride[1] = ((uintptr_t)pairs->right - (uintptr_t)pairs->left) / sizeof(int);
		return grid;
	}
}

static size_t count_of(const rill_layout *grid)
{
	size_t count = 1;
	for (unsigned i = 0; i < grid->dims; i++)
		count *= grid->shape[i];
	return count;
}

static int *element(const rill_layout *grid, size_t index)
{
	uintptr_t address = (uintptr_t)grid->ptr;
	for (unsigned i = 0; i < grid->dims; index /= grid->shape[i++])
		address += index % grid->shape[i] * grid->stride[i] * sizeof(int);
	return (int *)address; // NOLINT(performance-no-int-to-ptr)
}

static void apply(void *to, void *from, int factor, int term)
{
	rill_layout target = grid_of(to), source = from ? grid_of(from) : target;
	size_t run = target.stride[0] == 1 && source.stride[0] == 1
			     ? STARPU_MIN(target.shape[0], source.shape[0])
			     : 1;
	for (size_t i = 0; i < count_of(&target); i += run) {
		struct row row = { element(&target, i), from ? element(&source, i) : NULL, run, factor,
				   term };
		(starpu_worker_get_local_memory_node() == STARPU_MAIN_RAM ? compute_row : launch_row)(row);
	}
}

/* ---- Codelets ---- */

static void run_scale(void *buffers[], void *arg)
{
	int factor, term;
	starpu_codelet_unpack_args(arg, &factor, &term);
	apply(buffers[0], NULL, factor, term);
}

static void run_start(void *buffers[], void *arg)
{
	apply(buffers[0], NULL, 0, arg ? *(int *)arg : 0);
}

static void run_add(void *buffers[], void *arg)
{
	(void)arg;
	apply(buffers[0], buffers[1], 1, 0);
}

#define EVERYWHERE(function)                                                                                 \
	.name = #function, .cpu_funcs = { function }, .cuda_funcs = { function },                            \
	.cuda_flags = { STARPU_CUDA_ASYNC }

struct starpu_codelet start_sum = { EVERYWHERE(run_start), .nbuffers = 1, .modes = { STARPU_W } };
struct starpu_codelet add_up = { EVERYWHERE(run_add), .nbuffers = 2, .modes = { STARPU_RW, STARPU_R } };

int submit_as(enum starpu_data_access_mode mode, starpu_data_handle_t handle, int factor, int term, int turn)
{
	static struct starpu_codelet codelet = { EVERYWHERE(run_scale),
						 .nbuffers = STARPU_VARIABLE_NBUFFERS };
	return starpu_task_insert(&codelet, mode, handle, STARPU_VALUE, &factor, sizeof factor, STARPU_VALUE,
				  &term, sizeof term, STARPU_EXECUTE_ON_WORKER, worker_for(turn), 0);
}

void scale(starpu_data_handle_t handle, int factor, int term, int turn)
{
	assert_ok(submit_as(STARPU_RW, handle, factor, term, turn));
}

void fill(starpu_data_handle_t handle, int value, int turn)
{
	assert_ok(submit_as(STARPU_W, handle, 0, value, turn));
}

int submit_add(starpu_data_handle_t to, starpu_data_handle_t from, int turn)
{
	return starpu_task_insert(&add_up, STARPU_RW, to, STARPU_R, from, STARPU_EXECUTE_ON_WORKER,
				  worker_for(turn), 0);
}

/* ---- Data ---- */

void count_up(int *values, int count)
{
	for (int i = 0; i < count; i++)
		values[i] = i;
}

void assert_ints(const int *actual, const int *expected, int count)
{
	for (int i = 0; i < count; i++)
		if (actual[i] != expected[i])
			ck_abort_msg("element %d is %d, not %d", i, actual[i], expected[i]);
}

void assert_all(starpu_data_handle_t handle, int value)
{
	assert_ok(starpu_data_acquire(handle, STARPU_R));
	rill_layout grid = grid_of(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM));
	ck_assert_uint_gt(count_of(&grid), 0);
	for (size_t i = 0; i < count_of(&grid); i++)
		ck_assert_int_eq(*element(&grid, i), value);
	starpu_data_release(handle);
}

starpu_data_handle_t vector_of(int *values, uint32_t count)
{
	starpu_data_handle_t handle;
	starpu_vector_data_register(&handle, values ? STARPU_MAIN_RAM : -1, (uintptr_t)values, count,
				    sizeof *values);
	ck_assert_ptr_nonnull(handle);
	return handle;
}

starpu_data_handle_t matrix_of(int *values, uint32_t ld, uint32_t nx, uint32_t ny)
{
	starpu_data_handle_t handle;
	starpu_matrix_data_register(&handle, values ? STARPU_MAIN_RAM : -1, (uintptr_t)values, ld, nx, ny,
				    sizeof *values);
	ck_assert_ptr_nonnull(handle);
	return handle;
}
