#include "parallel.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_THREADS = 16 };

struct loop {
	void (*body)(const void *arg, int index);
	const void *arg;
	int count;
	atomic_int next;
};

static void *take_turns(void *arg)
{
	struct loop *loop = arg;
	for (int index = loop->next++; index < loop->count; index = loop->next++)
		loop->body(loop->arg, index);
	return NULL;
}

void run_in_parallel(void (*body)(const void *arg, int index), const void *arg, int count)
{
	struct loop loop = { .body = body, .arg = arg, .count = count };
	pthread_t threads[MAX_THREADS];
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	int started = 0;
	while (started + 1 < cpus && started < MAX_THREADS &&
	       pthread_create(&threads[started], NULL, take_turns, &loop) == 0)
		started++;
	take_turns(&loop);
	while (started > 0)
		pthread_join(threads[--started], NULL);
}
