/* How the short examples stop at an error or a wrong result. */
#ifndef EXAMPLES_MUST_H
#define EXAMPLES_MUST_H

#include <rill.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* `status` is what a call to rill returned. */
static inline void must(int status)
{
	if (status) {
		fprintf(stderr, "error %d: %s\n", status, rill_last_error());
		exit(EXIT_FAILURE);
	}
}

static inline void confirm(bool holds, const char *claim)
{
	printf("%s: %s\n", holds ? "right" : "WRONG", claim);
	if (!holds)
		exit(EXIT_FAILURE);
}

#endif
