AC_INIT([hssbem], [0.2.0])
AC_CONFIG_SRCDIR([include/hssbem.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: ${CFLAGS="-O3 -g"}
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([pic-only win32-dll])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([WERROR], [test "x$enable_werror" = xyes])

AS_CASE([$host_cpu], [x86_64], [cpu_family=x86], [aarch64], [cpu_family=arm])
AM_CONDITIONAL([X86], [test "x$cpu_family" = xx86])
AM_CONDITIONAL([ARM], [test "x$cpu_family" = xarm])

AC_ARG_ENABLE([precompute],
    [AS_HELP_STRING([--disable-precompute], [build a library that only runs saved models, and needs no other])])
AM_CONDITIONAL([PRECOMPUTE], [test "x$enable_precompute" != xno])

AS_CASE([$host_os], [mingw*], [windows=yes])
AM_CONDITIONAL([WINDOWS], [test "x$windows" = xyes])
AS_IF([test "x$windows" = xyes], [
    AS_IF([test "x$enable_precompute" != xno],
        [AC_MSG_ERROR([the library for Windows only runs saved models: add --disable-precompute])])
    dnl There GCC aligns the stack to 16 bytes, yet spills wider vectors to it with aligned moves.
    AC_CHECK_DECL([__clang__], [],
        [AS_IF([test "x$cpu_family" = xx86], [AC_SUBST([UNALIGNED_FLAGS], [-Wa,-muse-unaligned-vector-move])])])
])

dnl Apple's linker takes no version script.
AC_CACHE_CHECK([whether the linker takes a version script], [hsb_cv_version_script], [
    saved_ldflags=$LDFLAGS
    LDFLAGS="$LDFLAGS -Wl,--version-script=conftest.map"
    echo 'TRIAL { global: main; };' >conftest.map
    AC_LINK_IFELSE([AC_LANG_PROGRAM], [hsb_cv_version_script=yes], [hsb_cv_version_script=no])
    rm -f conftest.map
    LDFLAGS=$saved_ldflags])
AM_CONDITIONAL([VERSION_SCRIPT], [test "x$hsb_cv_version_script" = xyes])

AC_ARG_WITH([lapack],
    [AS_HELP_STRING([--with-lapack=FLAGS], [linker flags for LAPACK and BLAS @<:@OpenBLAS, else -llapack -lblas@:>@])])
AS_IF([test "x$enable_precompute" != xno], [
    AS_CASE([$with_lapack],
        [""|yes], [PKG_CHECK_EXISTS([openblas], [lapack_modules=openblas], [lapack_modules="lapack blas"])
                   PKG_CHECK_MODULES([LAPACK], [$lapack_modules], [],
                       [lapack_modules= LAPACK_LIBS="-llapack -lblas"])],
        [LAPACK_LIBS=$with_lapack])
    saved_libs=$LIBS
    LIBS="$LAPACK_LIBS -lm $LIBS"
    AC_CHECK_FUNCS([dgemm_ dsyevd_], [],
        [AC_MSG_ERROR([BLAS and LAPACK were not found: install libopenblas-dev, or name them with --with-lapack])])

    dnl A static LAPACK needs Fortran's runtime after it, and its own .pc file often names too little of that.
    dnl That runtime calls pthread_mutex_destroy at exit by a weak reference, which a static link would leave null.
    private_libs=$LAPACK_LIBS
    AS_IF([test -n "$lapack_modules"], [private_libs=$($PKG_CONFIG --static --libs $lapack_modules)])
    for runtime in "-lgfortran -lquadmath" -lgfortran; do
        LIBS="-static $private_libs $runtime -lm -pthread"
        AC_LINK_IFELSE([AC_LANG_CALL([], [dsyevd_])],
            [private_libs="$private_libs $runtime -Wl,-u,pthread_mutex_destroy"; break])
    done
    LIBS=$saved_libs

    plumbing_modules="libxxhash zlib expat"
    PKG_CHECK_MODULES([PLUMBING], [$plumbing_modules])
    AC_SUBST([THREAD_FLAGS], [-pthread])
], [
    PLUMBING_CFLAGS=-DXXH_INLINE_ALL
    AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h was not found: install libxxhash-dev, or set CPPFLAGS])])
])
AC_SUBST([PRIVATE_MODULES], ["$plumbing_modules"])
AC_SUBST([PRIVATE_LIBS], ["$private_libs"])

AS_IF([test "x$enable_precompute" != xno], [
    PKG_CHECK_MODULES([PNG], [libpng], [have_png=yes],
        [AC_MSG_WARN([libpng was not found, so the hssbem command will not be built])])
    PKG_CHECK_MODULES([JSON], [libcjson], [JSON_CFLAGS="$JSON_CFLAGS -DHAVE_CJSON"],
        [AC_MSG_NOTICE([cJSON was not found, so the command will not read .mrk.json])])
    dnl Neither nifti_clib nor Teem has a .pc file. The header of nifti_clib finds its siblings only on the path.
    AC_ARG_VAR([NIFTI_CFLAGS], [C compiler flags for nifti_clib @<:@-isystem /usr/include/nifti@:>@])
    : ${NIFTI_CFLAGS="-isystem /usr/include/nifti"}
    saved_cppflags=$CPPFLAGS
    CPPFLAGS="$NIFTI_CFLAGS $CPPFLAGS"
    AC_CHECK_HEADER([nifti2_io.h], [AC_CHECK_LIB([nifti2], [nifti_image_read], [have_nifti=yes], [], [-lznz -lz -lm])])
    CPPFLAGS=$saved_cppflags
    AS_IF([test "x$have_nifti" = xyes],
        [NIFTI_CFLAGS="$NIFTI_CFLAGS $PLUMBING_CFLAGS -DHAVE_NIFTI" NIFTI_LIBS="-lnifti2 -lznz $PLUMBING_LIBS"],
        [AC_MSG_NOTICE([nifti_clib was not found, so the command will not read NIfTI])])
    AC_SUBST([NIFTI_LIBS])
    AC_CHECK_HEADER([teem/nrrd.h], [AC_CHECK_LIB([teem], [nrrdLoad], [have_teem=yes])])
    AS_IF([test "x$have_teem" = xyes], [AC_SUBST([TEEM_CFLAGS], [-DHAVE_TEEM]) AC_SUBST([TEEM_LIBS], [-lteem])],
        [AC_MSG_NOTICE([Teem was not found, so the command will not read NRRD])])
    PKG_CHECK_MODULES([ASSIMP], [assimp >= 5], [ASSIMP_CFLAGS="$ASSIMP_CFLAGS -DHAVE_ASSIMP"],
        [AC_MSG_NOTICE([assimp was not found, so the command will not read glTF, FBX or COLLADA])])
    PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([Check was not found, so the tests cannot be built])])
])
AM_CONDITIONAL([COMMAND], [test "x$have_png" = xyes])
AC_ARG_WITH([glfw], [AS_HELP_STRING([--without-glfw], [leave out the window of hssbem view])])
AS_IF([test "x$with_glfw" != xno],
    [PKG_CHECK_MODULES([WINDOW], [glfw3 >= 3.3 gl], [have_glfw=yes],
        [AS_IF([test "x$with_glfw" = xyes], [AC_MSG_ERROR([GLFW 3.3 and OpenGL were not found: install libglfw3-dev])],
            [AC_MSG_NOTICE([GLFW was not found, so hssbem view will have no window])])])])
AM_CONDITIONAL([WINDOW], [test "x$have_glfw" = xyes])

m4_include([bench/rivals.m4])
m4_include([plugins/sofa/sofa.m4])

AC_CONFIG_FILES([GNUmakefile bemdef.pc])
AC_OUTPUT
