#!/bin/sh
# What solve writes: spaces and textures, whole series that spare the inputs, forces that balance, and grids.
# The bar has E = 5 kPa, a Poisson ratio of 0, A = 200 mm^2 and L = 100 mm.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

# in_ras FILE: the same OBJ mesh in the other space.
in_ras() {
    echo "# SPACE=RAS"
    awk '$1 == "v" { $2 = -$2; $3 = -$3 } { print }' "$1"
}

# array FILE NAME WIDTH COMPONENT: of the first vertex, in a binary .vtk file. Components count from 0.
array() {
    found=$(grep -abo -E "^(VECTORS $2|$2 $3 [0-9]+) double" "$1" | head -n 1)
    heading=${found#*:}
    od -An --endian=big -t f8 -j $((${found%%:*} + ${#heading} + 1 + 8 * $4)) -N 8 "$1"
}

tube 100 10 16 4 1 >bar.obj
in_ras bar.obj >bar_ras.obj
set -- --young 5kPa --poisson 0 --tolerance 0.001 --no-refinement --fix-box 0,-10,-10,0,10,10
expect 0 "" build bar.obj --space lps --units mm "$@" -o bar.hssbem
expect 0 "" build bar_ras.obj --units cm "$@" -o ras.hssbem

# A probe in RAS comes back in RAS, with the fields that its twin in LPS has.
printf 'v 50 2 3\nv 60 2 3\nv 50 3 3\nf 1 2 3\n' >probe.obj
in_ras probe.obj >probe_ras.obj
expect 0 "The table probe.csv is in LPS" solve bar.hssbem --on-half-space 100,0,0,1,0,0 --displace 1,2,3 \
    --on-vertices 33 --force 0,0,0.001 --probe probe_ras.obj --write-probe ras.vtk --probe probe.obj --write-probe probe.csv \
    --probe probe.obj --write-probe lps.vtk
verify "a mesh keeps its tag" grep -aq SPACE=RAS ras.vtk
verify "and one without gets the organ's" grep -aq SPACE=LPS lps.vtk
# agrees NAME WIDTH COLUMN...: each component has the value of a column, which may have a minus before it.
agrees() {
    quantity=$1 width=$2 k=0
    shift 2
    for column in "$@"; do
        value=$(field probe.csv 1 "${quantity}_${column#-}" | awk -v sign="${column%%[!-]*}1" '{ print sign * $1 }')
        verify "$quantity $column in RAS" near "$(array ras.vtk "$quantity" "$width" $k)" "$value" 1e-4
        k=$((k + 1))
    done
}
agrees displacement 3 -x -y z
agrees strain 6 xx yy zz xy -yz -xz
agrees stress 6 xx yy zz xy -yz -xz
agrees principal_stress 3 1 2 3

printf '# SPACE=RAS\nv -100 -10 0\nv -100 0 10\nv -50 -10 0\nvt 0.25 0.5\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n' >scan.obj
set -- solve bar.hssbem --linear --on-half-space 100,0,0,1,0,0 --displace 2,0,0
expect 0 "" "$@" --scan scan.obj -o moved.obj
verify "a scan in RAS moves in RAS" near "$(awk '$1 == "v" { print $2 + 100; exit }' moved.obj)" -2 0.001
verify "and says so" grep -q SPACE=RAS moved.obj
verify "and keeps its texture" grep -q "^vt 0.25 0.5" moved.obj
printf 'v 53 -20 -20\nv 53 20 -20\nv 53 0 40\nf 1 2 3\n' >sheet.obj
in_ras sheet.obj >sheet_ras.obj
expect 0 "" solve bar.hssbem --cut sheet_ras.obj --write-model cut.hssbem
verify "a sheet in RAS cuts the bar" near "$(figure "Area cut")" 200 0.001
expect 0 "RAS" info ras.hssbem
expect 0 "" solve ras.hssbem --on-half-space -100,0,0,-1,0,0 --push 1 -o own.ply
verify "the model's mesh has its tag" grep -aq SPACE=RAS own.ply

# No output replaces an input or another output.
cp bar.obj s_0001.obj
cp bar.obj s.vtk.series
expect 2 "would overwrite s_0001.obj" "$@" --duration 1 --frames 2 --scan s_0001.obj -o s.obj
expect 2 "would overwrite s.vtk.series" "$@" --duration 1 --frames 2 --probe s.vtk.series -o s.vtk
expect 2 "would overwrite" "$@" --on-near s_0001.obj,1 --force 0,0,1 -o s_0001.obj
expect 2 "would overwrite" "$@" --write-forces new.txt --write-displacements ./new.txt
expect 2 "would overwrite" build bar.obj --units mm --young 5kPa --inclusion s_0001.obj,50kPa -o s_0001.obj
verify "the input is whole" cmp -s bar.obj s_0001.obj

mkdir series
set -- solve bar.hssbem --linear --on-half-space 100,0,0,1,0,0 --duration 1 -o series/y.vtk --write-displacements series/f.txt
expect 0 "" "$@" --displace 1,0,0 --frames 3
cp -R series old
"$hssbem" "$@" --displace 2,0,0 --frames 9999 >said 2>&1 &
polls=0
while [ -z "$(find series -name y_0005.vtk)" ] && [ $((polls += 1)) -lt 600 ]; do
    sleep 0.05
done
kill $!
wait $!
verify "a run dies of its signal" [ $? -eq 143 ]
verify "and leaves the old series, and nothing else" diff -r old series
expect 3 "end the name" "$@" --displace 2,0,0 --frames 3 --probe probe.obj --write-probe series/p.msh
verify "so does one that fails" diff -r old series
chmod 600 series/f_0001.txt
expect 0 "series/y_0003.vtk and any frames after it are of an earlier run" "$@" --displace 2,0,0 --frames 2
verify "a whole run replaces it" near "$(moved series/f_0001.txt 32 1)" 1 0.02
verify "with its index" [ "$(grep -c name series/y.vtk.series)" = 3 ]
verify "and its permissions" [ "$(stat -c %a series/f_0001.txt)" = 600 ]

# balances: the printed forces along each axis add up to nothing. That on a tool acts the other way on the organ.
balances() {
    awk '/^Force (at|on)/ { n = split($NF, f, ","); for (k = 1; k <= n; k++) { sum[k] += ($2 == "on" ? -1 : 1) * f[k]; size += f[k] ^ 2 } }
        END { exit !(size > 0 && sum[1] ^ 2 + sum[2] ^ 2 + sum[3] ^ 2 < 1e-6 * size) }' said
}
set -- solve bar.hssbem --on-half-space 100,0,0,1,0,0
expect 0 "the only one that acts is --displace 1,0,0" "$@" --displace 3,0,0 --displace 1,0,0 --force 0,0,1
verify "the last displacement acts" near "$(figure "Force at --displace")" 0.01 0.02
verify "and is printed alone" balances
expect 0 "whose whole force is printed for --force 0.001,0,0" "$@" --force 0.001,0,0 --force 0.002,0,0
verify "forces that share nodes balance" balances
expect 0 "move with it" "$@" --displace 1,0,0 --on-vertices 0 --displace 0,0.1,0
verify "an anchor that is moved counts once" balances
expect 0 "" solve bar.hssbem --sphere-tool 2,0,16,5 --move 0,0,-2
verify "a tool beside the anchors balances" balances
expect 0 "" solve bar.hssbem --landmark 5,1,2,0.1,0,0.1
verify "and so does a landmark" balances

# The bar in RAS and centimetres is stretched by a tenth. Its grid is in LPS millimetres, where it ends at x = 1100, and
# has 13 x 4 x 4 points from -50,-150,-150. The point 6,1,1 lies at x = 550, and came from x = 500.
set -- solve ras.hssbem --linear --on-half-space -100,0,0,-1,0,0 --displace -10,0,0 --grid-spacing 10.001 --grid-margin 4.9
# numbers FILE OFFSET COUNT: floats.
numbers() {
    od -An -v -t f4 -j "$2" -N $((4 * $3)) "$1" | xargs
}
if ! exits_saying 3 "built without" "$@" --write-grid g.nrrd; then
    verify "the grid's size" grep -aq "^sizes: 3 13 4 4" g.nrrd
    verify "its space" grep -aq "^space: left-posterior-superior" g.nrrd
    verify "its origin" grep -aq "^space origin: (-50.0" g.nrrd
    start=$(($(wc -c <g.nrrd) - 12 * 13 * 16))
    verify "it leads back to the scan" near "$(numbers g.nrrd $((start + 12 * (13 * 5 + 6))) 1)" -50 0.02
    expect 6 "raise --grid-spacing" solve bar.hssbem --gravity 0,0,1 --write-grid g.nrrd --grid-spacing 0.01
    expect 2 "--grid-margin takes" solve bar.hssbem --gravity 0,0,1 --write-grid g.nrrd --grid-margin -1
fi
if ! exits_saying 3 "built without" "$@" --write-grid g.nii; then
    verify "NIfTI places it in RAS" [ "$(numbers g.nii 280 4)" = "-100.01 0 0 50.06" ]
    verify "and has the vectors in LPS" near "$(numbers g.nii $((352 + 4 * (13 * 5 + 6))) 1)" -50 0.02
    expect 0 "" "$@" --write-grid g.nii.gz --duration 1 --frames 1
    gzip -d g_0001.nii.gz
    verify "a series is numbered and compressed" near "$(numbers g_0001.nii $((352 + 4 * (13 * 5 + 6))) 1)" -50 0.02
fi
expect 3 "end the name of a grid" "$@" --write-grid g.mha
expect 2 "--write-grid FILE is needed" "$@"
finish
