# PERFTEST_UCX: --with-ucx[=PREFIX]. Used if found; an error if asked for and missing.
AC_DEFUN([PERFTEST_UCX], [
  AC_ARG_WITH([ucx],
    [AS_HELP_STRING([--with-ucx@<:@=PREFIX@:>@], [UCX 1.13 or later, for transport ucp (if found)])],
    [], [with_ucx=guess])
  PERFTEST_ABSOLUTE([with_ucx])
  have_ucx=no
  AS_CASE([$with_ucx],
    [no], [],
    [yes|guess], [PKG_CHECK_MODULES([UCX], [ucx], [have_ucx=yes], [have_ucx=no])],
    [UCX_CFLAGS="-I$with_ucx/include"
     UCX_LIBS="-L$with_ucx/lib -Wl,-rpath,$with_ucx/lib -lucp -luct -lucs"
     AS_IF([test -f "$with_ucx/include/ucp/api/ucp.h"], [have_ucx=yes])])

  AS_IF([test $have_ucx = yes], [
    AC_MSG_CHECKING([whether UCX is 1.13 or later and links])
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $UCX_CFLAGS" LIBS="$UCX_LIBS $LIBS"
    AC_LINK_IFELSE(
      [AC_LANG_PROGRAM([[#include <ucp/api/ucp.h>
                         static_assert(UCP_API_VERSION >= UCP_VERSION(1, 13));]],
                       [[return ucp_get_version_string() == ucs_status_string(UCS_OK);]])],
      [], [have_ucx=no])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    AC_MSG_RESULT([$have_ucx])])

  AS_IF([test $have_ucx = yes],
    [PERFTEST_AS_SYSTEM([UCX_CFLAGS])
     AC_DEFINE([HAVE_UCX], [1], [Define to build transport ucp.])],
    [UCX_CFLAGS= UCX_LIBS=
     AS_CASE([$with_ucx], [no|guess], [],
       [AC_MSG_ERROR([--with-ucx was given, but no UCX 1.13 or later was found (libucx-dev)])])])
  AC_SUBST([UCX_PREFIX], [$with_ucx])
  AM_CONDITIONAL([HAVE_UCX], [test $have_ucx = yes])

  have_ucx_device=no
  AS_IF([test $have_ucx = yes], [
    AC_MSG_CHECKING([whether UCX has the device API of 1.21])
    saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $UCX_CFLAGS"
    AC_COMPILE_IFELSE(
      [AC_LANG_PROGRAM([[#include <ucp/api/ucp.h>
                         #include <ucp/api/device/ucp_host.h>]],
                       [[return ucp_device_remote_mem_list_create(nullptr, nullptr);]])],
      [have_ucx_device=yes
       AC_DEFINE([HAVE_UCX_DEVICE], [1], [Define to build ucp and ibgda for GPU kernels.])])
    CPPFLAGS=$saved_CPPFLAGS
    AC_MSG_RESULT([$have_ucx_device])])
  AM_CONDITIONAL([HAVE_UCX_DEVICE], [test $have_ucx_device = yes])
])
