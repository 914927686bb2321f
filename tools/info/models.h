/* rill-info --models */
#ifndef RILL_INFO_MODELS_H
#define RILL_INFO_MODELS_H

/* Prints the stored timings and link speeds of this machine. Returns 0, or an error of rill's. */
int print_models(void);

#endif
