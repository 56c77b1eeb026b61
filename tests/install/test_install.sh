#!/bin/sh
# What a user gets from `make install`: programs that link by pkg-config, the exported symbols, and the manual.
build=$PWD
# shellcheck source=tests/cli/checks.sh
. "$HSSBEM_SOURCE/tests/cli/checks.sh"

quietly() {
    "$@" >said 2>&1
}

verify "make install" quietly env MAKEFLAGS= make -C "$build" install DESTDIR="$scratch/root"
libdir=$(dirname "$(find "$scratch/root" -name libhssbem.a)")
header=$(find "$scratch/root" -name hssbem.h)
mandir=$(dirname "$(find "$scratch/root" -name man3)")
export PKG_CONFIG_PATH="$libdir/pkgconfig" LD_LIBRARY_PATH="$libdir"

flags() {
    pkg-config --define-variable=libdir="$libdir" --define-variable=includedir="$(dirname "$header")" "$@" bemdef
}

# shellcheck disable=SC2046
links_and_runs() {
    quietly "$@" -Wall -Wextra -Werror -o program $(flags --cflags --libs) -lm && quietly ./program
}

# shellcheck disable=SC2016
sed -n '/^```c$/,/^```$/p' "$HSSBEM_SOURCE/README.md" | sed '1d;$d' >readme.c
verify "the README shows examples/poke.c" quietly diff readme.c "$HSSBEM_SOURCE/examples/poke.c"
verify "the README's program runs as C99" links_and_runs cc -std=c99 -pedantic readme.c
verify "it prints a force" said "node 319: "

printf '#include <hssbem.h>\nint main() { return hssbem_model_load("none", nullptr) != HSSBEM_ERROR_ARGUMENT; }\n' >a.cpp
verify "a C++ program links" links_and_runs c++ -std=c++11 -pedantic a.cpp

printf '#include <hssbem.h>\n#include <stdio.h>\nint main(void) { return puts(hssbem_version()) < 0; }\n' >version.c
verify "a program asks for the version" links_and_runs cc version.c
verify "it is that of the package" test "$(cat said)" = "$(flags --modversion)"

# shellcheck disable=SC2046
verify "the static library links" quietly cc readme.c -o static $(flags --cflags --libs --static |
    sed 's/-lhssbem/-l:libhssbem.a/')

cc -E -P "$header" | grep -o 'hssbem_[a-z_]*(' | tr -d '(' | sort -u >declared
nm -D --defined-only "$libdir/libhssbem.so" | awk '$2 != "A" { print $3 }' | sed 's/@@HSSBEM_0$//' | sort >exported
verify "just the declared functions are exported, with versions" quietly diff declared exported
nm -g --defined-only "$libdir/libhssbem.a" | awk 'NF == 3 && $3 !~ /^(hssbem|hsb)_|^__/ { print $3 }' >said
verify "every symbol of the static library has a prefix" test ! -s said

find "$mandir/man3" -name '*.3' -exec basename {} .3 \; | sort >documented
verify "every function has a manual page" quietly diff declared documented
grep -l '^\.SH EXAMPLES' "$mandir"/man3/*.3 >pages
while read -r page; do
    sed -n '/^\.SH EXAMPLES/,$p' "$page" | sed -n '/^\.EX/,/^\.EE/p' | sed '1d;$d;s/\\e/\\/g;s/\\-/-/g;s/\\&//g' >example.c
    # shellcheck disable=SC2046
    verify "the example in $page builds" quietly cc -std=c11 -Wall -Werror example.c -o example $(flags --cflags --libs) -lm
done <pages

verify "the demo runs" quietly "$build/examples/demo"
verify "it writes a mesh for each frame" test -s demo-output/frame_23.vtk
tube 100 10 12 8 0 >open.obj
verify "the demo takes a mesh file" quietly "$build/examples/demo" open.obj

finish
