#include "starpu/codelet.h"

#include "starpu/frame.h"

/* Past MOST_NAMED kernels, a program is making up names as it goes, and new ones are left out. */
enum { BUCKET_BITS = 10, MOST_NAMED = 4096 };

static struct {
	_Atomic(const struct kernel *) buckets[1 << BUCKET_BITS];
	_Atomic size_t count;
} kernels;

static void do_nothing(void *buffers[], void *arg)
{
	(void)buffers;
	(void)arg;
}

struct starpu_codelet starpu_codelet_nop = { .cpu_funcs = { do_nothing },
					     .cuda_funcs = { do_nothing },
					     .cuda_flags = { STARPU_CUDA_ASYNC },
					     .name = "nop" };

const struct codelet_functions no_code = { do_nothing, do_nothing, true };

void starpu_codelet_init(struct starpu_codelet *cl)
{
	if (cl)
		memset(cl, 0, sizeof *cl);
	else
		layer_fail(-EINVAL, __func__, "the codelet is NULL");
}

/* ---- Functions ---- */

starpu_cpu_func_t codelet_implementation(const struct starpu_codelet *cl, rill_kind kind, unsigned number)
{
	starpu_cpu_func_t function = (kind == RILL_CPU ? cl->cpu_funcs : cl->cuda_funcs)[number];
	starpu_cpu_func_t old_spelling = kind == RILL_CPU ? cl->cpu_func : cl->cuda_func;
	return function || number || (intptr_t)old_spelling == -1 ? function : old_spelling;
}

static unsigned first_number(const struct starpu_codelet *cl, rill_kind kind)
{
	for (unsigned number = 0; number < STARPU_MAXIMPLEMENTATIONS; number++)
		if (codelet_implementation(cl, kind, number))
			return number;
	return 0;
}

struct codelet_functions codelet_first_functions(const struct starpu_codelet *cl)
{
	unsigned cuda = first_number(cl, RILL_CUDA);
	return (struct codelet_functions){ codelet_implementation(cl, RILL_CPU, first_number(cl, RILL_CPU)),
					   codelet_implementation(cl, RILL_CUDA, cuda),
					   cl->cuda_flags[cuda] & STARPU_CUDA_ASYNC };
}

struct codelet_functions codelet_functions(const struct starpu_codelet *cl)
{
	struct codelet_functions functions = codelet_first_functions(cl);
	if (cl->where && !(cl->where & STARPU_CPU))
		functions.cpu = NULL;
	if (cl->where && !(cl->where & STARPU_CUDA))
		functions.cuda = NULL;
	return functions;
}

int codelet_choose(struct starpu_task *task, int worker, rill_kind kind)
{
	const struct starpu_codelet *cl = task->cl;
	for (unsigned number = 0; number < STARPU_MAXIMPLEMENTATIONS; number++)
		if (codelet_implementation(cl, kind, number) &&
		    (!cl->can_execute || cl->can_execute((unsigned)worker, task, number)))
			return (int)number;
	return -1;
}

static const char *given_name(const struct starpu_codelet *cl)
{
	if (cl && cl->name && *cl->name)
		return cl->name;
	return cl && cl->model && cl->model->symbol ? cl->model->symbol : "";
}

const char *codelet_name(const struct starpu_codelet *cl)
{
	return *given_name(cl) ? given_name(cl) : "unnamed";
}

/* ---- Kernels ---- */

static bool has_namesake(const struct kernel *kernel)
{
	for (size_t i = 0; i < COUNT_OF(kernels.buckets); i++)
		for (const struct kernel *other = load_acquire(&kernels.buckets[i]); other;
		     other = other->next)
			if (!strcmp(other->identity, kernel->text) &&
			    (other->functions.cpu != kernel->functions.cpu ||
			     other->functions.cuda != kernel->functions.cuda))
				return true;
	return false;
}

/* rill learns timings under this name. Codelets may share a symbol on purpose, but a name only by chance. */
static void choose_identity(struct kernel *kernel, const struct starpu_codelet *cl)
{
	const char *symbol = cl && cl->model ? cl->model->symbol : NULL;
	bool runs_code = kernel->functions.cpu != do_nothing;
	if (runs_code && symbol && *symbol)
		snprintf(kernel->identity, sizeof kernel->identity, "%s", symbol);
	else if (runs_code && *kernel->text && !has_namesake(kernel))
		snprintf(kernel->identity, sizeof kernel->identity, "%s", kernel->text);
	else
		snprintf(kernel->identity, sizeof kernel->identity, ".%p", (void *)kernel);
}

static struct kernel *make_kernel(const struct starpu_codelet *cl, struct codelet_functions functions)
{
	const char *name = given_name(cl);
	size_t length = strnlen(name, LONGEST_NAME);
	struct kernel *kernel = calloc(1, sizeof *kernel + length + 1);
	if (!kernel) {
		rill_fail(-ENOMEM, "out of memory for a codelet");
		return NULL;
	}
	memcpy(kernel->text, name, length);
	kernel->codelet = (rill_codelet){ .name = length ? kernel->text : NULL,
					  .cpu = functions.cpu ? frame_run_on_cpu : NULL,
					  .cuda = functions.cuda ? frame_run_on_cuda : NULL,
					  .flags = functions.cuda && !functions.async ? RILL_SYNCHRONOUS : 0,
					  .release = frame_release,
					  .model = kernel->identity };
	kernel->functions = functions;
	kernel->name = cl ? cl->name : NULL;
	kernel->model = cl ? cl->model : NULL;
	choose_identity(kernel, cl);
	return kernel;
}

static inline _Atomic(const struct kernel *) *bucket_of(const struct starpu_codelet *cl,
							struct codelet_functions functions)
{
	uint64_t key = (uintptr_t)functions.cpu + 3 * (uintptr_t)functions.cuda +
		       (cl ? (uintptr_t)cl->name + (uintptr_t)cl->model : 0);
	return &kernels.buckets[spread_bits(key) >> (64 - BUCKET_BITS)];
}

static inline const struct kernel *search(const struct kernel *kernel, const struct starpu_codelet *cl,
					  struct codelet_functions functions)
{
	const void *name = cl ? cl->name : NULL, *model = cl ? cl->model : NULL;
	while (kernel &&
	       (kernel->functions.cpu != functions.cpu || kernel->functions.cuda != functions.cuda ||
		kernel->functions.async != functions.async || kernel->name != name || kernel->model != model))
		kernel = kernel->next;
	return kernel;
}

static NEVER_INLINE const struct kernel *add_kernel(const struct starpu_codelet *cl,
						    struct codelet_functions functions)
{
	if (load_relaxed(&kernels.count) >= MOST_NAMED)
		cl = NULL;
	_Atomic(const struct kernel *) *bucket = bucket_of(cl, functions);
	const struct kernel *first = load_acquire(bucket), *found;
	struct kernel *kernel = NULL;
	while (!(found = search(first, cl, functions))) {
		if (!kernel && !(kernel = make_kernel(cl, functions)))
			return NULL;
		kernel->next = first;
		if (atomic_compare_exchange_strong(bucket, &first, kernel)) {
			atomic_fetch_add(&kernels.count, 1);
			return kernel;
		}
	}
	free(kernel);
	return found;
}

static inline const struct kernel *find(const struct starpu_codelet *cl, struct codelet_functions functions)
{
	const struct kernel *kernel = search(load_acquire(bucket_of(cl, functions)), cl, functions);
	return likely(kernel) ? kernel : add_kernel(cl, functions);
}

const struct kernel *kernel_find(const struct starpu_codelet *cl, struct codelet_functions functions)
{
	return find(cl, functions);
}

/* Whether the first entry tells all: it has a function, or the kind has none. */
static inline bool starts_at_zero(const starpu_cpu_func_t *functions, starpu_cpu_func_t old_spelling)
{
	uintptr_t others = (uintptr_t)old_spelling;
#pragma GCC unroll 8
	for (unsigned number = 1; number < STARPU_MAXIMPLEMENTATIONS; number++)
		others |= (uintptr_t)functions[number];
	return functions[0] || !others;
}

const struct kernel *kernel_of(const struct starpu_codelet *cl)
{
	if (unlikely(!starts_at_zero(cl->cpu_funcs, cl->cpu_func) ||
		     !starts_at_zero(cl->cuda_funcs, cl->cuda_func)))
		return kernel_find(cl, codelet_first_functions(cl));
	return find(cl, (struct codelet_functions){ cl->cpu_funcs[0], cl->cuda_funcs[0],
						    cl->cuda_flags[0] & STARPU_CUDA_ASYNC });
}
