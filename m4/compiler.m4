# PERFTEST_COMPILER: selects C++20 and the warnings, and adds --enable-werror.
AC_DEFUN([PERFTEST_COMPILER], [
  CXX="$CXX -std=c++20"
  AC_MSG_CHECKING([whether $CXX has concepts and std::span])
  AC_COMPILE_IFELSE(
    [AC_LANG_PROGRAM([[#include <concepts>
                       #include <span>]],
                     [[std::integral auto size = std::span<int>().size(); return size > 0;]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([a C++20 compiler is needed, such as g++ 12 or clang++ 14; set CXX])])

  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  WARNING_CXXFLAGS="-Wall -Wextra -Wconversion -Wshadow"
  AS_IF([test "$enable_werror" = yes], [WARNING_CXXFLAGS="$WARNING_CXXFLAGS -Werror"])
  AC_SUBST([WARNING_CXXFLAGS])
])

# PERFTEST_AS_SYSTEM(VARIABLE): turns its -I flags into -isystem, so that a library's headers are
# not held to this project's warnings.
AC_DEFUN([PERFTEST_AS_SYSTEM], [
  $1=`echo " $$1 " | sed 's| -I/usr/include | |g; s| -I| -isystem |g'`
])

# PERFTEST_ABSOLUTE(VARIABLE): makes the prefix that a --with option gave absolute, as a run path must be.
AC_DEFUN([PERFTEST_ABSOLUTE], [
  AS_CASE([$$1], [yes|no|guess|/*], [], [$1=$PWD/$$1])
])
