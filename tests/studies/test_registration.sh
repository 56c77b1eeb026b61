#!/bin/sh
# Over the study's trials, targets inside a liver end at least twice as close as after rigid alignment alone.
set -eu

register() {
    table=$(bench/studies/registration/registration "$@")
    echo "$table"
    echo "$table" | awk '$1 == "mean" { gain = $NF } END { exit !(gain + 0 >= 2) }'
}

register
liver="$HSSBEM_SHARED/cases/liver/mesh.off"
if [ -f "$liver" ]; then
    register "$liver"
else
    echo "skipped the real liver: $liver is not there"
fi
