#!/bin/sh
# Label maps and scenes become surfaces in the right place, and meshes keep their spaces.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

# A ball of label 1 about voxel 12,10,9 holds a smaller one of label 2, and one of label 3 pokes out of it.
voxels() {
    awk 'function within(x, y, z, r) { return (i - x) ^ 2 + (j - y) ^ 2 + (k - z) ^ 2 < r * r }
        BEGIN { for (k = 0; k < 20; k++) for (j = 0; j < 22; j++) for (i = 0; i < 26; i++)
            print within(9, 10, 9, 2.5) ? 2 : within(19, 10, 9, 3.2) ? 3 : within(12, 10, 9, 7.7) }'
}

count() {
    voxels | grep -c "[$1]"
}

# nrrd FIELD...: the voxels as text, under these lines of the header.
nrrd() {
    printf '%s\n' NRRD0004 'type: short' 'encoding: ascii' "$@" ''
    voxels
}

# bytes: turns lines of a type (1, 2 or 4 bytes, or f for a float) and its numbers into big-endian bytes.
bytes() {
    printf '%b' "$(awk '{ for (n = 2; n <= NF; n++) {
        x = $n; size = $1 == "f" ? 4 : $1
        if ($1 == "f" && x != 0) {
            sign = x < 0; x = sign ? -x : x
            for (e = 127; x >= 2; e++) x /= 2
            for (; x < 1; e--) x *= 2
            x = (sign * 256 + e) * 2 ^ 23 + int((x - 1) * 2 ^ 23)
        }
        for (b = size - 1; b >= 0; b--) printf "\\0%o", int(x / 256 ^ b) % 256
    } }')"
}

# nifti UNIT QFORM_CODE SFORM_CODE: the voxels as floats. The qform turns them half round z, and the sform is oblique.
nifti() {
    names='<LabelTable><Label Key="1"><![CDATA[left_kidney]]></Label><Label Key="4">cyst</Label></LabelTable>'
    {
        printf '%s\n' '4 348 0 0 0 0 0 0 0 0 0' '2 3 26 22 20 1 1 1 1 0 0 0 0 0 0 0 16 32 0' 'f 1 1 2 3 0 0 0 0 480 0 0'
        echo "4 $1"
        yes '4 0' | head -n 32
        printf '%s\n' "2 $2 $3" 'f 0 0 1 10 20 30' 'f 0.6 -1.6 0 10 0.8 1.2 0 20 0 0 -3 30' '4 0 0 0 0'
        printf '%s\n' '1 110 43 49 0 1 0 0 0' '4 128 30'
    } | bytes
    printf '%-120s' "$names"
    voxels | sed 's/^/f /' | bytes
}

# lies_at OBJ X Y Z VOLUME: the centroid is within 0.1, and the volume within 1%.
lies_at() {
    awk -v X="$2" -v Y="$3" -v Z="$4" -v V="$5" '$1 == "v" { n++; x[n] = $2; y[n] = $3; z[n] = $4 }
        $1 == "f" { a = $2 + 0; b = $3 + 0; c = $4 + 0
            d = x[a] * (y[b] * z[c] - z[b] * y[c]) + y[a] * (z[b] * x[c] - x[b] * z[c])
            d += z[a] * (x[b] * y[c] - y[b] * x[c]); v += d
            mx += d * (x[a] + x[b] + x[c] - 4 * X); my += d * (y[a] + y[b] + y[c] - 4 * Y)
            mz += d * (z[a] + z[b] + z[c] - 4 * Z) }
        END { exit !(v > 0 && mx ^ 2 + my ^ 2 + mz ^ 2 < (0.4 * v) ^ 2 && (v / 6 / V - 1) ^ 2 < 1e-4) }' "$1"
}

# places FILE LABEL X Y Z: label 3, whose voxels have 6 cubic millimetres, is about this point.
places() {
    expect 0 "Wrote" prepare "$1" --label "$2" --triangles 200 -o out.obj
    verify "$1 has it at $3,$4,$5" lies_at out.obj "$3" "$4" "$5" $((6 * $(count 3)))
}

reads() {
    "$hssbem" info "$1" >said 2>&1
    if said "was built without"; then
        cat said
        return 1
    fi
}

volume() {
    awk '$1 == "volume" { print $2 }' said
}

oblique='space directions: (0.6,0.8,0) (-1.6,1.2,0) (0,0,-3)'
grid() {
    nrrd 'dimension: 3' 'sizes: 26 22 20' "$@"
}
grid 'space: RAS' "$oblique" 'space origin: (10,20,30)' >ras.nrrd
if reads ras.nrrd; then
    verify "labels are listed" grep -qE "^ +2 +$(count 2) +0.486$" said
    places ras.nrrd 3 -5.4 -47.2 3
    verify "the result is tagged" grep -q SPACE=LPS out.obj
    grid 'space: LAS' "$oblique" 'space origin: (10,20,30)' >las.NRRD
    places las.NRRD 3 5.4 -47.2 3
    grid 'space: LPS' 'space directions: (.1,0,0) (0,.2,0) (0,0,.3)' 'space units: "cm" "cm" "cm"' >cm.nrrd
    places cm.nrrd 3 19 20 27
    voxels >data.txt
    grid 'spacings: 1 2 3' 'data file: data.txt' | sed '/^$/q' >bare.nhdr
    places bare.nhdr 3 19 20 27
    expect 0 "no anatomical space" info bare.nhdr

    nrrd 'dimension: 4' 'sizes: 2 26 22 20' 'space: RAS' "space directions: none ${oblique#*: }" \
        'space origin: (10,20,30)' 'Segment0_Name:=Tumour, big' 'Segment0_Layer:=1' 'Segment0_LabelValue:=3' |
        awk 'body { print $1 == 1 ? 3 : 0, $1 == 3 ? 3 : 0; next } 1; /^$/ { body = 1 }' >layers.seg.nrrd
    places layers.seg.nrrd "tumour, BIG" -5.4 -47.2 3
    places layers.seg.nrrd 1:3 -5.4 -47.2 3
    expect 2 "fits several labels" info layers.seg.nrrd --label 3

    expect 2 "has 3 labels" prepare ras.nrrd -o out.obj
    expect 2 "--label liver is not in" prepare ras.nrrd --label liver -o out.obj
    verify "with a list" said "voxels"
    expect 0 "encloses holes of 0.486 ml" info ras.nrrd --label 1
    verify "they are filled" near "$(volume)" $((6 * $(count 12))) 0.001
    expect 0 "cavities        1" info ras.nrrd --label 1 --keep-holes
    verify "or kept" near "$(volume)" $((6 * $(count 1))) 0.001
    expect 0 "components      1" info --label 1 ras.nrrd --label 2,3
    verify "labels are united" near "$(volume)" $((6 * $(count 123))) 0.001

    set -- --young 5kPa --triangles 200 --no-refinement --fix-half-space 0,0,-12,0,0,-1
    expect 0 "takes in the 0.486 ml" build --cavity ras.nrrd --label 2 ./ras.nrrd --label=1 "$@" -o m.hssbem
    expect 0 "unit of length  1 mm" info m.hssbem
    verify "the model has a space" said "space           LPS"
    verify "the cavity is label 2" grep -qE '^  0 at (0\.6|0\.59)[0-9]*,-39\.[12]' said
    expect 0 "--fix-near fixes" build ras.nrrd --label 1 "$@" --fix-near ras.nrrd,1 --label 3 --estimate
    expect 2 "leave out --units" build ras.nrrd --label 1 --units cm "$@" --estimate
    expect 2 "is in LPS, not in RAS" prepare ras.nrrd --label 1 --space ras -o out.obj

    head -n 900 ras.nrrd >short.nrrd
    expect 3 "cannot read short.nrrd" info short.nrrd
    sed 's/^3$/0.4/; s/short/float/' ras.nrrd >chance.nrrd
    expect 3 "holds 0.4" info chance.nrrd
    awk 'body { print NR * 7 % 1000; next } 1; /^$/ { body = 1 }' ras.nrrd >scan.nrrd
    expect 3 "looks like a scan" info scan.nrrd
    sed 's/^[123]$/0/' ras.nrrd >empty.nrrd
    expect 4 "has no labels" prepare empty.nrrd -o out.obj
    sed 's/^[12]$/0/' ras.nrrd >one.nrrd
    expect 0 "Wrote" prepare one.nrrd --triangles 100 -o out.obj
    sed 's/^sizes.*/sizes: 2000 2000 2000/' ras.nrrd >huge.nrrd
    expect 6 "past the limit" info huge.nrrd
fi

nifti 2 1 0 >kidney.nii
if reads kidney.nii; then
    places kidney.nii 3 9 0 57
    nifti 2 1 1 | gzip >kidney.nii.gz
    places kidney.nii.gz 3 -5.4 -47.2 3
    verify "the two forms disagree" said "the sform is used"
    expect 0 "encloses holes" info kidney.nii --label "Left Kidney"
    expect 2 "cyst has no voxels" info kidney.nii --label cyst
    head -c 9000 kidney.nii >short.nii
    expect 3 "cut short" info short.nii
    gzip -c short.nii >kidney.nii.gz
    expect 3 "cut short" info kidney.nii.gz
    nifti 1 0 1 >metres.nii
    expect 0 "1000 x 2000 x 3000 mm" info metres.nii
fi

# A tetrahedron, whose node mirrors and stretches it, and whose parent moves it.
cat >scene.dae <<'END'
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="pa" count="12">0 0 0 1 0 0 0 1 0 0 0 1</float_array><technique_common>
<accessor source="#pa" count="4" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
</technique_common></source>
<source id="t"><float_array id="ta" count="4">0 0 0.25 0.75</float_array><technique_common>
<accessor source="#ta" count="2" stride="2"><param name="S"/><param name="T"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="4">
<input semantic="VERTEX" source="#v" offset="0"/><input semantic="TEXCOORD" source="#t" offset="1"/>
<p>0 0 2 1 1 0 0 1 1 0 3 0 0 0 3 1 2 0 1 0 2 0 3 0</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><translate>10 20 30</translate><node><scale>-2 3 4</scale>
<instance_geometry url="#g"/></node></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>
END
cat >scene.gltf <<'END'
{"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
"nodes": [{"translation": [10, 20, 30], "children": [1]}, {"scale": [-2, 3, 4], "mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1]},
{"bufferView": 0, "byteOffset": 48, "componentType": 5121, "count": 12, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 60}], "buffers": [{"byteLength": 60, "uri": "scene.bin"}]}
END
printf '%s\n' '4 0 0 0 32831 0 0 0 32831 0 0 0 32831' '1 0 2 1 0 1 3 0 3 2 1 2 3' | bytes >scene.bin # little-endian 1.0
cat >scene.fbx <<'END'
FBXHeaderExtension: {
FBXVersion: 7400
}
Objects: {
Geometry: 1, "Geometry::", "Mesh" {
Vertices: *12 { a: 0,0,0,1,0,0,0,1,0,0,0,1 }
PolygonVertexIndex: *12 { a: 0,2,-2,0,1,-4,0,3,-3,1,2,-4 }
}
Model: 2, "Model::organ", "Mesh" {
Version: 232
Properties70: {
P: "Lcl Translation", "Lcl Translation", "", "A",10,20,30
P: "Lcl Scaling", "Lcl Scaling", "", "A",-2,3,4
}
}
}
Connections: {
C: "OO",2,0
C: "OO",1,2
}
END
if reads scene.dae; then
    verify "the texture is kept" said "texture"
    for scene in scene.dae scene.gltf scene.fbx; do
        expect 0 "8,20,30 to 10,23,34" info $scene
        verify "$scene is welded" said "vertices        4"
        verify "and faces outwards" said ": volume 4"
    done
    rm scene.bin
    expect 3 "scene.bin" info scene.gltf
fi

ball 10 30 8 >plain.obj
expect 2 "must follow a label map" prepare plain.obj --label 1 -o out.obj
expect 0 "space           not stated" info plain.obj
size=$(volume)
expect 0 "" prepare plain.obj --space RAS --triangles 200 -o ras.stl
expect 0 "" prepare ras.stl --triangles 200 -o ras.obj
verify "a mesh stays in its space" grep -q SPACE=RAS ras.obj
verify "and in its place" lies_at ras.obj 30 0 0 "$size"
{ echo '# SPACE=LPS' && ball 3 -32 4; } >lps.obj
set -- --units mm --young 5kPa --no-refinement --fix-sphere 20,0,0,6
expect 0 "" build ras.obj --bone lps.obj "$@" -o m.hssbem
expect 0 "space           RAS" info m.hssbem
verify "a bone in LPS is turned into the organ" grep -qE '^size +(19|20)' said

ball 3 30 4 | awk -v first="$(grep -c '^v' plain.obj)" '$1 == "f" { for (k = 2; k <= NF; k++) $k += first } 1' |
    cat plain.obj - >both.obj
expect 0 "cavities        1" info both.obj
expect 0 "becomes a cavity" build both.obj "$@" --estimate

tube 20 10 8 24 0 >sheet.obj
expect 0 "--thickness" prepare sheet.obj --triangles 300 -o out.obj
expect 0 "" prepare sheet.obj --thickness 2 --triangles 600 -o out.obj
expect 0 "" info out.obj
verify "a wall has its area times its thickness" near "$(volume)" 2506 0.03
expect 2 "not both" build sheet.obj --thickness 2 --as-is "$@" --estimate
finish
