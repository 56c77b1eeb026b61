#!/bin/sh
# Tables and markups give what the same numbers give as options, or are refused with the reason.
# shellcheck source=tests/cli/checks.sh
. "$(dirname "$0")/checks.sh"

tube 100 10 5 4 1 >bar.obj
set -- --young 5kPa --no-refinement --fix-box 0,-10,-10,0,10,10
{ echo "# SPACE=LPS" && cat bar.obj; } >lps.obj
{ echo "# SPACE=RAS" && cat bar.obj; } >ras.obj
expect 0 "" build lps.obj --units mm "$@" -o lps.hssbem
expect 0 "" build ras.obj --units mm "$@" -o ras.hssbem
expect 0 "" build bar.obj --units cm "$@" -o cm.hssbem
model=lps.hssbem
file=t.csv

# means ARGUMENT...: the tables that follow stand for these options.
means() {
    expect 0 "" solve "$model" --linear "$@" --write-displacements right.txt
}

# agree FILE FILE: two tables of displacements have the same values, to rounding.
agree() {
    paste "$1" "$2" | awk '!/#/ { for (k = 2; k <= 4; k++) { gap += ($k - $(k + 4)) ^ 2; size += $k ^ 2 } }
        END { exit !(size > 0 && gap < 1e-10 * size) }'
}

solves_alike() {
    "$hssbem" solve "$model" --linear "$@" --write-displacements got.txt >said 2>&1 && agree right.txt got.txt
}

# reads TEXT: as the file of $option, before any $load.
reads() {
    printf '%b' "$1" >"$file"
    # shellcheck disable=SC2086
    verify "$option $1" solves_alike "$option" "$file" $load
}

# warns WORDS TEXT
warns() {
    printf '%b' "$2" >"$file"
    # shellcheck disable=SC2086
    verify "$option $2: $1" exits_saying 0 "$1" solve "$model" --linear "$option" "$file" $load
}

# refuses WORDS TEXT
refuses() {
    printf '%b' "$2" >"$file"
    # shellcheck disable=SC2086
    verify "$option $2: $1" exits_saying 3 "$1" solve "$model" "$option" "$file" $load
}

option=--on-file load="--displace 0,0,1"
means --on-vertices 21,22 --displace 0,0,1
reads 'Anchors\n21 22\n'
reads 'fixed vertices\n21 22\n'
reads ',vertex\n0,21\n1,22\n'
reads '\tvertex\n0\t21\n1\t22\n'
reads ',0\n0,21\n1,22\n'
reads 'Unnamed: 0,tip\n0,21\n1,22\n'
reads '"x_id","node"\n7,21\n8,22\n'
reads '"vertex"\n"1" 21\n"2" 22\n'
reads 'id,x,y,z\n21,1,2,3\n22,4,5,6\n'
reads '# id x y z\n21 1 2 3\n22 4 5 6\n'
reads '"Point ID","vtkOriginalPointIds","Points:0","Points:1","Points:2"\n0,21,1,2,3\n1,22,4,5,6\n'
reads 'vertex\n２１\n22\n'
refuses "names no column of vertices" 'x,y,z\n1,2,3\n'
refuses "names no column of vertices" 'v1,v2,v3\n1,2,3\n'
refuses "two columns that could be meant" 'node_a,node_b\n1,2\n'
refuses "names faces" 'face_id\n1\n'
refuses "counts vertices from 1" 'vertex (1-based)\n22\n'
warns '"selected" is ignored' 'vertex,selected\n21,1\n22,0\n'
warns "first column counts" '0,21\n1,22\n'
refuses '"2l" is not a number' '2l\n22\n'
refuses '"l2" is not a number' 'vertex\nl2\n22\n'

option=--force-file load=
means --on-vertices 21 --force 0.001,0.002,-0.0035
reads 'vertex,fx (mN),fy (mN),fz (mN)\n21,1,2,-3.5\n'
reads 'vertex,Fz,Fy,Fx\n21,-0.0035,0.002,0.001\n'
reads 'force_x force_y force_z node\n0.001 0.002 -0.0035 21\n'
reads '# node Fz [mN] Fy [mN] Fx [mN]\n21 -3.5 2 1\n'
reads 'fx fy fz\n21 0.001 0.002 -0.0035\n'
reads 'Case 12;;;\r\n2024-01-02;;;\r\n;;;\r\nKnoten;Fx;Fy;Fz\r\n;mN;mN;mN\r\n21;1;2;−3,5\r\n;;;\r\n'
reads '21\t0,001\t0,002\t-0,0035\n'
reads ',vertex,x,y,z,fx_uN,fy_uN,fz_uN,note\n0,21,7,8,9,1000,2000,-3500,"a, ""b"""\n'
reads 'node,f_r,f_a,f_s,unit\n21,-1,-2,-3.5,mN\n'
reads '# Forces in mN, in RAS\n21 -1 -2 -3.5\n'
reads 'Node Label,RF1,RF2,RF3\n21,0.001,0.002,-0.0035\n'
refuses "names displacements" 'vertex,ux,uy,uz\n21,1,2,3\n'
refuses "names another quantity" 'vertex,nx,ny,nz\n21,1,0,0\n'
refuses "the unit of another quantity" 'vertex,x (mm),y (mm),z (mm)\n21,1,2,3\n'
refuses "a unit that is not known" 'vertex,fx (dyn),fy (dyn),fz (dyn)\n21,1,2,3\n'
refuses "names another quantity" 'time,fx,fy,fz\n1,1,2,3\n'
warns '"vx" is not known' 'vertex,vx,vy,vz\n21,0,0,0.001\n'
warns '"one" is not known' 'vertex,one,two,three\n21,0,0,0.001\n'
refuses "expected 4 values" 'vertex,fx,fy,fz\n21,1,5,2,3\n'
refuses "decimals or thousands" '21\t1,250\t0\t0\n'
refuses "others have a point" '21;1.250;0,5;0\n'
refuses "not that of the first row" 'node,fx,fy,fz,unit\n21,1,2,3,mN\n22,1,2,3,N\n'

option=--displacement-file
means --on-vertices 21 --displace 1,2,3
reads 'vertex,dx (cm),dy (m),dz (µm)\n21,0.1,0.002,3000\n'
reads 'vertex,x,y,z\n21,1,2,3\n'
refuses "names forces" 'vertex,fx,fy,fz\n21,0,0,0.02\n'
refuses "names places" 'vertex,pos_x,pos_y,pos_z\n21,1,2,3\n'
expect 0 "" solve lps.hssbem --linear --on-vertices 21 --displace 1,2,3 --write-forces forces.txt
expect 3 "names forces" solve lps.hssbem --displacement-file forces.txt
cp right.txt lps.txt
model=ras.hssbem
awk '!/#/ { print $1, -$2, -$3, $4 }' lps.txt >turned.txt
means --displacement-file turned.txt
verify "a written table keeps its space" solves_alike --displacement-file lps.txt
model=lps.hssbem

option=--spring-file
means --on-vertices 21 --spring 0.002,1,2,3
reads 'dx,dy,dz,stiffness (N/m),vertex\n1,2,3,2,21\n'
reads 'vertex k_mN_per_mm dx_cm dy_cm dz_cm\n21 2 0.1 0.2 0.3\n'

option=--landmark-file
means --landmark 80,1,2,0.5,1,-1
reads 'x,y,z,x2,y2,z2\n80,1,2,80.5,2,1\n'
verify "a guess at targets is pointed out" said '"x2" is taken for a target'
reads 'name,targetX,targetY,targetZ,sourceX,sourceY,sourceZ\ntip,80.5,2,1,80,1,2\n'
reads 'r,a,s,dr,da,ds\n-80,-1,2,-0.5,-1,-1\n'
reads 'x (cm),y (cm),z (cm),ux (mm),uy (mm),uz (mm)\n8,0.1,0.2,0.5,1,-1\n'
refuses "names neither displacements nor targets" 'x,y,z,nx,ny,nz\n80,1,2,0,0,1\n'
refuses "does not name the columns" 'x,y,z,r,g,b\n80,1,2,0,0,1\n'

# finds TEXT: the file holds one point, which is $point in the organ.
finds() {
    printf '%b' "$1" >"$file"
    rm -f found.csv
    "$hssbem" solve "$model" --linear --on-vertices 21 --push 1 --probe "$file" --write-probe found.csv >said 2>&1
    verify "--probe $1" [ "$(sed 1d found.csv | cut -d, -f1-3)" = "$point" ]
}

option=--probe load="--on-vertices 21 --push 1" point=50,1,-2
finds 'X1,X2,X3\n50,1,-2\n'
warns "first row counts" '0,1,2\n50,1,-2\n'
warns 'says "voxels"' '# in voxels\n50 1 -2\n'
warns 'the row "Mean"' 'name,x,y,z\na,50,1,-2\nMean,50,1,-2\n'
finds 'x,y,z\n-,-,-\n50,1,-2\n'
finds 'tip,50,1,-2\n'
finds 'R,A,S\n-50,-1,-2\n'
finds 'left;anterior;inferior\n50;-1;2\n'
finds 'x_ras y_ras z_ras\n-50 -1 -2\n'
finds '# z y x in cm\n-0.2 0.1 5\n'
finds 'Point name\tX [m]\tY [m]\tZ [m]\tnote\ntip #2\t0.05\t0.001\t-0.002\t\n'
finds 'id,label,x,y,z\n1,#2,50,1,-2\n#2,old,1,2,3\n'
finds 'nx,ny,nz,x,y,z # from the scanner\n0,0,1,50,1,-2 # the tip, twice\n'
finds 'label,l,p,s,defined,selected,visible,locked,description\nF-1,50,1,-2,1,1,1,0,\nF-2,0,0,0,0,1,1,0,\n'
verify "a point that is not placed is pointed out" said "left out: 1 of 2"
refuses "names another quantity" 'i,j,k\n1,2,3\n'
refuses "names another quantity" 'voxel_x,voxel_y,voxel_z\n1,2,3\n'
refuses "does not name the columns" 'x,y,t\n1,2,3\n'
refuses "names displacements" 'dx,dy,dz\n1,2,3\n'
refuses "a unit that is not known" 'x_px,y_px,z_px\n1,2,3\n'
yes "some words" | head -n 1001 >"$file"
expect 3 "it is no table" solve "$model" --probe "$file"
refuses '"NA" is not a number' 'x,y,z\nNA,NA,NA\n1,2,3\n'

file=t.fcsv
version='# Markups fiducial file version = 4.11\n# CoordinateSystem ='
columns='\n# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n'
finds "$version LPS${columns}1,50,1,-2,0,0,0,1,1,1,0,F-1,a;b,,2,0\n2,0,0,0,0,0,0,1,1,1,0,F-2,,,0,0\n"
finds "$version RAS${columns}1,-50,-1,-2,0,0,0,1,1,1,0,\"F,1\",,\n"
finds "$version 0${columns}vtkMRMLMarkupsFiducialNode_0,-50,-1,-2,0,0,0,1,1,1,0,F-1,,\n"
finds "$version 1${columns}1,50,1,-2,0,0,0,1,1,1,0,F-1,,\n"
finds '# Fiducial List file L.fcsv\n# version = 2\n# columns = label,x,y,z,sel,vis\nL-P,-50,-1,-2,1,1\n'
refuses "neither RAS nor LPS" "$version 2${columns}1,50,1,-2,0,0,0,1,1,1,0,F-1,,\n"
model=ras.hssbem
finds "$version LPS${columns}1,-50,-1,-2,0,0,0,1,1,1,0,F-1,,\n"
model=cm.hssbem
finds "$version 0${columns}1,-500,-10,-20,0,0,0,1,1,1,0,F-1,,\n"
verify "a guess at the organ's space is pointed out" said "taken to be in LPS"
verify "markups in another unit are pointed out" said "converted to the organ's"
model=lps.hssbem

file=t.mrk.json
echo '{}' >"$file"
if ! exits_saying 3 "without cJSON" solve "$model" --probe "$file"; then
    finds '{"markups": [{"controlPoints": [{"position": [50, 1, -2]}, {"position": "", "positionStatus": "undefined"}]}]}'
    finds '{"markups": [{}, {"coordinateSystem": "RAS", "coordinateUnits": ["cm", "UCUM", "centimeter"],
        "controlPoints": [{"position": [-5, -0.1, -0.2], "positionStatus": "defined"}]}]}'
    refuses "line 2: it is not valid JSON" '{"markups":\n[{]}'
    refuses "not three numbers" '{"markups": [{"controlPoints": [{"position": [1, 2]}]}]}'
    refuses "none of its points" '{"markups": [{"controlPoints": [{"label": "a"}]}]}'
    refuses "no known unit" '{"markups": [{"coordinateUnits": "px"}]}'
fi

# pairs TEXT: the file holds the targets of points.csv.
pairs() {
    printf '%b' "$1" >targets.csv
    verify "--landmark-targets $1" solves_alike --landmark-file points.csv --landmark-targets targets.csv
}

printf 'label,l,p,s\ntip,90,1,2\nfork,50,0,0\nlost,20,0,0\n' >points.csv
means --landmark 90,1,2,0,0,2 --landmark 50,0,0,0,1,0
pairs 'label,r,a,s,defined\nlost,0,0,0,0\nfork,-50,-1,0,1\ntip,-90,-1,4,1\n'
verify "a landmark without a target is pointed out" said "left out: 1 of 3"
pairs 'label,l,p,s,defined\nT-1,90,1,4,1\nT-2,50,1,0,1\nT-3,,,,0\n'
pairs 'label,l,p,s,defined\nfork,90,1,4,1\nfork2,50,1,0,1\nlost,,,,0\n'
verify "an order that labels contradict is pointed out" said '"fork" is in different rows'
echo "90 1 4" >targets.csv
expect 3 "has 3 points, but targets.csv has 1" solve "$model" --landmark-file points.csv --landmark-targets targets.csv
finish
