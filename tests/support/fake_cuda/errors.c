/* The names and texts of the errors. */
#include "cuda_runtime_api.h"

struct error {
	cudaError_t value;
	const char *name, *text;
};

static const struct error *describe(cudaError_t value)
{
#define ERROR_ROW(name, value, text) { name, #name, text },
	static const struct error errors[] = { FAKE_CUDA_ERRORS(ERROR_ROW) };
	static const struct error unknown = { cudaErrorUnknown, "unrecognized error code",
					      "unrecognized error code" };

	for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
		if (errors[i].value == value)
			return &errors[i];
	}
	return &unknown;
}

const char *cudaGetErrorName(cudaError_t error)
{
	return describe(error)->name;
}

const char *cudaGetErrorString(cudaError_t error)
{
	return describe(error)->text;
}
