/* A filter's parts are boxes of a rill partition wherever they can be. The others, such as the parts of a
 * sparse matrix, are a loan: each part is data of its own, whose home lies inside the parent's. */
#ifndef RILL_STARPU_DATA_PARTITION_H
#define RILL_STARPU_DATA_PARTITION_H

#include "starpu/data/state.h"

#include <sys/queue.h>

#pragma GCC visibility push(hidden)

/* Who has the value. */
enum loan_state { WITH_PARENT, WITH_BOTH, WITH_PARTS };

struct partition {
	starpu_data_handle_t parent;
	struct partition *next;
	bool is_loan, is_listed;
	enum loan_state state;
	bool had_value; /* the parent or any part, when the loan last changed hands */
	int node;       /* where a loan's parts have their homes */
	LIST_ENTRY(partition) of_loans;
	unsigned count;
	starpu_data_handle_t parts[];
};

/* ---- partition.c ---- */

int partition_make(starpu_data_handle_t parent, struct starpu_data_filter *filter, struct partition **made);

/* Unregisters the parts and theirs, without blocking. */
int partition_dissolve(struct partition *partition);

/* The node may be -1, for none. */
int partition_check_gathering(starpu_data_handle_t parent, int node);

/* Unregisters the parts of every partition of the handle, without blocking. */
int partitions_dissolve(starpu_data_handle_t parent);

/* Calls `visit` on every part under the handle, until one fails. */
int partitions_visit(starpu_data_handle_t parent, int (*visit)(starpu_data_handle_t part, void *arg),
		     void *arg);

/* ---- filters.c ---- */

/* Runs the filter for one part. `*part` is the caller's to pass to filter_discard(), even after an error. */
struct filtered {
	struct starpu_data_interface_ops *ops;
	void *interface;
};
int filter_apply(const struct partition *partition, struct starpu_data_filter *filter, void *parent_interface,
		 unsigned id, struct filtered *part);
void filter_discard(struct filtered *part);

/* How a stock filter, which returns nothing, refuses. */
void filter_refuse(const char *format, ...) PRINTF_LIKE(1);

/* Whether the parent and the part have these interfaces; refuses if not. */
bool filter_accepts(const void *parent, const struct starpu_data_interface_ops *parent_ops, const void *part,
		    const struct starpu_data_interface_ops *part_ops);

/* ---- boxes.c and loans.c. After an error, the parts made so far are the caller's to unregister. ---- */

enum { NOT_BOXES = 1 };

/* Makes the parts, or returns NOT_BOXES and makes none. */
int boxes_cut(struct partition *partition, struct starpu_data_filter *filter);
int loan_cut(struct partition *partition, struct starpu_data_filter *filter);

/* These need the root's lock. */
void loan_open(struct partition *loan);
int loan_close(struct partition *loan);
int loans_claim(starpu_data_handle_t handle, bool writes);

/* ---- relay.c: passes a value between handles that share memory, without blocking ---- */

struct relay;

/* `count` is the number of givers and takers. */
int relay_begin(struct relay **relay, int node, unsigned count);

/* Its value is brought to the node. Sets `*has_value` if it has one. */
int relay_add_giver(struct relay *relay, rill_data *data, rill_access access, bool *has_value);

/* Its later accesses wait for every giver, and find whatever its memory on the node holds by then. */
int relay_add_taker(struct relay *relay, rill_data *data, bool has_value);
void relay_end(struct relay *relay);

#pragma GCC visibility pop

#endif
