/* The sequential model: what a program gives when its steps are taken one by one, on plain memory. It
 * makes no call to rill. The generator steps it along, and reads it to learn what may come next. */
#ifndef CHECK_MODEL_H
#define CHECK_MODEL_H

#include "program.h"

/* An element's state is this, or the failures upstream of it. Failed elements have unspecified contents. */
enum { NO_VALUE = REFUSED };

struct model {
	struct program *program;
	struct array values[MAX_DATA]; /* a part's lie within its root's */
	struct array states[MAX_DATA];
	failure_set marks[MAX_DATA]; /* the failures of all its elements */
	failure_set unreported;      /* since the last wait for all */
	size_t births[MAX_DATA];     /* the step that made each one's latest handle */
	data_set registered;
	data_set leaving; /* unregistered, but not sure to be home before a wait for all */
	data_set written; /* every element has a value, if only an unspecified one */
	data_set started; /* some element has */
	data_set summing; /* a run of commuting or reducing accesses may be open */
};

/* The program's data must have been chosen. */
void model_start(struct model *model, struct program *program);
void model_stop(struct model *model);

/* ---- Values and failures: model_state.c ---- */

/* The registered data that a read would find a value in. */
data_set model_sound(const struct model *model);

/* Only some elements have a value. rill allows a read, but no program makes one. */
data_set model_unspecified(const struct model *model);

/* Gives it to every element of the datum. */
void model_set_state(struct model *model, unsigned datum, failure_set state);

/* Works out the datum's mark, and its place in the sets, from its elements. */
void model_survey(struct model *model, unsigned datum);

/* ---- Steps: model.c ---- */

/* Why a step would be refused or skipped; 0 if it would go ahead. */
failure_set model_upstream(const struct model *model, const struct step *step);

void model_task(struct model *model, struct step *step);
void model_copy(struct model *model, struct step *step);
void model_gate(struct model *model, struct step *step);
void model_on_workers(struct model *model, struct step *step);
void model_invalidate(struct model *model, struct step *step);
void model_wait_data(struct model *model, struct step *step);
void model_wait_all(struct model *model, struct step *step);
void model_acquire(struct model *model, struct step *step);
void model_register(struct model *model, struct step *step);
void model_partition(struct model *model, struct step *step);
void model_unregister(struct model *model, struct step *step);
void model_unregister_async(struct model *model, struct step *step);
void model_inspect(struct model *model, struct step *step);

#endif
