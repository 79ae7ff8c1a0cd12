AC_PREREQ([2.69])
AC_INIT([device-perftest], [0.1.0])
AC_CONFIG_SRCDIR([src/main.cc])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
# Beside the Makefile it would have `make all` start a second make, which races with other targets.
AC_CONFIG_HEADERS([src/config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_LANG([C++])
# Debugging information would add a third to the time of a build.
: "${CXXFLAGS=-O2}"
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_SUBST([ARFLAGS], [cr])
PKG_PROG_PKG_CONFIG
AC_ARG_VAR([JOIN], [yes compiles the program as a few large units, which is quicker on few cores])
AM_CONDITIONAL([JOIN], [test "$JOIN" = yes])
AC_ARG_VAR([EMULATOR], [when cross-compiling, a command that runs the new program, such as qemu-aarch64])
AM_CONDITIONAL([CAN_RUN_PROGRAM], [test "$cross_compiling" != yes || test -n "$EMULATOR"])

PERFTEST_COMPILER
PERFTEST_REQUIRE([CLI11], [CLI11 >= 2.1], [libcli11-dev])
PERFTEST_REQUIRE([FMT], [fmt >= 8], [libfmt-dev])
PERFTEST_REQUIRE([JSON], [nlohmann_json >= 3.10], [nlohmann-json3-dev])
PERFTEST_REQUIRE([HWLOC], [hwloc >= 2], [libhwloc-dev])
PERFTEST_REQUIRE([HWY], [libhwy >= 1], [libhwy-dev])
PERFTEST_BOOST_MATH
PERFTEST_UCX
PERFTEST_MPI
PERFTEST_SHMEM
PERFTEST_PMIX
PERFTEST_OPENSSL
PERFTEST_ICONV
PERFTEST_CUDA
PERFTEST_NVTX
PERFTEST_NCCL
PERFTEST_ROCM
PERFTEST_MODULE_FOLDER
PERFTEST_TEST_LIBRARIES

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test "$cross_compiling" = yes && test -z "$EMULATOR"],
  [AC_MSG_NOTICE([cross-compiling with no EMULATOR: the manual page and bash completion are left out])])
AC_MSG_NOTICE([UCX: $have_ucx (device API: $have_ucx_device), MPI: $have_mpi, OpenSHMEM: $have_shmem, PMIx: $have_pmix, OpenSSL: $have_openssl, CUDA: $have_cuda, NCCL's device API: $have_nccl_device, ROCm: $have_rocm, tests: $have_tests])
