# PERFTEST_TEST_LIBRARIES: GoogleTest, RapidCheck and Valijson, which only `make check` needs.
AC_DEFUN([PERFTEST_TEST_LIBRARIES], [
  PKG_CHECK_MODULES([GTEST], [gmock_main gmock gtest], [have_tests=yes], [have_tests=no])
  PERFTEST_AS_SYSTEM([GTEST_CFLAGS])
  AC_CHECK_HEADER([rapidcheck.h], [], [have_tests=no], [#include <cstdint>])
  AC_CHECK_HEADER([valijson/exceptions.hpp], [], [have_tests=no], [#include <cstdint>])
  AM_CONDITIONAL([HAVE_TESTS], [test $have_tests = yes])
])
