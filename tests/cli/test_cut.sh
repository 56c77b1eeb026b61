#!/bin/sh
# Cutting, against closed forms. The bar has E = 5 kPa, a Poisson ratio of 0, A = 200 mm^2 and L = 100 mm.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

# across X Z: an OBJ sheet across the bar, which comes down to a height.
across() {
    printf 'v %s -20 %s\nv %s 20 %s\nv %s 20 20\nv %s -20 20\nf 1 2 3 4\n' "$1" "$2" "$1" "$2" "$1" "$1"
}

# marked FILE: how many vertices of a .vtk file have 1 in its last field, which is cut.
marked() {
    start=$(grep -abo -E '^(SCALARS )?cut ' "$1" | cut -d: -f1)
    tail -c +"$start" "$1" | od -An -v -tx1 | tr -d '\n' | grep -o ' 3f f0' | wc -l
}

# longest FILE: the greatest length along x of an edge in an OBJ file.
longest() {
    awk '$1 == "v" { x[++n] = $2 } $1 == "f" { for (k = 2; k <= 4; k++) {
        d = x[$k] - x[$((k - 1) % 3 + 2)]; if (d > most) most = d } } END { print most + 0 }' "$1"
}

tube 100 10 10 4 1 >bar.obj
tube 100 10.3 37 4 1 >scan.obj
tube 90 2 20 5 0 >vessel.obj
across 53 -20 >through.obj
across 53 0 >half.obj
expect 0 "" build bar.obj --units mm --young 5kPa --poisson 0 --no-refinement --fix-box 0,-10,-10,0,10,10 -o bar.hssbem

expect 0 "Wrote slit.hssbem" solve bar.hssbem --cut half.obj --write-model slit.hssbem
verify "the slit has half of the section" near "$(figure "Area cut by half.obj")" 100 0.02
expect 0 "cut faces" info slit.hssbem
verify "info has that area" near "$(sed -n 's/.*an area of \([0-9.]*\) .*/\1/p' said)" 100 0.02
set -- --linear --on-half-space 100,0,0,1,0,0 --force 0.001,0,0
expect 0 "" solve bar.hssbem --cut half.obj "$@" --stress -o slit.vtk --colour cut --picture slit.png
sag=$(figure "Largest displacement")
verify "a slit bar gives more than F L / E A" below 0.15 "$sag"
verify "the anchors bear the force" near "$(component "Force at the anchors" 1)" -0.001 0.01
verify "its faces are marked" below 3 "$(marked slit.vtk)"
expect 0 "" solve slit.hssbem "$@"
verify "a saved model gives the same" near "$(figure "Largest displacement")" "$sag" 0.0001

printf '52.9 0 1\n53.1 0 1\n' >points.txt
expect 0 "" solve bar.hssbem --cut half.obj --cut through.obj --on-half-space 100,0,0,1,0,0 --displace 30,0,0 --stress \
    --scan scan.obj -o parted.obj --probe points.txt --write-probe read.csv --probe vessel.obj --write-probe divided.obj
verify "a piece that came off needs no force" under "$(figure "Force at --displace")" 0.0001
verify "a point before the cut stays" under "$(field read.csv 1 displacement_x)" 0.01
verify "one behind it goes along" near "$(field read.csv 2 displacement_x)" 30 0.001
verify "the scan does not span the cut" under "$(longest parted.obj)" 2.8
verify "nor does the vessel" under "$(longest divided.obj)" 4.6
expect 0 "" solve slit.hssbem "$@" --scan scan.obj -o scan.vtk
verify "the scan has the wound" below 3 "$(marked scan.vtk)"
for side in -1 1; do
    expect 0 "" solve slit.hssbem --linear --on-point $((53 + side)),0,10 --force 0.001,0,0 --write-forces "forces$side.txt"
done
verify "a point picks its own lip" [ "$(awk '$1 != "#" && $2 > 0.0009 { print $1 }' forces-1.txt forces1.txt | sort -u | wc -l)" -eq 2 ]

across 5300 0 >far.obj
grep '^v' half.obj >points.obj
expect 0 "cuts nothing" solve slit.hssbem --cut half.obj "$@"
expect 2 "the same unit and place" solve bar.hssbem --cut far.obj "$@"
expect 2 "a sheet needs faces" solve bar.hssbem --cut points.obj "$@"
expect 3 "missing.stl" solve bar.hssbem --cut missing.stl "$@"
expect 2 "there is no load" solve bar.hssbem --cut half.obj
expect 2 "would overwrite" solve bar.hssbem --cut half.obj --write-model bar.hssbem
expect 2 "needs a model with a cut" solve bar.hssbem "$@" --colour cut
expect 0 "" build bar.obj --units mm --young 5kPa --method collocation --fix-box 0,-10,-10,0,10,10 -o other.hssbem
expect 3 "collocation" solve other.hssbem --cut half.obj "$@"

finish
