/* The words that follow a command, taken in order. A mistake ends the program with EXIT_USAGE. */
#ifndef RILL_BENCH_OPERANDS_H
#define RILL_BENCH_OPERANDS_H

struct operands {
	char **next;
	int left;
};

/* The index of `word` in `choices`, which ends with NULL. */
int find_choice(const char *what, const char *word, const char *const *choices);

/* Each gives `otherwise` when no word is left. A choice is also left out when a number comes next. */
int take_choice(struct operands *operands, const char *what, const char *const *choices, int otherwise);
int take_count(struct operands *operands, const char *what, int min, int max, int otherwise);
double take_microseconds(struct operands *operands, const char *what, double max, double otherwise);

void refuse_the_rest(const struct operands *operands);

#endif
