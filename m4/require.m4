# PERFTEST_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE): a library that every build needs.
AC_DEFUN([PERFTEST_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 is needed: run contrib/install-deps, install $3, or set PKG_CONFIG_PATH])])
  PERFTEST_AS_SYSTEM([$1_CFLAGS])
])
