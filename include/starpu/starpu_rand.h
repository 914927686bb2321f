/* The C library's 48-bit generator. STARPU_RAND_SEED overrides a program's seed. */
#ifndef RILL_STARPU_RAND_H
#define RILL_STARPU_RAND_H

#include <starpu_helper.h>

#define starpu_seed(seed) starpu_get_env_number_default("STARPU_RAND_SEED", (int)(seed))

#define starpu_srand48(seed) srand48(starpu_seed(seed))
#define starpu_drand48 drand48
#define starpu_erand48 erand48
#define starpu_lrand48 lrand48

typedef struct drand48_data starpu_drand48_data;

#define starpu_srand48_r(seed, state) srand48_r(starpu_seed(seed), state)
#define starpu_drand48_r drand48_r
#define starpu_erand48_r erand48_r
#define starpu_lrand48_r lrand48_r

#endif
