#!/bin/sh
# Quick runs of the examples of surgery.
examples=$PWD/examples/surgery
[ -x "$examples/gallbladder" ] || examples=$PWD/build/examples/surgery
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/../cli/checks.sh"

run() {
    "$@" >said 2>&1
}

verify "the gallbladder example runs" run "$examples/gallbladder" --quick .
verify "it frees the gallbladder" said "free of its bed"
verify "the retractor still bears the lobe at the end" below 1 "$(awk '$1 == 10 { print $6 }' said)"
verify "the grasper pulls on a bed that is whole" below 1 "$(awk '$3 == "twisting" { print $8 }' said)"
verify "it writes the last shape" test -s gallbladder-10.vtk
verify "scissors divide the duct" below 15 "$(awk '/ends of its duct/ { print $7 }' said)"

for way in --quick "--quick --planned"; do
    # shellcheck disable=SC2086
    verify "resection $way takes the tumour out" run "$examples/resection" $way
    verify "the grasper holds the wound open" below 2 "$(awk '$1 == "opened" { print $3 }' said)"
    verify "the margin is a centimetre" below 10 "$(awk '/margin/ { print $9 }' said)"
done

fails_saying() {
    words=$1
    shift
    ! run "$@" && said "$words"
}
verify "it names a scan that is missing" fails_saying liver.ply "$examples/gallbladder" . liver.ply gallbladder.stl
verify "it needs both scans" fails_saying usage "$examples/gallbladder" . liver.ply

# How hard it feels depends on the load of the machine, but it must never give out energy.
verify "the haptic loop runs" run "$examples/haptic_loop" --quick
verify "it makes every tick" said "2000 ticks"
verify "the hand puts energy in" grep -qE "put in [0-9]" said

finish
