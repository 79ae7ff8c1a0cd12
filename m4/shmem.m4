# PERFTEST_SHMEM: --with-shmem. Open MPI's OpenSHMEM, which lies beside the MPI that was found. Used
# if it links; an error if asked for and missing.
AC_DEFUN([PERFTEST_SHMEM], [
  AC_ARG_WITH([shmem],
    [AS_HELP_STRING([--with-shmem], [Open MPI's OpenSHMEM, for transport shmem (if found)])],
    [], [with_shmem=guess])
  have_shmem=no
  AS_IF([test "$with_shmem" != no && test $have_mpi = yes], [
    AC_MSG_CHECKING([whether that MPI has OpenSHMEM])
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $MPI_CFLAGS" LIBS="-loshmem $MPI_LIBS $LIBS"
    AC_LINK_IFELSE(
      [AC_LANG_PROGRAM([[#include <mpi.h>
                         #include <shmem.h>
                         static_assert(OPEN_MPI == 1);]], [[return shmem_init_thread(0, nullptr);]])],
      [have_shmem=yes MPI_LIBS="-loshmem $MPI_LIBS"
       AC_DEFINE([HAVE_SHMEM], [1], [Define to build transport shmem.])])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    AC_MSG_RESULT([$have_shmem])])
  AS_IF([test $have_shmem = no], [AS_CASE([$with_shmem], [no|guess], [],
    [AC_MSG_ERROR([--with-shmem was given, but no Open MPI with OpenSHMEM was found (libopenmpi-dev)])])])
  AM_CONDITIONAL([HAVE_SHMEM], [test $have_shmem = yes])
])
