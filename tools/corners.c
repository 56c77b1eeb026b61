/* A scene gives a small tool the dent of a smooth surface. The tip of a pyramid is far softer than that, and only a
 * finer mesh can show it. */
#include "corners.h"

/* The angles around a vertex fall short of a full turn by this much at the tip of a cone with a slope of 30 degrees. */
static const double SHARP_ANGLE_DEFECT = 0.84;

bool is_coarse_corner(const hssbem_mesh *mesh, size_t vertex, double width)
{
    const double *const positions = hssbem_mesh_positions(mesh);
    const uint32_t *const corners = hssbem_mesh_triangles(mesh);
    const vector tip = vector_at(positions, vertex);
    double defect = 2 * M_PI;
    double longest = 0;
    for (size_t i = 0; i < 3 * hssbem_mesh_triangle_count(mesh); i++) {
        if (corners[i] == vertex) {
            const uint32_t *const triangle = corners + i - i % 3;
            const vector first = plus(vector_at(positions, triangle[(i + 1) % 3]), -1, tip);
            const vector second = plus(vector_at(positions, triangle[(i + 2) % 3]), -1, tip);
            defect -= atan2(length_of(cross(first, second)), dot(first, second));
            longest = fmax(longest, length_of(first));
        }
    }
    return defect > SHARP_ANGLE_DEFECT && longest > width;
}
