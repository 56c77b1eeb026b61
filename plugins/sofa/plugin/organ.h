/* What a host's constraint solver asks of a body: how it moves under forces, and the compliance between its nodes. */
#ifndef PLUGINS_SOFA_ORGAN_H
#define PLUGINS_SOFA_ORGAN_H

#include <Eigen/Cholesky>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plugin/handles.h"
#include "plugin/history.h"
#include "plugin/support.h"

namespace sofahssbem
{

struct Material {
    double young;
    bool has_large_rotation = true;
    double stiffening = 0;
    std::vector<double> relaxation_ratios = {}, relaxation_seconds = {};

    bool operator==(const Material &) const = default;
};

/* A constraint solver needs an organ that is linear within a step. So a step solves the body with the nodes that bore
 * constraints held where the last one left them. That gives u, the forces p that hold them, and the tangent compliance
 * C. Under the constraint forces q, the organ is then at  u + C (q - p),  which is a step of Newton's method. Under the
 * last step's forces alone, the body could buckle where a grip keeps it from doing so.
 *
 * Supports are conditions of that solve, so they need no compliance unless there are constraints too. Then, with A the
 * library's compliance and S their directions,  C = A - A S (S' A S)^-1 S' A.
 *
 * Lists of forces and displacements hold xyz for every node. Failures throw std::runtime_error, with the library's
 * message. */
class Organ
{
  public:
    explicit Organ(const std::string &model_path);

    const hssbem_model *model() const;
    void set_material(const Material &material);
    /* Replaces the supports, which are in rising order of their nodes. One on an anchor moves the anchor. */
    void set_supports(const std::vector<Support> &supports);

    /* Starts a step, and gives the free motion  u - C p. */
    void begin_step(double seconds, std::span<const double> forces, const std::array<double, 3> &gravity,
                    std::span<double> displacements);
    /* Takes these as the step's constraint forces, and gives  C q. */
    void constrain(std::span<const double> forces, std::span<double> displacements);

    /* Returns the symmetric compliance between these nodes, which are in rising order, with xyz for each. Times
     * compliance_scale(), it is C. The result lasts until the next call. */
    std::span<const double> compliance(const std::vector<uint32_t> &nodes);
    /* It is below 1 if the organ is viscous, and so stiffer in a step than at rest. */
    double compliance_scale() const;

  private:
    Owned<hssbem_body> m_body;
    Material m_material;
    LoadHistory m_history;
    double m_gain = 1;
    /* A load is the forces, and then gravity. This one includes what the history recalls, and the supports' forces in
     * the free motion. */
    std::vector<double> m_free_load;
    std::vector<double> m_constraint_forces;
    std::vector<double> m_reactions; /* The supports answer the constraint forces with these. */
    std::vector<Support> m_supports, m_moved_anchors;
    std::vector<double> m_free_motion, m_correction;
    std::vector<uint32_t> m_surface_nodes; /* A vertex that no triangle uses can bear no row. */
    std::vector<uint32_t> m_known_nodes;
    std::vector<double> m_known_compliance;
    std::optional<Eigen::LLT<Eigen::MatrixXd>> m_support_factor; /* of S' A S */
    Eigen::MatrixXd m_supported_compliance;

    std::vector<double> elastic_load() const;
    bool is_anchored(uint32_t node) const;
    std::vector<Support> step_conditions() const;
    void solve(const std::vector<double> &load, const std::vector<Support> &held, std::span<double> displacements);
    std::vector<double> anchored_response(const std::vector<double> &forces);
    void add_tangent_response(double factor, std::span<double> displacements);
    void forget_compliance();
    std::span<const double> anchored_compliance(const std::vector<uint32_t> &nodes);
    const Eigen::LLT<Eigen::MatrixXd> &support_factor();
};

} // namespace sofahssbem

#endif
