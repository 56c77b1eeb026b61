# shellcheck shell=sh disable=SC2154
# Drives hssbem view on an X server of its own, and measures its pictures. It follows checks.sh. Nothing here waits for
# a time, only for a line that the window prints.

start_server() {
    Xvfb -displayfd 3 -screen 0 "$1"x"$2"x24 -nolisten tcp -noreset -r 3>display >server.log 2>&1 &
    server=$!
    viewer=
    trap 'kill $viewer $server; wait; rm -rf "$scratch"' EXIT
    trap 'exit 1' INT TERM
    await "$server" server.log test -s display
    DISPLAY=:$(cat display)
    export DISPLAY LIBGL_ALWAYS_SOFTWARE=1
    unset WAYLAND_DISPLAY
    width=$1
    height=$2
}

# await PROCESS LOG COMMAND...: until the command succeeds. The limit only ends a run that hangs.
await() {
    process=$1
    log=$2
    shift 2
    polls=0
    until "$@"; do
        polls=$((polls + 1))
        if ! kill -0 "$process" 2>/dev/null || [ $polls -gt 6000 ]; then
            echo "FAILED: gave up waiting for $*"
            cat "$log"
            exit 1
        fi
        sleep 0.02
    done
}

has_more() {
    [ "$(grep -c "$1" said)" -gt "$2" ]
}

# open_window ARGUMENT...: it fills the screen, and is left paused.
open_window() {
    : >said
    "$hssbem" view --size "$width,$height" --picture shot.png "$@" >>said 2>&1 &
    viewer=$!
    await "$viewer" said has_more '^at rest' 0
    xdotool mousemove 1 1 key space
}

close_window() {
    xdotool key q
    wait "$viewer"
    closed=$?
    viewer=
    return $closed
}

# Lets time pass until the organ is at rest, after something has disturbed it.
settle() {
    rests=$(grep -c '^at rest' said)
    xdotool key space
    await "$viewer" said has_more '^at rest' "$rests"
    xdotool key space
}

# shoot NAME: takes the picture NAME.png.
shoot() {
    shots=$(grep -c '^shot' said)
    xdotool key p
    await "$viewer" said has_more '^shot' "$shots"
    mv shot_0000.png "$1.png"
}

# reported force|displacement AXIS: from the last line, with axes from 1 to 3.
reported() {
    grep ': force' said | tail -n 1 | sed "s/.*$1 //" | cut -d ' ' -f "$2"
}

# pixels NAME LEFT TOP WIDTH HEIGHT: red, green and blue, a pixel on each line.
pixels() {
    pngtopnm "$1.png" | pamcut "$2" "$3" "$4" "$5" | pnmtoplainpnm | tail -n +4 |
        awk '{ for (i = 1; i <= NF; i++) printf "%s%s", $i, ++n % 3 ? " " : "\n" }'
}

# redness NAME X Y: red less blue.
redness() {
    pixels "$1" "$2" "$3" 1 1 | awk '{ print $1 - $3 }'
}

# tissue_in NAME X: the middle row of the reddish pixels in a column, and their number.
tissue_in() {
    pixels "$1" "$2" 0 1 "$((height - 30))" | awk '$1 > $3 { sum += NR; n++ } END { print n ? sum / n : 0, n + 0 }'
}

# change NAME OTHER X Y: the mean difference in red over a square round a pixel.
change() {
    pixels "$1" $(($3 - 15)) $(($4 - 15)) 30 30 >first
    pixels "$2" $(($3 - 15)) $(($4 - 15)) 30 30 | paste first - |
        awk '{ sum += $1 > $4 ? $1 - $4 : $4 - $1 } END { print sum / NR }'
}

holds() {
    awk "BEGIN { exit !($1) }"
}
