/* Programs include this for the priorities. A policy of your own is written against rill_sched.h. */
#include <starpu_sched_ctx.h>
