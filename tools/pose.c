/* Reads and applies poses. */
#include "pose.h"

#include "values.h"

enum { AXIS = 3, ANGLE = 6, CENTRE = 7, END = 10 }; /* where each starts among the numbers */

pose parse_pose(const given_option *option)
{
    double numbers[END] = {0};
    const size_t count = parse_some_numbers(option, END, numbers);
    const vector axis = direction_of(vector_at(numbers + AXIS, 0));
    if (count != AXIS && ((count != CENTRE && count != END) || length_of(axis) == 0)) {
        refuse_value(option);
    }
    const double half_angle = numbers[ANGLE] * M_PI / 360;
    pose read = {.rotation_wxyz = {cos(half_angle)}};
    vector_put(read.rotation_wxyz + 1, 0, scaled(sin(half_angle), axis));
    const vector centre = vector_at(numbers + CENTRE, 0);
    vector_put(read.position, 0, plus(plus(vector_at(numbers, 0), 1, centre), -1, posed(&read, centre)));
    return read;
}

/* For the unit quaternion (w, v), the rotation of x is  x + 2 w (v ^ x) + 2 v ^ (v ^ x). */
vector posed(const pose *placed, vector point)
{
    const vector v = vector_at(placed->rotation_wxyz + 1, 0);
    const vector across = cross(v, point);
    const vector turned = plus(plus(point, 2 * placed->rotation_wxyz[0], across), 2, cross(v, across));
    return plus(turned, 1, vector_at(placed->position, 0));
}
