#!/bin/sh
# Pressure, gravity, probes, landmarks, inclusions, cavities and refinement, against closed forms.
# The bar has E = 5 kPa, a Poisson ratio of 0, A = 200 mm^2 and L = 100 mm.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

tube 100 10 16 4 1 >bar.obj
set -- --units mm --young 5kPa --poisson 0 --tolerance 0.001
expect 0 "too stiff: leave out" build bar.obj "$@" --no-refinement --density 1g/cm3 --fix-box 0,-10,-10,0,10,10 -o bar.hssbem
expect 0 "density         1000 kg/m3" info bar.hssbem

printf 'label,Z (mm),x_mm,y\nmiddle,0,50,0\nfork,2,75,1\nstray,30,50,0\n' >points.csv
expect 0 "1 of the points in points.csv are outside" solve bar.hssbem --linear --on-half-space 100,0,0,1,0,0 --pressure 100Pa \
    --stress --probe points.csv --write-probe read.csv --probe bar.obj --write-probe carried.obj
verify "a pressure gives p A" near "$(component "Force at --pressure" 1)" -0.02 0.001
verify "the stress on the surface is p" near "$(figure "Largest von Mises stress (node")" 100 0.03
verify "a point moves by p x / E" near "$(field read.csv 2 displacement_x)" -1.5 0.01
verify "its strain is p / E" near "$(field read.csv 1 strain_xx)" -0.02 0.02
verify "its stress is p" near "$(field read.csv 1 stress_xx)" -100 0.02
verify "and so is von Mises's" near "$(field read.csv 1 von_mises)" 100 0.02
verify "and the least principal one" near "$(field read.csv 1 principal_stress_3)" -100 0.02
verify "only the last is outside" [ "$(field read.csv 2 outside)$(field read.csv 3 outside)" = 01 ]
verify "a mesh is carried" near "$(awk 'NR == 33 { print $2 - 50 }' carried.obj)" -1 0.01
expect 0 "" solve bar.hssbem --linear --on-half-space 100,0,0,1,0,0 --pressure -1mmHg
verify "suction in mmHg" near "$(component "Force at --pressure" 1)" 0.026664 0.001

expect 0 "" solve bar.hssbem --linear --gravity 9.81,0,0
verify "it hangs by rho g L^2 / 2 E" near "$(figure "Largest displacement")" 9.81 0.01
verify "the anchors bear its weight" near "$(component "Force at the anchors" 1)" -0.1962 0.01
expect 0 "whatever the mesh's unit" solve bar.hssbem --gravity 9810,0,0

echo "50 0 0 1 0 0" >landmarks.txt
expect 0 "" solve bar.hssbem --landmark-file landmarks.txt --landmark 75,1,2,1,0.5,0 --probe points.csv --write-probe read.csv
verify "a landmark from a file arrives" near "$(field read.csv 1 displacement_x)" 1 0.03
verify "and one from an option" near "$(field read.csv 2 displacement_y)" 0.5 0.03
expect 0 "" solve bar.hssbem --landmark 50,0,0,1,0,0 --landmark-stiffness 0.0001
verify "a soft one pulls with K d" near "$(component "Force at the landmarks" 1)" 0.0001 0.02

expect 0 "anchor whole triangles" build bar.obj "$@" --fix-point 0,0,10 --fix-point 50,10,0 --fix-point 100,0,-10 --most-triangles 200 -o pinned.hssbem

# A cantilever bends by F L^3 / 3 E I, with I = 3333 mm^4, and by 1% more for shear.
set -- "$@" --fix-box 0,-10,-10,0,10,10 -o fine.hssbem
expect 0 "above the goal of 1%" build bar.obj "$@" --error 0.01 --most-triangles 200
expect 0 "after refinement" build bar.obj "$@" --refine-sphere 100,0,0,5,8
verify "a region gets vertices" said "--refine-sphere adds"
verify "the estimate meets the goal" under "$(figure "Estimated error")" 5.01
expect 0 "estimated error" info fine.hssbem
expect 0 "" solve fine.hssbem --on-half-space 100,0,0,1,0,0 --force 0,0,0.0001
verify "the refined bar bends" near "$(figure "Largest displacement")" 2.02 0.06

# Balls of 20 and 10 mm, with a Poisson ratio of 0: the radial displacement is a r + b / r^2 in the shell, and c r in
# the core. The tolerances allow for the facets.
ball 20 0 10 >ball.obj
ball 10 0 10 >core,1.obj
set -- build ball.obj --units mm --young 5kPa --poisson 0 --no-refinement
echo "0 0 0" >centre.txt
expect 0 "" "$@" --density 1g/ml --inclusion core,1.obj,50kPa,0,9000kg/m3 --fix-half-space -17,0,0,-1,0,0 -o heavy.hssbem
expect 0 "0 at 0,0,0: size 20 x 20 x 20, 360 triangles" info heavy.hssbem
expect 0 "10 times as stiff, Poisson ratio 0" info heavy.hssbem
expect 0 "" solve heavy.hssbem --gravity 1,0,0
verify "the core doubles the weight" near "$(figure "Force at the anchors")" 0.0643 0.01
expect 0 "" solve heavy.hssbem --linear --on-sphere 0,0,0,21 --pressure 100Pa --release --hold-free-motions --probe centre.txt \
    --write-probe centre.csv
verify "a stiff core bears 40/19 of the pressure" near "$(field centre.csv 1 stress_yy)" -210.5 0.03

expect 0 "" "$@" --cavity core,1.obj -o hollow.hssbem
expect 0 "cavities        1" info hollow.hssbem
expect 2 "there is no cavity 1" solve hollow.hssbem --cavity-pressure 1,700Pa
expect 2 "--cavity-pressure takes" solve hollow.hssbem --cavity-pressure 0
expect 0 "" solve hollow.hssbem --linear --cavity-pressure 0,700Pa --hold-free-motions
verify "a cavity swells the ball by 3 p R / 14 E" near "$(figure "Largest displacement")" 0.6 0.04
finish
