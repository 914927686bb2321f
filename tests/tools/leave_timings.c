/* A program that tells rill how many nanoseconds its codelets take. */
#include <rill.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	static const rill_codelet codelets[] = { { .name = "update" }, { .name = "two\nlines" } };
	rill_data *data = NULL;
	int failed = argc != 2 || rill_init(NULL) || rill_register(&data, rill_vector(NULL, 1024, 8));
	for (int i = 0; i < 2 && !failed; i++)
		failed =
			rill_add_timing(&(rill_task){ .codelet = &codelets[i], .uses = { { data, RILL_W } } },
					RILL_CPU, strtoull(argv[1], NULL, 10));
	return failed || rill_shutdown();
}
