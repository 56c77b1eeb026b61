#!/bin/sh
# Runs pytest on the package as `make python` has gathered it.
python=$("$HSSBEM_SOURCE/scripts/find-python") || { echo "skipped: the Python package" && exit 77; }
said=$(PYTHONPATH=$PWD/python "$python" -B -m pytest -q -rfEs -p no:cacheprovider "$HSSBEM_SOURCE/tests/python" 2>&1)
status=$?

# The lines are those that scripts/test counts.
printf '%s\n' "$said" | sed '$d; s/^SKIPPED/skipped:/'
printf '%s\n' "$said" | tail -n 1 | awk '
    { for (i = 2; i <= NF; i++) if ($i ~ /^passed/) passed += $(i - 1); else if ($i ~ /^(failed|error)/) failed += $(i - 1) }
    END { printf "%d passed, %d failed\n", passed, failed }'
exit $status
