// A C++17 program built against the installed library.
#include <cstdio>
#include <cstdlib>
#include <rill.h>
#include <rill_sched.h>

static void require(int status)
{
	if (status != 0) {
		std::fprintf(stderr, "%s\n", rill_last_error());
		std::exit(1);
	}
}

int main()
{
	rill_config config{};
	config.ncpu = 2;
	config.ncuda = RILL_NONE;
	require(rill_init(&config));

	rill_codelet add{};
	add.cpu = [](const rill_call *call) {
		*static_cast<int *>(call->data[0].ptr) += *static_cast<const int *>(call->arg);
		return 0;
	};

	int sum = 0;
	rill_data *data = nullptr;
	require(rill_register(&data, rill_scalar(&sum, sizeof sum)));
	for (int term = 1; term <= 10; term++) {
		rill_task task{};
		task.codelet = &add;
		task.uses[0] = { data, RILL_RW };
		task.arg = &term;
		task.arg_size = sizeof term;
		require(rill_submit(&task));
	}
	require(rill_shutdown());
	std::printf("rill %s: %d\n", rill_version(), sum);

	// Links only if rill_sched.h gives its functions C linkage.
	const rill_queue queue{};
	return rill_queue_peek(&queue) ? 1 : 0;
}
