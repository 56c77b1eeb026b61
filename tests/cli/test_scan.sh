#!/bin/sh
# A vessel with open ends goes from its file to a picture.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

tube 60 10 30 32 0 >scan.obj
expect 0 "holes           2" info scan.obj
verify "a rim is placed" said "at 60,"
expect 0 "Wrote clean.ply" prepare scan.obj -o clean.ply --triangles 400
expect 0 "closed, manifold and free of crossings" info clean.ply
verify "the count of triangles" near "$(awk '$1 == "triangles" { print $2 }' said)" 400 0.15
verify "the volume of the prism" near "$(awk '$1 == "volume" { print $2 }' said)" 18729 0.02
expect 0 "since it has faults" build scan.obj --units mm --young 5kPa --estimate

awk 'BEGIN { for (k = 0; k < 64; k++) print k }' >rim.txt
expect 0 "not numbered as the file's" build scan.obj --units mm --young 5kPa --poisson 0.45 --triangles 300 --no-refinement \
    --fix-file rim.txt -o vessel.hssbem
set -- --on-half-space 57,0,0,1,0,0 --displace 0,0,3
expect 0 "Force at the anchors" solve vessel.hssbem "$@" --scan scan.obj -o bent.obj --picture bent.png
verify "the scan keeps its vertices" [ "$(grep -c '^v' bent.obj)" -eq 992 ]
verify "its far end has moved" near "$(awk 'NR == 992 { print $4 + 1.9509 }' bent.obj)" 3 0.1
verify "its fixed end has not" near "$(awk 'NR == 9 { print $4 }' bent.obj)" 10 0.01
verify "the picture is a PNG of 1200 by 900" \
    [ "$(od -An -tx1 -N24 bent.png | tr -d ' \n')" = 89504e470d0a1a0a0000000d49484452000004b000000384 ]
verify "and is not blank" [ "$(wc -c <bent.png)" -gt 50000 ]
expect 0 "" solve vessel.hssbem "$@" -o bent.vtk
verify "VTK has the vectors" [ "$(grep -acE '^(VECTORS displacement|force 3) ' bent.vtk)" -eq 2 ]
expect 0 "" solve vessel.hssbem "$@" --scan scan.obj -o stressed.vtk --colour stress --picture stressed.png
verify "a scan gets the stresses" [ "$(grep -acE '^(SCALARS von_mises|stress 6 992|strain 6 992) ' stressed.vtk)" -eq 3 ]
verify "they colour the picture" [ "$(cksum <stressed.png)" != "$(cksum <bent.png)" ]

expect 0 "" build clean.ply --units mm --young 5kPa --method collocation --fix-sphere 0,0,0,14 -o paper.hssbem
expect 0 "collocation" info paper.hssbem
expect 0 "" solve paper.hssbem "$@" -o paper.obj
verify "collocation moves the end too" near "$(figure "Largest displacement")" 3 0.1
expect 3 "--stress:" solve paper.hssbem "$@" --stress
expect 3 "--pressure 1Pa:" solve paper.hssbem --on-half-space 57,0,0,1,0,0 --pressure 1Pa
finish
