/* Links against the installed rill-cublas, and through it against rill, cuBLAS and the CUDA runtime. */
#include <rill_cublas.h>

int main(void)
{
	int version;
	return rill_cuda_status(cudaRuntimeGetVersion(&version)) ||
	       rill_cublas_status(cublasGetProperty(MAJOR_VERSION, &version));
}
