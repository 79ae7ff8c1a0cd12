# PERFTEST_ICONV: glibc has iconv, but a prefix such as conda's may put GNU libiconv's header first.
AC_DEFUN([PERFTEST_ICONV], [
  AC_MSG_CHECKING([whether iconv.h is GNU libiconv's])
  saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $CLI11_CFLAGS $FMT_CFLAGS $JSON_CFLAGS $HWLOC_CFLAGS $HWY_CFLAGS $UCX_CFLAGS $MPI_CFLAGS"
  AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]], [[return _LIBICONV_VERSION;]])],
    [AC_MSG_RESULT([yes])
     ICONV_LIBS=-liconv],
    [AC_MSG_RESULT([no])])
  CPPFLAGS=$saved_CPPFLAGS
  AC_SUBST([ICONV_LIBS])
])
