/* A condition that holds a node along some directions, as a projective constraint does. */
#ifndef PLUGINS_SOFA_SUPPORT_H
#define PLUGINS_SOFA_SUPPORT_H

#include <Eigen/Core>
#include <cstdint>

namespace sofahssbem
{

struct Support {
    uint32_t node;
    Eigen::Matrix3Xd directions;  /* There are one to three, and they are orthonormal. */
    Eigen::Vector3d displacement; /* Only its part along the directions counts. */

    Eigen::Vector3d held_part(const Eigen::Vector3d &vector) const
    {
        return directions.lazyProduct(directions.transpose().lazyProduct(vector).eval());
    }
};

} // namespace sofahssbem

#endif
