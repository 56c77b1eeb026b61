#!/bin/sh
# hssbem view under a real mouse. A bar along x, seen from -y, is clamped at its left end, at its back, or nowhere.
tests=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/checks.sh
. "$tests/checks.sh"
# shellcheck source=tests/cli/window.sh
. "$tests/window.sh"

skip() {
    echo "skipped: $1"
    finish && exit 77
    exit 1
}

middle_row() {
    tissue_in "$@" | cut -d ' ' -f 1
}

thickness() {
    tissue_in "$@" | cut -d ' ' -f 2
}

build() {
    "$hssbem" build bar.obj --units mm --young 100kPa --as-is --no-refinement "$@" >said 2>&1 || cat said
}

unset DISPLAY WAYLAND_DISPLAY
exits_saying 1 "built without GLFW" view none.hssbem && skip "hssbem was built without GLFW"

tube 100 15 10 8 1 >bar.obj
tube 100 15 20 16 1 >fine.obj
tube 16 6 2 6 1 | awk '$1 == "v" { $2 += 42 } 1' >lump.obj
build --fix-half-space 11,0,0,-1,0,0 --density 1g/cm3 --modes 4 --inclusion lump.obj,200kPa -o bar.hssbem
build --fix-half-space 0,-1,0,0,1,0 -o pad.hssbem
build -o loose.hssbem
build --fix-half-space 11,0,0,-1,0,0 --method collocation -o collocation.hssbem

expect 1 "needs a display" view bar.hssbem
expect 2 "collocation, which has no scenes" view collocation.hssbem
expect 2 "--damping needs a model" view loose.hssbem --damping 0.2
expect 2 "--size takes sides" view bar.hssbem --size 0,100

for tool in Xvfb xdotool pngtopnm; do
    command -v $tool >/dev/null || skip "$tool is missing"
done
start_server 420 280
export MESA_GL_VERSION_OVERRIDE=2.1
expect 1 "OpenGL 3.3" view bar.hssbem
unset MESA_GL_VERSION_OVERRIDE

open_window bar.hssbem --view 0,-1,0 --damping 0.25
shoot rest
verify "tissue is red" holds "$(redness rest 210 140) > 40"
verify "anchors are blue" holds "$(redness rest 70 140) < -10"
row=$(middle_row rest 320)
millimetre=$(awk "BEGIN { print $(thickness rest 320) / 30 }")

xdotool mousemove 320 140 mousedown 3 mousemove 320 80
settle
shoot pulled
verify "a grasp pulls back" holds "$(reported force 3) < 0"
verify "the tissue follows the mouse" near "$(awk "BEGIN { print $row - $(middle_row pulled 300) }")" 55 0.25

xdotool mouseup 3
for _ in 1 2 3 4 5 6 7 8; do
    xdotool key n
    shoot swing
    holds "$(reported displacement 3) < -3" && break
done
verify "a release swings past the rest" holds "$(reported displacement 3) < -3"
verify "the shader draws the swing" near "$(awk "BEGIN { print ($row - $(middle_row swing 335)) / $millimetre }")" \
    "$(reported displacement 3)" 0.3
settle
shoot settled
verify "and it settles" holds "($(reported displacement 3)) ^ 2 < 0.01 && $(change rest settled 320 110) < 1"

# A cantilever of 90 mm sags by rho g A L^4 / (8 E I) = 16 mm.
xdotool key g
settle
verify "gravity bends it" near "$(reported displacement 3)" -16 0.35
xdotool key s
shoot stress
verify "the free end has no stress" holds "$(redness stress 335 175) < -30"
xdotool key s r i
shoot inside
verify "the inclusion shows" holds "$(pixels inside 210 140 1 1 | cut -d ' ' -f 2) > 2 * $(pixels inside 290 140 1 1 | cut -d ' ' -f 2)"
xdotool key i
shoot reset
verify "a reset undoes it all" holds "$(change rest reset 320 110) == 0"

xdotool mousemove 300 20 click --delay 0 --repeat 3 5
shoot far
verify "the wheel zooms" near "$(thickness far 210)" "$(awk "BEGIN { print $(thickness rest 210) / 1.12 ^ 3 }")" 0.05
xdotool mousedown 1 mousemove 190 20 mouseup 1
shoot turned
verify "a drag orbits" holds "$(thickness far 290) > 0 && $(thickness turned 290) == 0"
verify "it closes" close_window

open_window pad.hssbem --view 0,-1,0 --radius 10
shoot rest
xdotool mousemove 200 140 mousedown 1 click --delay 1 --repeat 3 5
settle
push=$(reported force 2)
verify "a poke pushes back" holds "$push < 0 && ($push) ^ 2 > 4 * ($(reported force 1)) ^ 2"
xdotool click --delay 1 --repeat 5 4
settle
verify "a deeper poke pushes harder" holds "$(reported force 2) < 1.2 * $push"
xdotool mouseup 1
shoot dent
verify "a poke leaves a dent" holds "$(change rest dent 200 140) > 3 + 2 * $(change rest dent 320 140)"
verify "it closes" close_window

open_window bar.hssbem --view 0,-0.3,1 --damping 0.9 --radius 8 --linear
shoot whole
xdotool key c mousemove 130 140 mousedown 1 click --delay 1 --repeat 3 4
settle
for y in 70 210; do
    xdotool mousemove 130 $y
    settle
done
xdotool mouseup 1
settle
shoot notched
verify "the scalpel leaves a wound" holds "$(change whole notched 130 140) > 3 + 2 * $(change whole notched 320 140)"
xdotool key c r
shoot healed
verify "a reset heals it" holds "$(change whole healed 130 140) == 0"
verify "it closes" close_window

open_window loose.hssbem --view 0,-1,0 --scan fine.obj
xdotool key g mousemove 210 140 mousedown 3 mousemove 210 120
settle
shoot loose
verify "it says what it cannot show" said "gravity needs a model that was built with --density"
verify "a scan follows a body without anchors" holds "$(middle_row loose 250) < $row - 8 && $(reported force 3) < 0"
verify "it closes" close_window
finish
