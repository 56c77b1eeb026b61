# shellcheck shell=sh
# What the tests of the command share. Each runs in a scratch folder, and ends by calling finish.

hssbem=${HSSBEM:-$PWD/examples/cli/hssbem}
[ -x "$hssbem" ] || hssbem=$PWD/build/examples/cli/hssbem
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
export LC_ALL=C
passed=0
failed=0

# verify NAME COMMAND...: the command succeeds.
verify() {
    name=$1
    shift
    if "$@"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $name"
        sed 's/^/    /' said
    fi
}

exits_saying() {
    code=$1
    words=$2
    shift 2
    "$hssbem" "$@" >said 2>&1
    [ $? -eq "$code" ] && said "$words"
}

# expect CODE WORDS ARGUMENT...: hssbem exits with the code, and prints the words.
expect() {
    verify "$*" exits_saying "$@"
}

said() {
    grep -qF -- "$1" said
}

# figure LABEL: the first number after the colon, on the line that the label starts.
figure() {
    grep -F -- "$1" said | head -n 1 | sed 's/^[^:]*: *//; s/ .*//'
}

# near ACTUAL EXPECTED FRACTION
near() {
    awk -v a="$1" -v e="$2" -v f="$3" 'BEGIN { exit !(a != "" && (a - e) ^ 2 <= (f * e) ^ 2) }'
}

# cell ROW COLUMN: the number in a column of the table's row that starts so.
cell() {
    grep -F -- "| $1 |" said | awk -F '|' -v column="$2" '{ print $(column + 1) + 0 }'
}

below() {
    awk -v a="$1" -v b="$2" 'BEGIN { exit !(a != "" && b != "" && a < b) }'
}

# tube LENGTH RADIUS RINGS SIDES CAPS: an OBJ prism along x, with its ends closed if CAPS is 1.
tube() {
    awk -v long="$1" -v radius="$2" -v rings="$3" -v sides="$4" -v caps="$5" 'BEGIN {
        for (i = 0; i <= rings; i++) for (k = 0; k < sides; k++) {
            angle = 8 * atan2(1, 1) * k / sides
            printf "v %.12g %.12g %.12g\n", long * i / rings, radius * cos(angle), radius * sin(angle)
        }
        for (i = 0; i < rings; i++) for (k = 0; k < sides; k++) {
            a = i * sides + k + 1; b = i * sides + (k + 1) % sides + 1
            print "f", a, b, b + sides, a + sides
        }
        if (caps) {
            printf "f"; for (k = sides; k > 0; k--) printf " %d", k
            printf "\nf"; for (k = 1; k <= sides; k++) printf " %d", rings * sides + k
            print ""
        }
    }'
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" -eq 0 ]
}
