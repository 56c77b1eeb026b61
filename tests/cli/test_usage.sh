#!/bin/sh
# Help, and the exit code and message of each kind of mistake.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

tube 100 10 5 4 1 >bar.obj
tube 100 10 5 4 0 >open.obj

expect 0 "prepare" --help
expect 0 "hssbem " --version
expect 2 "usage:"
expect 2 "poke is not a command" poke
for command in info prepare build solve modes; do
    expect 0 "usage: hssbem $command" "$command" --help
    expect 2 "no file was named" "$command"
    expect 2 "--shiny is not an option" "$command" bar.obj --shiny
done

expect 3 "missing.stl: No such file" info missing.stl
echo "v 1 2" >short.obj
expect 3 "short.obj: line 1" info short.obj
echo "text" >notes.txt
expect 3 "ends in .obj" info notes.txt
expect 3 "bar.obj" solve bar.obj --on-point 0,0,0 --push 1
expect 2 "--output MESH is needed" prepare bar.obj
expect 2 "needs a value" prepare bar.obj -o
expect 2 "would overwrite" prepare bar.obj -o ./bar.obj
expect 2 "--triangles takes N" prepare bar.obj -o a.obj --triangles 3,000
expect 3 "none/a.obj" prepare bar.obj -o none/a.obj

expect 2 "--units UNIT is needed" build bar.obj --young 5kPa -o a.hssbem
expect 2 "--units takes" build bar.obj --units furlong --young 5kPa -o a.hssbem
expect 2 "with its unit" build bar.obj --units mm --young 5000 -o a.hssbem
expect 2 "given twice" build bar.obj --units mm --units m --young 5kPa -o a.hssbem
set -- --units mm --young 5kPa --no-refinement -o a.hssbem
expect 2 "Poisson" build bar.obj "$@" --poisson 0.6
expect 2 "takes X,Y,Z,R" build bar.obj "$@" --fix-sphere 1,2,3
expect 2 "lies between 0,-10,-10 and 100,10,10" build bar.obj "$@" --fix-sphere 500,0,0,5
expect 2 "takes I,J,..." build bar.obj "$@" --fix-vertices 1,x
expect 2 "24" build bar.obj "$@" --fix-vertices 1,24
expect 4 "hole" build open.obj "$@" --as-is
expect 0 "should take about" build bar.obj "$@" --estimate
verify "no model is left by a failure or an estimate" [ ! -e a.hssbem ]
expect 0 "100 m long, which is too large" build bar.obj --units m --young 5kPa --estimate
expect 0 "0.1 mm long, which is too small" build bar.obj --units um --young 5kPa --estimate

expect 0 "nothing is fixed" build bar.obj "$@"
expect 5 "" solve a.hssbem --on-point 0,0,0 --force 1,0,0
expect 2 "there is no load" solve a.hssbem
expect 2 "needs a region before it" solve a.hssbem --push 1
expect 2 "needs a load after it" solve a.hssbem --on-point 0,0,0
expect 2 "faces every way" solve a.hssbem --on-sphere 0,0,0,999 --push 1
expect 2 "would overwrite" solve a.hssbem --scan bar.obj -o bar.obj

expect 2 "with its unit" build bar.obj "$@" --density 1000
expect 2 "--density DENSITY is needed" build bar.obj "$@" --modes 4
expect 2 "--modes 300" build bar.obj "$@" --density 1g/cm3 --modes 300
expect 2 "neither --no-refinement" build bar.obj "$@" --error 0.02
expect 2 "--error takes" build bar.obj --units mm --young 5kPa --error 5 --estimate
expect 6 "past the limit" build bar.obj --units mm --young 5kPa --triangles 900000 --estimate
expect 2 "--most-triangles takes" build bar.obj --units mm --young 5kPa --most-triangles 0 --estimate
expect 2 "--refine-sphere 0,0,0,5,0:" build bar.obj "$@" --refine-sphere 0,0,0,5,0
expect 0 "changes nothing" build bar.obj "$@" --refine-sphere 500,0,0,5,1 --estimate
expect 2 "belongs to bone 0" build bar.obj "$@" --bone-vertices 0,1 --bone-vertices 1,2
ball 9 50 4 >lump.obj
expect 2 "--inclusion takes" build bar.obj "$@" --inclusion lump.obj
expect 2 "--inclusion takes" build bar.obj "$@" --inclusion lump.obj,50
expect 2 "--density DENSITY is needed" build bar.obj "$@" --inclusion lump.obj,50kPa,0.4,1g/ml
ball 9 500 4 >far.obj
expect 4 "--inclusion far.obj,50kPa:" build bar.obj "$@" --as-is --inclusion far.obj,50kPa
expect 4 "--cavity far.obj:" build bar.obj "$@" --cavity far.obj
expect 4 "--bone far.obj:" build bar.obj "$@" --bone far.obj
expect 0 "is trimmed" build bar.obj "$@" --bone lump.obj --estimate

expect 2 "has no modes" modes a.hssbem
expect 2 "built with --density" solve a.hssbem --gravity 0,0,-9.81
expect 2 "built with a cavity" solve a.hssbem --cavity-pressure 0,1kPa
expect 2 "built with a bone" solve a.hssbem --bone-pose 0,1,0,0
expect 2 "--pose takes" solve a.hssbem --pose 1,2,3,4
expect 2 "--pose takes" solve a.hssbem --pose 0,0,0,0,0,0,90
expect 2 "with the unit" solve a.hssbem --on-sphere 0,0,0,30 --pressure 5
expect 2 "no whole triangle" solve a.hssbem --on-point 0,0,0 --pressure 5Pa
expect 2 "holds no anchor" solve a.hssbem --on-point 0,0,0 --release
expect 2 "needs a region before it" solve a.hssbem --release
expect 2 "needs a tool before it" solve a.hssbem --move 1,0,0
expect 2 "--sphere-tool 0,0,0,-1:" solve a.hssbem --sphere-tool 0,0,0,-1
expect 2 "--plane-tool 0,0,0,0,0,0:" solve a.hssbem --plane-tool 0,0,0,0,0,0
expect 2 "--friction -1:" solve a.hssbem --sphere-tool 0,0,50,1 --friction -1
expect 0 "touches nothing" solve a.hssbem --sphere-tool 0,0,50,1
expect 2 "outside" solve a.hssbem --landmark 500,0,0,1,0,0
expect 2 "--landmark X,Y,Z,DX,DY,DZ is needed" solve a.hssbem --landmark-stiffness 1
expect 2 "--duration SECONDS is needed" solve a.hssbem --let-go
expect 2 "--density and --modes" solve a.hssbem --let-go --duration 1
expect 2 "--duration takes" solve a.hssbem --duration 0
expect 2 "from 1 to 9999 frames" solve a.hssbem --duration 1e9
expect 2 "--colour takes" solve a.hssbem --colour red
expect 2 "of its own before it" solve a.hssbem --write-probe out.csv
expect 2 "would overwrite" solve a.hssbem --probe lump.obj --write-probe lump.obj
echo "1 2" >points.csv
expect 3 "line 1: expected 3 values, but found 2" solve a.hssbem --probe points.csv
expect 3 "line 1: expected 6 values, but found 2" solve a.hssbem --landmark-file points.csv

# keeps OPTION FILE: a write that the system cuts short leaves the old file, and no other.
keeps() {
    echo old >"$2"
    (
        trap '' XFSZ
        ulimit -f 0
        "$hssbem" solve a.hssbem --on-sphere 0,0,0,30 --displace 1,0,0 --probe lump.obj "$@" >/dev/null 2>&1
    )
    [ $? -eq 3 ] && [ "$(cat "$2")" = old ] && [ -z "$(find . -name '.hssbem-*')" ]
}
verify "a picture is kept" keeps --picture old.png
verify "a table is kept" keeps --write-forces old.txt
verify "a probe's table is kept" keeps --write-probe old.csv
verify "a mesh is kept" keeps -o old.vtk
chmod 640 old.txt
ln -s old.txt link.txt
expect 0 "23 " solve a.hssbem --on-sphere 0,0,0,30 --displace 1,0,0 --write-forces link.txt --write-displacements /dev/stdout
verify "a link is followed" grep -q force old.txt
verify "permissions stay" [ -n "$(find old.txt -perm 640)" ]

# refused WORDS LINES: a file of forces is refused.
refused() {
    printf '%b' "$2" >forces.txt
    expect 3 "$1" solve a.hssbem --force-file forces.txt
}
refused "it is empty" ""
refused "line 2: there is no vertex 24" "0 1 0 0\n24 1 0 0\n"
refused "line 1: expected a vertex and 3 values" "0 1 0\n"
refused "write decimals with a point" "0 1,5 0\n"
refused "a cell is empty" "0,,1,0,0\n"
refused '"nan" is not a number' "0 nan 0 0\n"
refused '"l" is not a number' "l 1 0 0\n"
refused "a spreadsheet's error" "#N/A,1,0,0\n1,1,0,0\n"
finish
