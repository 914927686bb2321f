# RILL_TRY_LINK(CFLAGS, LIBS, HEADERS, FUNCTIONS, IF-LINKED, IF-NOT)
# Links a program that includes every header and refers to every function.
AC_DEFUN([RILL_TRY_LINK], [
rill_saved_CPPFLAGS=$CPPFLAGS
rill_saved_LIBS=$LIBS
CPPFLAGS="$1 $CPPFLAGS"
LIBS="$2 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM(
	[m4_foreach_w([rill_header], [$3], [@%:@include <rill_header>
])],
	[void (*volatile used)(void);
	 m4_foreach_w([rill_function], [$4], [used = (void (*)(void))rill_function;])
	 return !used;])],
	[rill_linked=yes], [rill_linked=no])
CPPFLAGS=$rill_saved_CPPFLAGS
LIBS=$rill_saved_LIBS
AS_IF([test "$rill_linked" = yes], [$5], [$6])
])

# RILL_FIND_LIBRARY(NAME, PKG-CONFIG-MODULES, USUAL-LIBS, HEADERS, FUNCTIONS)
# Sets NAME_CFLAGS, NAME_LIBS, and have_NAME to yes or no. The user's flags win over pkg-config's,
# and USUAL-LIBS is the last resort. Flags from the user that do not work are an error.
AC_DEFUN([RILL_FIND_LIBRARY], [
AC_ARG_VAR([$1_CFLAGS], [compiler flags for $2, overriding pkg-config])
AC_ARG_VAR([$1_LIBS], [linker flags for $2, overriding pkg-config])
AC_MSG_CHECKING([for $2])
rill_given=$[]$1_CFLAGS$[]$1_LIBS
PKG_CHECK_EXISTS([$2], [
	: "${$1_CFLAGS:=`$PKG_CONFIG --cflags "$2"`}"
	: "${$1_LIBS:=`$PKG_CONFIG --libs "$2"`}"])
: "${$1_LIBS:=$3}"
RILL_TRY_LINK([$[]$1_CFLAGS], [$[]$1_LIBS -pthread], [$4], [$5], [have_$1=yes], [have_$1=no $1_CFLAGS= $1_LIBS=])
AC_MSG_RESULT([$have_$1])
AS_IF([test "$have_$1" = no && test -n "$rill_given"],
      [AC_MSG_ERROR([cannot link $2 with the given $1_CFLAGS and $1_LIBS: see config.log])])
])
