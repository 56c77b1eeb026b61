#!/bin/sh
# Small balls on coarse meshes, against Hertz, and balls that anchors stop.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

no_warning() {
    ! said warning
}

# The triangles are 10 mm long, and all but a cap of the sphere is anchored.
ball 50 0 16 >ball.obj
set -- --units mm --young 5kPa --poisson 0.45 --no-refinement
expect 0 "" build ball.obj "$@" --fix-half-space 0,0,10,0,0,-1 -o ball.hssbem

# F = 4/3 E / (1 - nu^2) sqrt(R d^3), with 1 / R = 1 / 2.5 + 1 / 50 and d = 1 mm.
expect 0 "" solve ball.hssbem --sphere-tool 0,0,53.5,2.5 --move 0,0,-2
verify "a small ball feels the force of Hertz" near "$(figure "Force on --sphere-tool")" 0.0129 0.15
verify "a smooth surface draws no warning" no_warning

expect 0 "" solve ball.hssbem --sphere-tool 0,0,-60,4 --move 0,0,30
verify "anchors stop a ball at their surface" near "$(component "Lag of --sphere-tool" 3)" -24 0.02
verify "a ball that is stopped has converged" no_warning

# The ball is sent through the whole of a layer that is 20 mm thick, and anchored beneath.
tube 20 40 2 16 1 >plain.obj
expect 0 "" prepare plain.obj --triangles 400 -o layer.obj
expect 0 "" build layer.obj "$@" --fix-half-space 1,0,0,-1,0,0 -o layer.hssbem
expect 0 "" solve layer.hssbem --sphere-tool 30,0,0,4 --move -45,0,0
verify "the ball does not pass the anchors" below 19 "$(component "Lag of --sphere-tool" 1)"
verify "it leaves a deep dent" below 10 "$(figure "Largest displacement")"

tube 100 20 4 4 1 >bar.obj
expect 0 "" build bar.obj "$@" --fix-half-space 1,0,0,-1,0,0 -o bar.hssbem
expect 0 "sharp corner" solve bar.hssbem --sphere-tool 102,0,22,2.5 --move -1,0,-1
verify "the warning says where to refine" grep -qE -- "--refine-sphere 100,[^,]*,20," said
expect 0 "" solve bar.hssbem --sphere-tool 120,0,40,28 --move -1,0,-1
verify "a large ball on that corner draws no warning" no_warning
finish
