# PERFTEST_OPENSSL: --with-openssl, for the HMAC of --token-file. Used if found; an error if asked
# for and missing.
AC_DEFUN([PERFTEST_OPENSSL], [
  AC_ARG_WITH([openssl],
    [AS_HELP_STRING([--with-openssl], [OpenSSL's libcrypto, for --token-file (if found)])],
    [], [with_openssl=guess])
  have_openssl=no
  AS_IF([test "$with_openssl" != no],
    [PKG_CHECK_MODULES([CRYPTO], [libcrypto >= 1.1], [have_openssl=yes], [:])])
  AS_IF([test $have_openssl = yes],
    [PERFTEST_AS_SYSTEM([CRYPTO_CFLAGS])
     AC_DEFINE([HAVE_OPENSSL], [1], [Define to have --token-file, through OpenSSL.])],
    [CRYPTO_CFLAGS= CRYPTO_LIBS=
     AS_CASE([$with_openssl], [no|guess], [],
       [AC_MSG_ERROR([--with-openssl was given, but no libcrypto was found (libssl-dev)])])])
])
