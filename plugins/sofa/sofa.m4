dnl SOFA describes itself only to CMake, which therefore builds this folder.

AC_ARG_WITH([sofa],
    [AS_HELP_STRING([--with-sofa=PREFIX], [build the SOFA plugin @<:@if SOFA is in $SOFA_ROOT or $CONDA_PREFIX@:>@])],
    [], [with_sofa=check])
AC_CHECK_PROG([CMAKE], [cmake], [cmake])
AS_CASE([$with_sofa], [check|yes], [SOFA_PREFIX=${SOFA_ROOT:-$CONDA_PREFIX}], [no], [], [SOFA_PREFIX=$with_sofa])
AS_IF([test -n "$CMAKE" && test -n "$SOFA_PREFIX" && test -d "$SOFA_PREFIX/lib/cmake/Sofa.Core"], [have_sofa=yes],
    [test "x$with_sofa" != xcheck && test "x$with_sofa" != xno],
    [AC_MSG_ERROR([the SOFA plugin needs cmake, and lib/cmake/Sofa.Core in "$SOFA_PREFIX"])])
AM_CONDITIONAL([SOFA], [test "x$have_sofa" = xyes])
AC_SUBST([SOFA_PREFIX])
