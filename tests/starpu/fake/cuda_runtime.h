/* StarPU's headers include this one. */
#include <cuda_runtime_api.h>
