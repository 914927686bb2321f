/* The statuses of cuBLAS and cuSOLVER as rill's errors. */
#include <rill_cublas.h>

int rill_cublas_status(cublasStatus_t status)
{
	if (status == CUBLAS_STATUS_SUCCESS)
		return 0;
	int code = -EIO;
	if (status == CUBLAS_STATUS_ALLOC_FAILED)
		code = -ENOMEM;
	else if (status == CUBLAS_STATUS_INVALID_VALUE)
		code = -EINVAL;
	return rill_fail(code, "cuBLAS: %s (status %d)", cublasGetStatusString(status), (int)status);
}

/* cuSOLVER has no texts of its own. */
static const struct {
	cusolverStatus_t status;
	int code;
	const char *text;
} solver_errors[] = {
	{ CUSOLVER_STATUS_NOT_INITIALIZED, -EIO, "the library could not be initialised" },
	{ CUSOLVER_STATUS_ALLOC_FAILED, -ENOMEM, "out of memory" },
	{ CUSOLVER_STATUS_INVALID_VALUE, -EINVAL, "a bad argument" },
	{ CUSOLVER_STATUS_INVALID_WORKSPACE, -EINVAL, "a bad workspace" },
	{ CUSOLVER_STATUS_ARCH_MISMATCH, -EIO, "the device lacks a feature that the function needs" },
	{ CUSOLVER_STATUS_EXECUTION_FAILED, -EIO, "a kernel failed to run" },
	{ CUSOLVER_STATUS_INTERNAL_ERROR, -EIO, "an internal error" },
	{ CUSOLVER_STATUS_NOT_SUPPORTED, -EIO, "the operation is not supported" },
};

int rill_cusolver_status(cusolverStatus_t status)
{
	if (status == CUSOLVER_STATUS_SUCCESS)
		return 0;
	for (size_t i = 0; i < sizeof solver_errors / sizeof *solver_errors; i++)
		if (solver_errors[i].status == status)
			return rill_fail(solver_errors[i].code, "cuSOLVER: %s (status %d)",
					 solver_errors[i].text, (int)status);
	return rill_fail(-EIO, "cuSOLVER: status %d", (int)status);
}
