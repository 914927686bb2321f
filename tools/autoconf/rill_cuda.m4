# RILL_FIND_CUDA
# Sets have_CUDA and have_CUBLAS to yes or no, cuda_summary, and for the makefiles:
#   NVCC, CUDA_ARCH   the compiler of .cu files, and its -arch
#   CUDA_CFLAGS       finds the toolkit's headers
#   CUDA_LIBS         links the shared CUDA runtime
#   CUBLAS_LIBS       links that, cuBLAS and cuSOLVER
AC_DEFUN([RILL_FIND_CUDA], [
AC_ARG_WITH([cuda],
	[AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
		[use the CUDA Toolkit in DIR @<:@default: that of CUDA_HOME, of nvcc, or /usr/local/cuda, if any@:>@])],
	[], [with_cuda=auto])
AC_ARG_VAR([CUDA_HOME], [where the CUDA Toolkit is])
AC_ARG_VAR([CUDA_ARCH], [the GPUs to compile kernels for, such as sm_90 or native @<:@all-major@:>@])
AC_ARG_VAR([NVCCFLAGS], [flags for nvcc @<:@-O2@:>@])
: "${CUDA_ARCH:=all-major}" "${NVCCFLAGS=-O2}"

have_CUDA=no
have_CUBLAS=no
cuda_summary=no
AS_CASE([$with_cuda],
	[no], [set --],
	[yes|auto], [
		rill_nvcc=`command -v nvcc` && rill_nvcc=`readlink -f "$rill_nvcc"`
		set -- "$CUDA_HOME" "${rill_nvcc%/bin/nvcc}" /usr/local/cuda],
	[set -- "$with_cuda"])
for cuda_root; do
	test -n "$cuda_root" || continue
	_RILL_TRY_CUDA
	test "$have_CUDA" = yes && break
done

AS_IF([test "$have_CUDA" = yes], [
	_RILL_CHECK_NVCC
	AC_MSG_CHECKING([for cuBLAS and cuSOLVER])
	CUBLAS_LIBS="$CUDA_LIBS -lcublas -lcusolver"
	RILL_TRY_LINK([$CUDA_CFLAGS], [$CUBLAS_LIBS], [cublas_v2.h cusolverDn.h], [cublasCreate cusolverDnCreate],
		[have_CUBLAS=yes], [CUBLAS_LIBS=])
	AC_MSG_RESULT([$have_CUBLAS])
], [
	NVCC= CUDA_CFLAGS= CUDA_LIBS= CUDA_PC_CFLAGS= CUDA_PC_LDFLAGS=
	AS_CASE([$with_cuda], [no|auto], [],
		[AC_MSG_ERROR([--with-cuda=$with_cuda: found no CUDA Toolkit 12 or 13 with nvcc, its headers and the shared libcudart])])
])
AC_SUBST([NVCC])
AC_SUBST([CUDA_CFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUBLAS_LIBS])
AC_SUBST([CUDA_PC_CFLAGS])
AC_SUBST([CUDA_PC_LDFLAGS])
])

# _RILL_TRY_CUDA
# Tries the toolkit in $cuda_root. Debian's lies in /usr, where it needs no flags and no run path.
# The flags for pkg-config files are only those that nvcc understands too.
AC_DEFUN([_RILL_TRY_CUDA], [
AC_MSG_CHECKING([for CUDA 12 or 13 in $cuda_root])
cuda_root=`cd "$cuda_root" 2>/dev/null && pwd`
NVCC=$cuda_root/bin/nvcc
CUDA_CFLAGS= CUDA_PC_CFLAGS= CUDA_PC_LDFLAGS= CUDA_LIBS=-lcudart
AS_IF([test "$cuda_root" != /usr], [
	for rill_dir in "$cuda_root" "$cuda_root"/targets/"$host_cpu"-linux; do
		if test -z "$CUDA_CFLAGS" && test -f "$rill_dir/include/cuda_runtime_api.h"; then
			CUDA_CFLAGS="-isystem $rill_dir/include"
			CUDA_PC_CFLAGS=-I$rill_dir/include
		fi
		for rill_lib in "$rill_dir/lib64" "$rill_dir/lib"; do
			if test -z "$CUDA_PC_LDFLAGS" && test -f "$rill_lib/libcudart.so"; then
				CUDA_PC_LDFLAGS=-L$rill_lib
				CUDA_LIBS="-L$rill_lib -Wl,-rpath,$rill_lib -lcudart"
			fi
		done
	done])
cuda_version=`"$NVCC" --version 2>/dev/null | sed -n 's/.*release \(@<:@0-9.@:>@*\).*/\1/p'`
AS_CASE([$cuda_version],
	[12.*|13.*], [RILL_TRY_LINK([$CUDA_CFLAGS], [$CUDA_LIBS], [cuda_runtime_api.h], [cudaMemcpyPeerAsync],
		[have_CUDA=yes cuda_summary="$cuda_version in $cuda_root"],
		[cuda_summary="no: cannot link the runtime in $cuda_root"])],
	[?*], [cuda_summary="no: $cuda_root has version $cuda_version, not 12 or 13"])
AC_MSG_RESULT([$have_CUDA])
])

# _RILL_CHECK_NVCC
# nvcc refuses unknown architectures and host compilers newer than itself. Say so now, not in mid-build.
AC_DEFUN([_RILL_CHECK_NVCC], [
AC_MSG_CHECKING([whether nvcc compiles for $CUDA_ARCH])
echo 'int rill;' >conftest.cu
AS_IF(["$NVCC" $NVCCFLAGS -arch="$CUDA_ARCH" -E conftest.cu >/dev/null 2>conftest.err],
	[AC_MSG_RESULT([yes])],
	[AC_MSG_RESULT([no])
	 cat conftest.err >&2
	 AC_MSG_ERROR([$NVCC does not work. Set CUDA_ARCH, choose its host compiler with NVCCFLAGS='-ccbin g++-12', or use --without-cuda])])
rm -f conftest.cu conftest.err
])
