/* The sequential model: what a program gives when its steps are taken one by one, on plain memory. It
 * makes no call to rill. The generator steps it along, and reads it to learn what may come next. */
#ifndef CHECK_MODEL_H
#define CHECK_MODEL_H

#include "program.h"

struct model {
	struct program *program;
	struct array values[MAX_DATA];
	failure_set marks[MAX_DATA]; /* the failures upstream; marked data has unspecified contents */
	data_set registered;
	data_set leaving;       /* unregistered, but not sure to be home before a wait for all */
	data_set written;       /* has a value, if only an unspecified one */
	failure_set unreported; /* since the last wait for all */
};

/* The program's data must have been chosen. */
void model_start(struct model *model, struct program *program);
void model_stop(struct model *model);

data_set model_marked(const struct model *model);

/* Why a step with these uses would be refused or skipped; 0 if it would go ahead. */
failure_set model_upstream(const struct model *model, const struct step *step);

void model_task(struct model *model, struct step *step);
void model_wait_data(struct model *model, struct step *step);
void model_wait_all(struct model *model, struct step *step);
void model_acquire(struct model *model, struct step *step);
void model_register(struct model *model, struct step *step);
void model_unregister(struct model *model, struct step *step);
void model_unregister_async(struct model *model, struct step *step);
void model_inspect(struct model *model, struct step *step);

#endif
