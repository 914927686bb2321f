/* What the tests of the disk share: vectors of ints that count up, and a folder to put them in. */
#ifndef RILL_TESTS_BLOCKS_H
#define RILL_TESTS_BLOCKS_H

#include "support/tasks.h"

enum { BLOCK_INTS = 4096 };
#define BLOCK_BYTES (BLOCK_INTS * sizeof(int))

/* Starts CPU workers with a limit of that many blocks, or none, and with `spills` the scratch folder. */
void start_limited(int workers, size_t blocks, bool spills);

rill_node_info node_now(int node);

/* The entries of the scratch folder. */
int scratch_entries(void);

/* Past `bytes`, no file of the process can be written. */
void limit_file_size(size_t bytes);

rill_data *new_block(void);

/* For any shape. Element i, counted with dimension 0 fastest, is `first` + i. */
int try_ramp(rill_data *data, int first);
void submit_check(rill_data *data, int first);
void assert_ramp(rill_data *data, int first);

/* Adds to each element. */
void submit_raise(rill_data *data, rill_access access, int amount);

/* Adds data[1] to data[0]; and clears data[0]. */
extern const rill_codelet add_block, clear_block;

#endif
