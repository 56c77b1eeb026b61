/* The component that loads a model and gives its free motion, in the place of an ODE solver, a linear solver and a
 * force field. */
#ifndef PLUGINS_SOFA_SOLVER_H
#define PLUGINS_SOFA_SOLVER_H

#include <optional>
#include <sofa/core/behavior/MechanicalState.h>
#include <sofa/core/behavior/OdeSolver.h>
#include <sofa/core/objectmodel/DataFileName.h>
#include <sofa/core/topology/Topology.h>
#include <sofa/simulation/MechanicalOperations.h>

#include "plugin/organ.h"
#include "plugin/projections.h"

namespace sofahssbem
{

using sofa::Data;
using sofa::core::objectmodel::ComponentState;
using sofa::defaulttype::Vec3dTypes;
using sofa::type::Vec3d;
using Vectors = sofa::type::vector<Vec3d>;

class HssbemSolver : public sofa::core::behavior::OdeSolver
{
  public:
    SOFA_CLASS(HssbemSolver, OdeSolver);

    sofa::core::objectmodel::DataFileName d_filename{initData(&d_filename, "filename", "A saved hssbem model")};
    Data<double> d_youngModulus{initData(&d_youngModulus, 0.0, "youngModulus", "Replaces the model's, unless it is 0")};
    Data<bool> d_largeRotation{initData(&d_largeRotation, true, "largeRotation", "Finite strain; false is linear")};
    Data<double> d_stiffening{initData(&d_stiffening, 0.0, "stiffening", "The exponent of the law; 0 is neo-Hookean")};
    Data<sofa::type::vector<double>> d_relaxationRatios{
        initData(&d_relaxationRatios, "relaxationRatios", "The Prony series' moduli, over the long-term one")};
    Data<sofa::type::vector<double>> d_relaxationTimes{
        initData(&d_relaxationTimes, "relaxationTimes", "The Prony series' times")};
    Data<Vec3d> d_gravityChange{
        initData(&d_gravityChange, "gravityChange", "Gravity, less that in which the organ was scanned")};
    Data<Vectors> d_position{initData(&d_position, "position", "Output: the model's vertices", true, true)};
    Data<sofa::type::vector<sofa::topology::Triangle>> d_triangles{
        initData(&d_triangles, "triangles", "Output: the model's triangles", true, true)};

    void init() override
    {
        d_componentState.setValue(ComponentState::Valid);
        attempt([&] {
            if (d_filename.getValue().empty()) {
                throw std::runtime_error("filename is not set: name a model that `hssbem build` saved");
            }
            m_organ.emplace(d_filename.getFullPath());
            publish_mesh(hssbem_model_mesh(m_organ->model()));
        });
    }

    /* The MechanicalObject has read this component's outputs only by the time of bwdInit. */
    void bwdInit() override
    {
        attempt([&] { find_state(); });
    }

    void solve(const sofa::core::ExecParams *params, SReal dt, sofa::core::MultiVecCoordId xResult,
               sofa::core::MultiVecDerivId vResult) override
    {
        m_dt = dt;
        attempt([&] {
            const double young = d_youngModulus.getValue();
            m_organ->set_material({young != 0 ? young : hssbem_model_young(m_organ->model()),
                                   d_largeRotation.getValue(), d_stiffening.getValue(), d_relaxationRatios.getValue(),
                                   d_relaxationTimes.getValue()});
            sofa::simulation::common::MechanicalOperations(params, getContext())
                .computeForce(sofa::core::vec_id::write_access::force);
            const Vec3d &gravity = d_gravityChange.getValue();
            Vectors moved(d_position.getValue().size());
            const auto forces = m_state->readForces();
            const std::span<const double> load = numbers_of(forces.ref());
            m_organ->set_supports(Projections(params, *m_state).supports(dt));
            m_organ->begin_step(dt, load, {gravity[0], gravity[1], gravity[2]}, {moved[0].ptr(), 3 * moved.size()});

            const auto rest = m_state->readRestPositions();
            const auto start = m_state->readPositions();
            auto x = sofa::helper::getWriteAccessor(*xResult[m_state].write());
            auto v = sofa::helper::getWriteAccessor(*vResult[m_state].write());
            for (size_t i = 0; i < moved.size(); i++) {
                v[i] = (rest[i] + moved[i] - start[i]) / dt;
                x[i] = rest[i] + moved[i];
            }
        });
    }

    /* The integration factors are those of implicit Euler with no mass: the system is dt^2 K, a load is an impulse, and
     * a solution is a change of velocity. SOFA's multipliers then mean the same here as on the bodies that this one
     * touches. */
    SReal getSolutionIntegrationFactor(int outputDerivative) const override
    {
        return std::pow(time_step(), 1 - outputDerivative);
    }

    /* The inverse of that system is the organ's compliance() times this. Call it only inside attempt(). */
    double inverse_scale() const
    {
        return m_organ->compliance_scale() / (time_step() * time_step());
    }

    /* Exceptions must not reach SOFA. The first failure is reported, and stops the organ until the next init. */
    template <class Work> void attempt(const Work &work)
    {
        try {
            if (isComponentStateValid()) {
                work();
            }
        } catch (const std::exception &failure) {
            msg_error() << failure.what();
            d_componentState.setValue(ComponentState::Invalid);
        }
    }

    /* Call the next two functions only inside attempt(). */
    Organ &organ()
    {
        return *m_organ;
    }

    /* Takes these as the impulses of the step's constraints, and returns the change of velocity that they make. */
    Vectors kick(Vectors impulses)
    {
        for (Vec3d &impulse : impulses) {
            impulse /= time_step();
        }
        Vectors change(d_position.getValue().size());
        m_organ->constrain(numbers_of(impulses), {change[0].ptr(), 3 * change.size()});
        for (Vec3d &velocity : change) {
            velocity /= time_step();
        }
        return change;
    }

  private:
    /* This tolerance is a share of the organ's size. Mesh files often hold only six digits. */
    static constexpr double rest_tolerance = 1e-4;

    std::optional<Organ> m_organ;
    sofa::core::behavior::MechanicalState<Vec3dTypes> *m_state = nullptr;
    double m_dt = 0; /* This is the last step's length, which need not be the context's. */

    double time_step() const
    {
        return m_dt > 0 ? m_dt : getContext()->getDt();
    }

    std::span<const double> numbers_of(const Vectors &vectors) const
    {
        if (vectors.size() != d_position.getValue().size()) {
            throw std::runtime_error("the number of points has changed: a model cannot be cut or remeshed");
        }
        return {vectors[0].ptr(), 3 * vectors.size()};
    }

    void publish_mesh(const hssbem_mesh *mesh)
    {
        Vectors positions(hssbem_mesh_vertex_count(mesh));
        std::copy_n(hssbem_mesh_positions(mesh), 3 * positions.size(), positions[0].ptr());
        d_position.setValue(positions);
        sofa::type::vector<sofa::topology::Triangle> triangles;
        for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
            const uint32_t *const corners = hssbem_mesh_triangles(mesh) + 3 * t;
            triangles.emplace_back(corners[0], corners[1], corners[2]);
        }
        d_triangles.setValue(triangles);
    }

    void find_state()
    {
        m_state = dynamic_cast<decltype(m_state)>(getContext()->getMechanicalState());
        if (m_state == nullptr) {
            throw std::runtime_error("this node needs a MechanicalObject of Vec3d");
        }
        const Vectors &own = d_position.getValue();
        const auto rest = m_state->readRestPositions();
        if (rest.size() != own.size()) {
            throw std::runtime_error("the MechanicalObject has " + std::to_string(rest.size()) +
                                     " points and the model " + std::to_string(own.size()) +
                                     ": put it after this component, and link it to this one's position");
        }
        double size = 0;
        double misfit = 0;
        for (size_t i = 0; i < own.size(); i++) {
            size = std::max(size, (own[i] - own[0]).norm());
            misfit = std::max(misfit, ((rest[i] - rest[0]) - (own[i] - own[0])).norm());
        }
        if (misfit > rest_tolerance * size) {
            throw std::runtime_error("the MechanicalObject's rest shape is not the model's: it may be translated, but "
                                     "turn, scale or renumber the mesh before the model is built");
        }
    }
};

} // namespace sofahssbem

#endif
