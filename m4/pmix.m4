# PERFTEST_PMIX: --with-pmix[=PREFIX]. Used if found; an error if asked for and missing. An MPI that
# has a PMIx of its own comes first, since a process can hold only one.
AC_DEFUN([PERFTEST_PMIX], [
  AC_ARG_WITH([pmix],
    [AS_HELP_STRING([--with-pmix@<:@=PREFIX@:>@],
      [PMIx, by which the ranks of a launcher find each other without MPI (if found)])],
    [], [with_pmix=guess])
  PERFTEST_ABSOLUTE([with_pmix])
  have_pmix=no
  # Open MPI up to 4 may hide its PMIx inside a component, and a rank cannot connect twice.
  AS_IF([test "$with_pmix" = guess && test -n "$MPICC" &&
         "${MPICC%/*}/ompi_info" --parsable 2>/dev/null | grep '^mca:pmix:pmix' >/dev/null],
    [with_pmix=no])
  AS_IF([test "$with_pmix" != no], [
    AS_CASE([$with_pmix], [yes|guess], [pmix_prefix=${MPICC%/bin/*}], [pmix_prefix=$with_pmix])
    AS_IF([test -n "$pmix_prefix" && test "$pmix_prefix" != /usr && test -f "$pmix_prefix/include/pmix.h"],
      [PMIX_CFLAGS="-I$pmix_prefix/include"
       PMIX_LIBS="-L$pmix_prefix/lib -Wl,-rpath,$pmix_prefix/lib -lpmix"],
      [PMIX_CFLAGS=`$PKG_CONFIG --cflags pmix 2>/dev/null`
       PMIX_LIBS=`$PKG_CONFIG --libs pmix 2>/dev/null`])
    AC_MSG_CHECKING([whether PMIx links])
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $PMIX_CFLAGS" LIBS="$PMIX_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <pmix.h>]], [[return PMIx_Commit();]])], [have_pmix=yes])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    AC_MSG_RESULT([$have_pmix])])

  AS_IF([test $have_pmix = yes],
    [PERFTEST_AS_SYSTEM([PMIX_CFLAGS])
     AC_DEFINE([HAVE_PMIX], [1], [Define to find the other ranks through PMIx.])],
    [PMIX_CFLAGS= PMIX_LIBS=
     AS_CASE([$with_pmix], [no|guess], [],
       [AC_MSG_ERROR([--with-pmix was given, but no PMIx was found (libpmix-dev)])])])
  AC_SUBST([PMIX_CFLAGS])
  AC_SUBST([PMIX_LIBS])
  AM_CONDITIONAL([HAVE_PMIX], [test $have_pmix = yes])
])
