/* Dependencies that the program declares: between tasks, between tags, and on a task's end. */
#include <starpu.h>

#ifndef RILL_STARPU_TASK_DEP_H
#define RILL_STARPU_TASK_DEP_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct starpu_task;

/* Each run of `task` starts after one more run of each of the others. */
void starpu_task_declare_deps(struct starpu_task *task, unsigned ndeps, ...);
void starpu_task_declare_deps_array(struct starpu_task *task, unsigned ndeps,
				    struct starpu_task *task_array[]);

/* `task` may start, but ends only after the others. */
void starpu_task_declare_end_deps(struct starpu_task *task, unsigned ndeps, ...);
void starpu_task_declare_end_deps_array(struct starpu_task *task, unsigned ndeps,
					struct starpu_task *task_array[]);

/* `task` ends only after that many more releases. */
void starpu_task_end_dep_add(struct starpu_task *task, int nb_deps);
void starpu_task_end_dep_release(struct starpu_task *task);

/* A tag is done once its task has ended or the program has notified it. It exists from its first mention
 * until it is removed. */
typedef uint64_t starpu_tag_t;

/* The variable arguments must be of type starpu_tag_t. */
void starpu_tag_declare_deps(starpu_tag_t id, unsigned ndeps, ...);
void starpu_tag_declare_deps_array(starpu_tag_t id, unsigned ndeps, starpu_tag_t *array);

int starpu_tag_wait(starpu_tag_t id);
int starpu_tag_wait_array(unsigned ntags, starpu_tag_t *id);

void starpu_tag_notify_from_apps(starpu_tag_t id);
void starpu_tag_restart(starpu_tag_t id);
void starpu_tag_notify_restart_from_apps(starpu_tag_t id);
struct starpu_task *starpu_tag_get_task(starpu_tag_t id);

void starpu_tag_remove(starpu_tag_t id);
void starpu_tag_clear(void);

#ifdef __cplusplus
}
#endif

#endif
