/* Rigid motions, as options give them. */
#ifndef TOOLS_POSE_H
#define TOOLS_POSE_H

#include "command.h"
#include "geometry.h"

/* A pose takes x to  position + rotation x. */
typedef struct pose {
    double position[3];
    double rotation_wxyz[4];
} pose;

/* Parses DX,DY,DZ[,AX,AY,AZ,DEGREES[,CX,CY,CZ]]: a turn about an axis through a centre, or the origin, and then a
 * shift. */
pose parse_pose(const given_option *option);

vector posed(const pose *placed, vector point);

#endif
