# PERFTEST_ROCM: --with-rocm[=PREFIX] and --with-rocm-arch. Used if found; an error if asked for and
# missing.
AC_DEFUN([PERFTEST_ROCM], [
  AC_ARG_WITH([rocm],
    [AS_HELP_STRING([--with-rocm@<:@=PREFIX@:>@], [HIP 5.2 or later, for -a hip (if found)])],
    [], [with_rocm=guess])
  AC_ARG_WITH([rocm-arch],
    [AS_HELP_STRING([--with-rocm-arch=LIST],
      [AMD architectures, such as gfx90a,gfx942 (this host's, else gfx90a)])])
  AC_ARG_VAR([HIPCC], [the HIP compiler])
  AC_ARG_VAR([HIPCCFLAGS], [further flags for it])
  have_rocm=no
  AS_CASE([$with_rocm],
    [no], [HIPCC=],
    [yes|guess], [AC_PATH_PROG([HIPCC], [hipcc], [], [$PATH:/opt/rocm/bin])],
    [AC_PATH_PROG([HIPCC], [hipcc], [], [$with_rocm/bin])])

  AS_IF([test -n "$HIPCC"], [
    AS_IF([test -z "$with_rocm_arch"], [
      enumerator=`AS_DIRNAME(["$HIPCC"])`/rocm_agent_enumerator
      with_rocm_arch=`"$enumerator" 2>/dev/null | grep '^gfx' | grep -v gfx000 | sort -u`])
    HIP_FLAGS=-std=c++20
    for arch in `echo "${with_rocm_arch:=gfx90a}" | tr ',' ' '`; do
      HIP_FLAGS="$HIP_FLAGS --offload-arch=$arch"
    done
    PERFTEST_TRY_DEVICE_COMPILER([have_rocm], [$HIPCC], [$HIP_FLAGS $HIPCCFLAGS -x hip],
                                 [hip/hip_runtime.h])])

  AS_IF([test $have_rocm = no], [AS_CASE([$with_rocm], [no|guess], [],
    [AC_MSG_ERROR([--with-rocm was given, but no hipcc compiles C++20 for its GPUs; see config.log])])])
  AC_SUBST([HIP_FLAGS])
  AM_CONDITIONAL([HAVE_ROCM], [test $have_rocm = yes])
])
