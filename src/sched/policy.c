#include "sched/policy.h"

#include "base/error.h"
#include <stdio.h>
#include <string.h>

/* Each is a file in schedulers/. */
extern const rill_scheduler earliest_finish_scheduler, work_stealing_scheduler, priority_scheduler,
	eager_scheduler;

static const rill_scheduler *const built_in[] = { &earliest_finish_scheduler, &work_stealing_scheduler,
						  &priority_scheduler, &eager_scheduler };

struct policy policy;

const char *const *policy_names(void)
{
	static const char *names[COUNT_OF(built_in) + 1];
	for (size_t i = 0; i < COUNT_OF(built_in); i++)
		names[i] = built_in[i]->name;
	return names;
}

int policy_choose(const rill_scheduler *custom, const char *name)
{
	const rill_scheduler *chosen = custom;
	for (size_t i = 0; !chosen && i < COUNT_OF(built_in); i++)
		if (!strcmp(built_in[i]->name, name))
			chosen = built_in[i];
	if (!chosen || !chosen->push || !chosen->pop)
		return rill_fail(-EINVAL, "the scheduler needs both a push and a pop function");
	policy = (struct policy){ .calls = *chosen };
	snprintf(policy.name, sizeof policy.name, "%s", chosen->name ? chosen->name : "unnamed");
	policy.calls.name = policy.name;
	return 0;
}

int policy_start(void)
{
	unsigned messages = error_count();
	int status = policy.calls.start ? policy.calls.start(&policy.state) : 0;
	error_explain(status, messages, "it");
	return status ? error_add_context(status, "the scheduler \"%s\" did not start", policy.calls.name)
		      : 0;
}

void policy_stop(void)
{
	if (policy.calls.stop)
		policy.calls.stop(policy.state);
}
