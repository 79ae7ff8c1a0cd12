# PERFTEST_TRY_DEVICE_COMPILER(VARIABLE, COMPILER, FLAGS, HEADER): sets VARIABLE to yes if a kernel
# compiles.
AC_DEFUN([PERFTEST_TRY_DEVICE_COMPILER], [
  AC_MSG_CHECKING([whether $2 compiles a C++20 kernel])
  printf '%s\n' '#include <$4>' '#include <concepts>' '__global__ void kernel() {}' >conftest.cu
  AS_IF([$2 $3 -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1], [$1=yes])
  rm -f conftest.cu conftest.o
  AC_MSG_RESULT([$$1])
])

# PERFTEST_MODULE_FOLDER: the way from the installed executable to its modules, so that the prefix
# can be moved.
AC_DEFUN([PERFTEST_MODULE_FOLDER], [
  MODULE_FOLDER=`
    test "$prefix" != NONE || prefix=$ac_default_prefix
    test "$exec_prefix" != NONE || exec_prefix=$prefix
    eval "from=$bindir to=$libdir/perftest"
    eval "from=$from to=$to"
    realpath -m -s --relative-to="$from" "$to"`
  AC_SUBST([MODULE_FOLDER])
])
