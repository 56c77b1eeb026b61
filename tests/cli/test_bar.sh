#!/bin/sh
# A bar of Poisson ratio 0 that is stretched by d takes the force E A d / L, in any unit and by any kind of load.
# Here E = 5 kPa, A = 200 mm^2, L = 100 mm and d = 2 mm, which give 0.02 N. That is the linear model.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

tube 100 10 8 4 1 >mm.obj
tube 0.1 0.01 8 4 1 >m.obj
tube 4 0.4 8 4 1 >odd.obj
set -- --poisson 0 --tolerance 0.001 --no-refinement --fix-half-space 0,0,0,-1,0,0
expect 0 "4 anchors" build mm.obj --units mm --young 5kPa "$@" -o mm.hssbem
expect 0 "4 anchors" build m.obj --units m --young 5000Pa "$@" -o m.hssbem
expect 0 "4 anchors" build odd.obj --units 25mm --young 0.005MPa "$@" -o odd.hssbem
expect 0 "Young's modulus 5 kPa" info mm.hssbem

expect 0 "2 mm" solve mm.hssbem --linear --on-box 99,-20,-20,101,20,20 --displace 2,0,0 -o pulled.obj --write-forces forces.txt \
    --write-displacements moved.txt
verify "the force in millimetres" near "$(figure "Force at --displace")" 0.02 0.01
verify "the reaction" near "$(figure "Force at the anchors")" 0.02 0.01
verify "the mesh's middle" near "$(awk 'NR == 17 { print $2 - 50 }' pulled.obj)" 1 0.01
verify "the file of forces" near "$(awk '$1 ~ /^[0-3]$/ { sum += $2 } END { print sum }' forces.txt)" -0.02 0.01
expect 0 "0.002 m" solve m.hssbem --linear --on-sphere 0.1,0,0,0.011 --push -0.002
verify "the force in metres" near "$(figure "Force at --push")" 0.02 0.01
expect 0 "0.08 units" solve odd.hssbem --linear --on-vertices 32,33 --on-vertices 34,35 --displace 0.08,0,0
verify "the force in units of 25 mm" near "$(figure "Force at --displace")" 0.02 0.01

# stretches NAME ARGUMENT...: the end moves by 2 mm.
stretches() {
    what=$1
    shift
    expect 0 "" solve mm.hssbem --linear "$@" --write-displacements end.txt
    verify "$what" near "$(awk '$1 >= 32 && !/#/ { sum += $2 } END { print sum / 4 }' end.txt)" 2 0.02
}
printf '32 33\n34\n35\n' >end_vertices.txt
stretches "a force" --on-file end_vertices.txt --force 0.02,0,0
stretches "a spring as stiff as the bar" --on-file end_vertices.txt --spring 0.01,4,0,0
stretches "the forces that were written" --force-file forces.txt
stretches "the displacements that were written" --displacement-file moved.txt
printf '\357\273\277vertex;k;x;y;z\r\n32;.0025;4;0;0\r\n\r\n33;.0025;4;0;0\r\n34, .0025, 4, 0, 0\r\n35\t.0025\t4\t0\t0' >springs.csv
stretches "springs from a spreadsheet" --spring-file springs.csv

echo "v -1 0 0" >bone.obj
for anchors in --fix-sphere=0,0,0,11 --fix-box=1,20,20,-1,-20,-20 --fix-near=bone.obj,11 --fix-vertices=0,1,2,3 \
    --fix-file=end_vertices.txt; do
    expect 0 "fixes 4 of 36" build mm.obj --units mm --young 5kPa "$anchors" --estimate
done

# A bar that hangs from a line of anchors stays linear, and the warning of a large motion names that cause.
expect 0 "2 anchors" build mm.obj --units mm --young 5kPa --no-refinement --fix-vertices 0,2 -o hinged.hssbem
expect 0 "and not a line" solve hinged.hssbem --on-file end_vertices.txt --displace 0,0,60
finish
