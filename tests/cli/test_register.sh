#!/bin/sh
# Registration to clouds and landmarks that were moved in known ways.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

ball 20 0 10 >ball.obj

# An egg is seen turned by 10 degrees about z and shifted by 3 mm, and then also stretched by 4%.
awk '$1 == "v" { $2 *= 2; $4 *= 0.7 } { print }' ball.obj >egg.obj
expect 0 "" build egg.obj --units mm --young 5kPa --no-refinement -o egg.hssbem
cloud() {
    awk -v s="$1" '$1 == "v" && $4 > -5 { x = s * $2; print 0.984808 * x - 0.173648 * $3, 0.173648 * x + 0.984808 * $3, $4 + 3 }' \
        egg.obj >cloud.txt
}
echo "30 0 0" >target.txt
set -- solve egg.hssbem --register cloud.txt --noise 0.05 --probe target.txt --write-probe target.csv
cloud 1
expect 0 "" "$@"
verify "a target turns with the cloud" near "$(field target.csv 1 displacement_y)" 5.209 0.01
verify "and shifts" near "$(field target.csv 1 displacement_z)" 3 0.01
verify "with no strain" under "$(field target.csv 1 strain_xx)" 0.001
cloud 1.04
expect 0 "" "$@"
verify "bending halves the distance" under "$(figure "after bending")" "$(figure "rigid fit" | awk '{ print $1 / 2 }')"
verify "all of the cloud is on the surface" near "$(figure "Share of the cloud")" 100 0.05
verify "and it covers the upper part" near "$(figure "Share of the surface")" 65 0.25
expect 2 "goes with no other" "$@" --on-vertices 0 --push 1
expect 2 "nor with time" "$@" --duration 1
expect 2 "has none" "$@" --aligned
expect 2 "--landmark-noise LENGTH is needed" "$@" --landmark 0,0,0,1,0,0
expect 2 "--landmark-file FILE is needed" "$@" --landmark-noise 1
expect 2 "--noise LENGTH is needed" solve egg.hssbem --register cloud.txt
expect 2 "--register CLOUD is needed" solve egg.hssbem --noise 1
expect 2 "at least 6 points" solve egg.hssbem --register target.txt --noise 1
awk '{ print $1 / 1000, $2 / 1000, $3 / 1000 }' cloud.txt >metres.txt
expect 2 "another unit" solve egg.hssbem --register metres.txt --noise 0.05

# Each cloud of a series starts from the last answer.
cloud 1
awk '{ print $1, $2, $3 + 0.5 }' cloud.txt >later.txt
expect 0 "Frame 1, fitted to later.txt" "$@" --register later.txt -o egg.vtk --picture egg.png
verify "the first frame" near "$(field target_0000.csv 1 displacement_z)" 3 0.01
verify "the second frame" near "$(field target_0001.csv 1 displacement_z)" 3.5 0.02
verify "each fit is told once" [ "$(grep -c "after bending" said)" = 2 ]
verify "the series has an index" grep -q egg_0001.vtk egg.vtk.series
expect 2 "at least 6 points" "$@" --register target.txt --write-displacements none.txt
verify "a bad cloud leaves no half series" [ ! -e none_0000.txt ]

# A quarter turn and a long shift are too far for a cloud alone, but not with landmarks or a pose to start from.
far() {
    awk '{ print 500 - $2, $1, $3 }'
}
printf '30 0 0\n-20 5 0\n0 12 3\n0 -5 -8\n' >marks.txt
far <marks.txt >seen.txt
awk '$1 == "v" && $4 > -5 { print $2, $3, $4 }' egg.obj | far >far.txt
arrives() {
    near "$(field target.csv 1 displacement_x)" 470 0.0002 && near "$(field target.csv 1 displacement_y)" 30 0.005
}
set -- solve egg.hssbem --probe target.txt --write-probe target.csv
expect 0 "" "$@" --register far.txt --noise 0.05 --pose 497,0,0,0,0,1,80
verify "from a pose" arrives
set -- "$@" --landmark-file marks.txt --landmark-targets seen.txt --landmark-noise 0.1
expect 0 "" "$@"
verify "by landmarks" arrives
verify "which are met" under "$(figure "RMS distance of the landmarks")" 0.01
expect 0 "" "$@" --register far.txt --noise 0.05
verify "by both" arrives
expect 0 "Frame 1, fitted to marks.txt" "$@" --landmark-targets marks.txt
expect 2 "once for each --register" "$@" --landmark-targets marks.txt --register far.txt --noise 1
expect 2 "leave out --landmark-stiffness" "$@" --landmark-stiffness 1

# The anchored end stays with --aligned, and otherwise moves with the rest.
expect 0 "" build egg.obj --units mm --young 5kPa --no-refinement --fix-half-space -35,0,0,-1,0,0 -o held.hssbem
set -- solve held.hssbem --landmark 30,0,0,0,0,2 --landmark-noise 0.05 --write-displacements moved.txt
expect 0 "" "$@" --aligned
verify "aligned anchors stay" under "$(moved moved.txt 181 3)" 1e-6
verify "and the organ bends to the landmark" under "$(figure "RMS distance of the landmarks")" 0.15
expect 0 "" "$@"
verify "others move" near "$(moved moved.txt 181 3)" 2 0.05
finish
