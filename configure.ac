AC_PREREQ([2.69])
AC_INIT([rill], [1.0.0])
AC_CONFIG_SRCDIR([include/rill.h])
AC_CONFIG_AUX_DIR([tools/autoconf])
AC_CONFIG_MACRO_DIRS([tools/autoconf])

dnl The makefiles need GNU make.
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AM_MAINTAINER_MODE([enable])

dnl Libtool's current:revision:age. Raise it at each release.
AC_SUBST([LIBRARY_VERSION], [0:0:0])

AC_PROG_CC
AC_PROG_CXX
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_DEFINE([_GNU_SOURCE])
RILL_REQUIRE_C11

RILL_FIND_LIBRARY([HWLOC], [hwloc >= 2.0], [-lhwloc], [hwloc.h], [hwloc_topology_dup])
AS_IF([test "$have_HWLOC" = no],
      [AC_MSG_ERROR([hwloc 2 is required: install libhwloc-dev or hwloc-devel, or set HWLOC_CFLAGS and HWLOC_LIBS])])

RILL_FIND_LIBRARY([CHECK], [check >= 0.13], [-lcheck -lm], [check.h], [srunner_run_all])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_CHECK" = yes])

RILL_FIND_LIBRARY([BLAS], [openblas lapacke], [-llapacke -lopenblas], [cblas.h lapacke.h],
                  [openblas_set_num_threads LAPACKE_dpotrf])
AM_CONDITIONAL([HAVE_BLAS], [test "$have_BLAS" = yes])

AC_OPENMP
have_OPENMP=no
AS_IF([test -n "$OPENMP_CFLAGS"], [have_OPENMP=yes])
AM_CONDITIONAL([HAVE_OPENMP], [test "$have_OPENMP" = yes])

RILL_FIND_CUDA
AM_CONDITIONAL([HAVE_CUDA], [test "$have_CUDA" = yes])
AM_CONDITIONAL([HAVE_CUBLAS], [test "$have_CUBLAS" = yes])
RILL_FIND_OPENCL
AM_CONDITIONAL([HAVE_OPENCL], [test "$have_OPENCL" = yes])
RILL_FIND_MPI
AM_CONDITIONAL([HAVE_MPI], [test "$have_MPI" = yes])
RILL_STARPU_LAYER

dnl For the CMake package.
AC_CHECK_SIZEOF([void *])
AC_SUBST([POINTER_SIZE], [$ac_cv_sizeof_void_p])
AC_SUBST([have_CUDA])
AC_SUBST([have_CUBLAS])
AC_SUBST([have_OPENCL])
AC_SUBST([have_MPI])

dnl These come last, so that their flags disturb no probe.
RILL_ENABLE_WERROR
RILL_ENABLE_SANITIZER
RILL_ENABLE_STRESS

AC_CONFIG_FILES([Makefile include/starpu/starpu_config.h
                 src/rill.pc src/mpi/rill-mpi.pc drivers/opencl/rill-opencl.pc
                 drivers/cuda/rill-cuda.pc drivers/cuda/cublas/rill-cublas.pc
                 tools/cmake/rill-config.cmake tools/cmake/rill-config-version.cmake])
AC_OUTPUT

dnl Shown under --quiet too.
cat <<EOF
rill $PACKAGE_VERSION will be built with:
  CUDA                   $cuda_summary
  cuBLAS and cuSOLVER    $have_CUBLAS
  OpenCL                 $have_OPENCL
  MPI                    $have_MPI
  OpenBLAS and LAPACKE   $have_BLAS
  OpenMP                 $have_OPENMP
  Check                  $have_CHECK
  Sanitizer              $enable_sanitizer
  Stress                 $enable_stress
EOF
