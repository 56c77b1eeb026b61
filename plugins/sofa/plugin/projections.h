/* Finds what a state's projective constraints hold, by watching what they do to vectors. So any kind that acts on each
 * node by itself is understood. */
#ifndef PLUGINS_SOFA_PROJECTIONS_H
#define PLUGINS_SOFA_PROJECTIONS_H

#include <array>
#include <sofa/core/MechanicalParams.h>
#include <sofa/core/behavior/MechanicalState.h>
#include <sofa/core/behavior/ProjectiveConstraintSet.h>

#include "plugin/support.h"

namespace sofahssbem
{

class Projections
{
  public:
    using Types = sofa::defaulttype::Vec3dTypes;

    Projections(const sofa::core::ExecParams *params, sofa::core::behavior::MechanicalState<Types> &state)
        : m_params(*params), m_state(state)
    {
        state.getContext()->get<Constraint>(&m_constraints, sofa::core::objectmodel::BaseContext::SearchDown);
        std::erase_if(m_constraints, [&](Constraint *one) { return one->getMState() != &state || !one->isActive(); });
    }

    /* Returns the supports at the end of a step of this length, in rising order of their nodes. */
    std::vector<Support> supports(double dt) const
    {
        if (m_constraints.empty()) {
            return {};
        }
        const std::array<Vectors, 3> kept = {project_axis(0), project_axis(1), project_axis(2)};
        const Vectors targets = find_targets(dt);
        const auto rest = m_state.readRestPositions();
        std::vector<Support> found;
        for (uint32_t node = 0; node < targets.size(); node++) {
            Support support{node, {}, Eigen::Vector3d((targets[node] - rest[node]).ptr())};
            for (Eigen::Index axis = 0; axis < 3; axis++) {
                Eigen::Vector3d removed = Eigen::Vector3d::Unit(axis) - Eigen::Vector3d(kept[axis][node].ptr());
                removed -= support.held_part(removed);
                if (removed.norm() > min_removed) {
                    support.directions.conservativeResize(3, support.directions.cols() + 1);
                    support.directions.rightCols<1>() = removed.normalized();
                }
            }
            if (support.directions.cols() > 0) {
                found.push_back(support);
            }
        }
        return found;
    }

  private:
    using Constraint = sofa::core::behavior::ProjectiveConstraintSet<Types>;
    using Vectors = Types::VecDeriv;

    /* A projection that takes less than this from a unit vector has only rounded it. */
    static constexpr double min_removed = 1e-6;

    sofa::core::MechanicalParams m_params;
    sofa::core::behavior::MechanicalState<Types> &m_state;
    std::vector<Constraint *> m_constraints;

    Vectors project_axis(unsigned axis) const
    {
        Types::Deriv unit;
        unit[axis] = 1;
        sofa::Data<Vectors> units(Vectors(m_state.getSize(), unit));
        for (Constraint *const constraint : m_constraints) {
            constraint->projectResponse(&m_params, units);
        }
        return units.getValue();
    }

    /* These are the places to which the animation loop will project the nodes when the step ends. One that no
     * constraint moves stays where it is. */
    Vectors find_targets(double dt) const
    {
        sofa::Data<Vectors> positions(m_state.readPositions().ref());
        sofa::Data<Vectors> velocities{Vectors(m_state.getSize())};
        for (Constraint *const constraint : m_constraints) {
            /* This kind advances whenever it projects a position, which only the loop may therefore ask of it. */
            if (constraint->getClassName() == "LinearVelocityProjectiveConstraint") {
                constraint->projectVelocity(&m_params, velocities);
            } else {
                constraint->projectPosition(&m_params, positions);
            }
        }
        Vectors targets = positions.getValue();
        for (size_t node = 0; node < targets.size(); node++) {
            targets[node] += velocities.getValue()[node] * dt;
        }
        return targets;
    }
};

} // namespace sofahssbem

#endif
