#!/bin/sh
# The mass-spring study, against statics, counting and the theory of elasticity.
program=$PWD/bench/studies/mass_spring/mass_spring
[ -x "$program" ] || program=$PWD/build/bench/studies/mass_spring/mass_spring
# shellcheck source=tests/cli/checks.sh
. "$HSSBEM_SOURCE/tests/cli/checks.sh"
hssbem=$program

expect 0 "64 points and 210 springs" cloth 8
verify "the pins carry the cloth" near "$(figure support)" 0.04905 0.005
verify "it hangs straight down" near "$(figure height)" 0.1 0.002
verify "there is a mesh for each frame" test -s mass-spring-output/cloth_59.vtk

expect 0 "216 points and 1940 springs" cube 6
verify "the floor carries the cube" near "$(figure support)" 9.81 0.001
verify "it never gains energy" below "$(figure gained)" 1e-12
# A free column sags by density g height^2 / (2 E). The floor keeps its foot from spreading, and the rim sags less.
verify "it sags as a column does" near "$(figure height | awk '{ print 0.1 - $1 }')" 0.00245 0.12

# 21 whole points lie within 2.4 of the origin.
tube 100 24 1 64 1 >rod.obj
expect 0 "231 points" mesh 11 rod.obj
verify "the floor carries the rod" near "$(figure support)" "$(figure weight)" 0.01
tube 100 24 1 64 0 >open.obj
expect 1 "hole" mesh 11 open.obj
expect 1 "whole number" cube 1
expect 1 "usage" sphere

expect 0 "| cube 8 | 5068 |" costs --quick
verify "memory per spring levels off" near "$(cell "cloth 24" 3)" "$(cell "cloth 12" 3)" 0.05
verify "so do the operations of an iteration" near "$(cell "cloth 24" 4)" "$(cell "cloth 12" 4)" 0.05

expect 0 "squeeze" beam --quick
for column in 4 5 6 7; do
    verify "springs follow a Poisson ratio of 1/4" below "$(cell "0.25 | springs, fitted to all" $column)" 5
    verify "hssbem follows one of 0.45" below "$(cell "0.45 | hssbem" $column)" 5
done
verify "springs cannot" below 20 "$(cell "0.45 | springs, fitted to all" 7)"

finish
