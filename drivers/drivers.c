/* The drivers that this build has. */
#include "device/driver.h"

#ifdef RILL_WITH_CUDA
extern const struct driver cuda_driver;
#endif

const struct driver *const device_drivers[] = {
#ifdef RILL_WITH_CUDA
	&cuda_driver,
#endif
	NULL,
};
