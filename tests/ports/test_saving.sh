#!/bin/sh
# Saving and loading through the calls of the system. For another system, scripts/test-ports sets PROGRAMS (a folder),
# RUNNER (an emulator) and EXEEXT.
program=${PROGRAMS:-$PWD/tests/ports}/resave${EXEEXT-}
models=$HSSBEM_SOURCE/tests/model
# shellcheck source=tests/cli/checks.sh
. "$HSSBEM_SOURCE/tests/cli/checks.sh"

resave() {
    printf '%s\n' "$@" | ${RUNNER-} "$program" >said 2>&1
}

refused() {
    ! resave "$1" "$2" && said "$3"
}

folder='печень 肝臓 🫀'
mkdir "$folder"
cp "$models/format-1-galerkin.hssbem" "$folder/é.hssbem"
cp "$models/format-1-collocation.hssbem" other.hssbem
verify "a path may be any UTF-8" resave "$folder/é.hssbem" "$folder/ß.hssbem"
verify "the file gets that name" test -s "$folder/ß.hssbem"
verify "a model of the other method is saved" resave other.hssbem expected.hssbem

# A second name of the old file shows whether it was written into.
ln "$folder/ß.hssbem" old.hssbem
cp old.hssbem before.hssbem
verify "a file is replaced" resave other.hssbem "$folder/ß.hssbem"
verify "it has the new bytes" cmp "$folder/ß.hssbem" expected.hssbem
verify "the old file was never touched" cmp old.hssbem before.hssbem
verify "nothing else is left" test "$(find "$folder" -type f | wc -l)" -eq 2

verify "a missing file is named" refused "$folder/none" a "status 3: cannot read $folder/none"
verify "so is a missing folder" refused other.hssbem none/a "status 3: cannot write none/a"
verify "a folder is not read" refused "$folder" a "status 11: cannot read $folder"
verify "nor is it replaced" refused other.hssbem "$folder" "status 11: cannot write $folder"

finish
