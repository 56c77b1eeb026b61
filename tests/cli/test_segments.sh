#!/bin/sh
# Segments are fitted into the organ as they come from a scan, and each change is told.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

# together OBJ...: the files as one.
together() {
    awk 'FNR == 1 { first = count } $1 == "v" { count++ } $1 == "f" { for (k = 2; k <= NF; k++) $k += first } 1' "$@"
}

inside_out() {
    awk '$1 == "f" { corner = $2; $2 = $NF; $NF = corner; if (NF == 5) { corner = $3; $3 = $4; $4 = corner } } 1'
}

unsaid() {
    ! said "$1"
}

# fits CODE WORDS ORGAN OPTION...
fits() {
    code=$1
    words=$2
    shift 2
    expect "$code" "$words" build "$@" --units mm --young 5kPa --no-refinement --fix-half-space -15,0,0,-1,0,0
}

trimmed_share() {
    sed -n 's/.*trimmed by \([0-9.]*\)%.*/\1/p' said
}

ball 20 0 8 >organ.obj
ball 5 -3 4 >left.obj
ball 5 6 4 >right.obj
ball 5 15.3 6 >capsule.obj
ball 5 20 6 >bulge.obj

fits 0 "--inclusion capsule.obj,50kPa: the piece at 15.3," organ.obj --inclusion capsule.obj,50kPa --estimate
verify "a tumour at the capsule loses little" below "$(trimmed_share)" 10
verify "and the organ keeps its vertices" unsaid "not numbered"
fits 0 "lay outside the organ, which has grown" organ.obj --inclusion bulge.obj,50kPa --estimate
fits 0 "is trimmed by" organ.obj --inclusion bulge.obj,50kPa --as-is --estimate
verify "--as-is cuts off the outer half, with a warning" near "$(trimmed_share)" 60 0.15
verify "that is a warning" said warning
fits 0 "a thin wall now closes it" organ.obj --cavity capsule.obj --estimate
ball 5 40 4 >far.obj
fits 4 "same unit and origin" organ.obj --inclusion far.obj,50kPa --estimate
fits 4 "next to nothing" organ.obj --inclusion left.obj,50kPa --inclusion left.obj,9kPa --estimate

fits 0 "right.obj,9kPa: the piece" organ.obj --inclusion left.obj,50kPa --inclusion right.obj,9kPa --estimate
verify "the earlier of two is whole" unsaid "left.obj,50kPa: the piece"
fits 0 "left.obj,50kPa: the piece" organ.obj --inclusion left.obj,50kPa --bone right.obj --estimate
verify "and so is a bone" unsaid "right.obj: the piece"
ball 2 0 4 >core.obj
fits 0 "core.obj,9kPa: the piece" organ.obj --inclusion core.obj,9kPa --inclusion left.obj,50kPa --estimate
verify "a core stays in its host" below "$(trimmed_share)" 25

ball 3 9 4 >small.obj
together left.obj small.obj >both.obj
fits 0 "both.obj holds 2 pieces" organ.obj --inclusion both.obj,50kPa -o m.hssbem
expect 0 "inclusions      2" info m.hssbem
verify "in the order of the file" grep -qE '^  1 at (9|8\.99)' said
fits 0 "Cavity 1 is at 9," organ.obj --cavity both.obj --estimate
together left.obj right.obj >merged.obj
fits 0 "Preparing merged.obj" organ.obj --inclusion merged.obj,50kPa --estimate
verify "pieces that overlap are one" unsaid "pieces."

together organ.obj left.obj >holder.obj
fits 0 "becomes a cavity" holder.obj --estimate
expect 0 "If it is a tumour" prepare holder.obj --triangles 300 -o out.obj
inside_out <left.obj | together organ.obj - >hollow.obj
expect 0 "Took 1 closed surface inside for empty space" prepare hollow.obj --triangles 300 -o out.obj
fits 0 "" organ.obj --inclusion left.obj,50kPa -o apart.hssbem
pressed() {
    "$hssbem" solve "$1" --on-sphere 20,0,0,9 --force 0,0.1,0 >said 2>&1 && figure "argest displacement"
}
alone=$(pressed apart.hssbem)
for files in holder.obj:left.obj hollow.obj:left.obj holder.obj:holder.obj hollow.obj:./hollow.obj; do
    fits 0 "gives way to --inclusion" "${files%:*}" --inclusion "${files#*:},50kPa" -o m.hssbem
    verify "with no warning of a cavity" unsaid "cavity"
    verify "$files deforms as the two files do" near "$(pressed m.hssbem)" "$alone" 1e-4
done
together organ.obj bulge.obj far.obj >three.obj
fits 0 "which has grown" three.obj --inclusion three.obj,50kPa --triangles 500 --estimate
verify "a second organ in the file is no inclusion" unsaid "holds 2 pieces"
fits 4 "no closed surface within the organ" organ.obj --inclusion organ.obj,50kPa --estimate

# Label 1 is a ball. Two balls of label 2 lie in it, one of label 3 touches one of those, and label 4 sticks out.
{
    printf '%s\n' NRRD0004 'type: short' 'encoding: ascii' 'dimension: 3' 'sizes: 36 30 30' 'space: LPS' \
        'space directions: (1.5,0,0) (0,1.5,0) (0,0,1.5)' 'space origin: (-22,-22,-22)' ''
    awk 'function within(x, y, r) { return (i - x) ^ 2 + (j - y) ^ 2 + (k - 15) ^ 2 < r * r }
        BEGIN { for (k = 0; k < 30; k++) for (j = 0; j < 30; j++) for (i = 0; i < 36; i++)
            print within(12, 10, 3.5) + within(12, 21, 3) ? 2 : within(17, 10, 3.5) ? 3 : \
                within(28, 15, 4) ? 4 : within(15, 15, 13) }'
} >labels.nrrd
if "$hssbem" info labels.nrrd >said 2>&1 || unsaid "was built without"; then
    fits 0 "holds 2 pieces" labels.nrrd --label 1 --triangles 600 --inclusion labels.nrrd,50kPa --label 2 \
        --inclusion labels.nrrd,9kPa --label 3 --inclusion labels.nrrd,20kPa --label 4 --estimate
    verify "the organ takes in its tumours" said "takes in"
    verify "and none loses much" unsaid "warning"
fi
finish
