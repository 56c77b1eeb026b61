# shellcheck shell=sh
# What the tests of the command share. Each runs in a scratch folder, and ends by calling finish.

hssbem=${HSSBEM:-$PWD/tools/hssbem}
[ -x "$hssbem" ] || hssbem=$PWD/build/tools/hssbem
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

# ball RADIUS X RINGS: an OBJ sphere about X,0,0, whose first vertex is its pole on the side of +x.
ball() {
    awk -v radius="$1" -v x="$2" -v rings="$3" 'BEGIN {
        sides = 2 * rings; step = 4 * atan2(1, 1) / rings; last = 2 + (rings - 1) * sides
        print "v", x + radius, 0, 0
        for (i = 1; i < rings; i++) for (k = 0; k < sides; k++) {
            across = radius * sin(i * step)
            printf "v %.12g %.12g %.12g\n", x + radius * cos(i * step), across * cos(k * step), across * sin(k * step)
        }
        print "v", x - radius, 0, 0
        for (k = 0; k < sides; k++) {
            a = 2 + k; b = 2 + (k + 1) % sides
            print "f", 1, a, b
            for (i = 2; i < rings; i++) { print "f", a, a + sides, b + sides, b; a += sides; b += sides }
            print "f", a, last, b
        }
    }'
}

# component LABEL AXIS: of the vector at the end of the line that the label starts, with the axes counted from 1.
component() {
    grep -F -- "$1" said | head -n 1 | sed 's/.*, as //' | cut -d, -f"$2"
}

# field FILE ROW HEADING: of a table with commas, with the rows counted from 1 below the headings.
field() {
    awk -F, -v row="$2" -v name="$3" 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
        NR == row + 1 && name in column { print $column[name] }' "$1"
}

# moved FILE VERTEX AXIS: of a table of displacements.
moved() {
    awk -v vertex="$2" -v axis="$3" '$1 == vertex { print $(axis + 1) }' "$1"
}

# under ACTUAL LIMIT: in size.
under() {
    awk -v a="$1" -v limit="$2" 'BEGIN { exit !(a != "" && a ^ 2 < limit ^ 2) }'
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" -eq 0 ]
}
