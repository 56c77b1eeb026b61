/* Answers a constraint solver's two questions with one body. */
#include "plugin/organ.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace sofahssbem
{
namespace
{

/* These rows lie along each axis at each node. */
struct AxisRows {
    std::vector<uint32_t> nodes;
    std::vector<double> directions;
};

AxisRows axis_rows(const std::vector<uint32_t> &nodes)
{
    AxisRows rows;
    for (const uint32_t node : nodes) {
        rows.nodes.insert(rows.nodes.end(), 3, node);
        rows.directions.insert(rows.directions.end(), {1, 0, 0, 0, 1, 0, 0, 0, 1});
    }
    return rows;
}

bool is_zero(const double *xyz)
{
    return xyz[0] == 0 && xyz[1] == 0 && xyz[2] == 0;
}

Eigen::Map<Eigen::Vector3d> at(std::span<double> list, uint32_t node)
{
    return Eigen::Map<Eigen::Vector3d>(&list[3 * size_t{node}]);
}

Eigen::Index first_row(const std::vector<uint32_t> &nodes, uint32_t node)
{
    return 3 * (std::ranges::lower_bound(nodes, node) - nodes.begin());
}

Eigen::Map<const Eigen::MatrixXd> as_matrix(std::span<const double> entries, const std::vector<uint32_t> &nodes)
{
    const auto order = static_cast<Eigen::Index>(3 * nodes.size());
    return {entries.data(), order, order};
}

std::vector<uint32_t> with_nodes_of(const std::vector<Support> &supports, const std::vector<uint32_t> &nodes)
{
    std::set<uint32_t> all(nodes.begin(), nodes.end());
    for (const Support &support : supports) {
        all.insert(support.node);
    }
    return {all.begin(), all.end()};
}

/* Returns S' X, where X has three rows for each of these nodes. */
Eigen::MatrixXd along_supports(const std::vector<Support> &supports, const std::vector<uint32_t> &nodes,
                               const Eigen::MatrixXd &X)
{
    Eigen::MatrixXd along(3 * supports.size(), X.cols());
    Eigen::Index row = 0;
    for (const Support &support : supports) {
        along.middleRows(row, support.directions.cols()) =
            support.directions.transpose().lazyProduct(X.middleRows<3>(first_row(nodes, support.node)));
        row += support.directions.cols();
    }
    return along.topRows(row);
}

void hold(hssbem_body *body, const Support &support)
{
    if (support.directions.cols() == 3) {
        check(hssbem_body_set_displacements(body, 1, &support.node, support.displacement.data()));
        return;
    }
    for (const auto direction : support.directions.colwise()) {
        const double target = direction.dot(support.displacement);
        check(hssbem_body_add_rows(body, 1, &support.node, nullptr, direction.data(), nullptr, &target));
    }
}

/* Fills one row and one column of the compliance. */
void find_column(hssbem_body *body, const AxisRows &rows, size_t column, std::vector<double> &entries)
{
    const size_t count = rows.nodes.size();
    std::vector<double> forces(count);
    forces[column] = 1;
    check(hssbem_body_apply_compliance(body, count, rows.nodes.data(), nullptr, rows.directions.data(), forces.data(),
                                       &entries[column * count]));
    for (size_t row = 0; row < count; row++) {
        entries[row * count + column] = entries[column * count + row];
    }
}

} // namespace

Organ::Organ(const std::string &model_path)
    : m_body(make<hssbem_body>(hssbem_body_create, make<hssbem_model>(hssbem_model_load, model_path.c_str()).get())),
      m_material{hssbem_model_young(model())}, m_free_load(3 * hssbem_model_node_count(model()) + 3),
      m_constraint_forces(m_free_load.size() - 3), m_reactions(m_constraint_forces.size())
{
    if (hssbem_model_method(model()) != HSSBEM_METHOD_GALERKIN) {
        throw std::runtime_error("the model was built by collocation, which gives no compliance: use Galerkin");
    }
    if (hssbem_model_anchor_count(model()) == 0) {
        throw std::runtime_error("the model has no anchors, and so no compliance: fix some vertices when building it");
    }
    int has_large_rotation = 0;
    check(hssbem_body_get_large_rotation(m_body.get(), &has_large_rotation));
    m_material.has_large_rotation = has_large_rotation != 0;
    check(hssbem_body_reserve_rows(m_body.get(), m_constraint_forces.size()));
    const hssbem_mesh *const mesh = hssbem_model_mesh(model());
    const uint32_t *const corners = hssbem_mesh_triangles(mesh);
    const std::set<uint32_t> used(corners, corners + 3 * hssbem_mesh_triangle_count(mesh));
    m_surface_nodes.assign(used.begin(), used.end());
}

const hssbem_model *Organ::model() const
{
    return hssbem_body_model(m_body.get());
}

void Organ::set_material(const Material &material)
{
    if (material == m_material) {
        return;
    }
    const size_t count = material.relaxation_ratios.size();
    if (material.relaxation_seconds.size() != count) {
        throw std::runtime_error("the relaxation needs as many times as ratios");
    }
    hssbem_body *const body = m_body.get();
    check(hssbem_body_set_young(body, material.young));
    check(hssbem_body_set_large_rotation(body, material.has_large_rotation ? 1 : 0));
    check(hssbem_body_set_stiffening(body, material.stiffening));
    /* Static solves ignore the series, but the library judges it. */
    check(
        hssbem_body_set_relaxation(body, count, material.relaxation_ratios.data(), material.relaxation_seconds.data()));
    m_material = material;
    forget_compliance();
}

void Organ::set_supports(const std::vector<Support> &supports)
{
    const std::vector<Support> last = std::exchange(m_supports, {});
    m_moved_anchors.clear();
    for (const Support &support : supports) {
        if (!std::ranges::binary_search(m_surface_nodes, support.node)) {
            continue;
        }
        if (!is_anchored(support.node)) {
            m_supports.push_back(support);
        } else if (const Eigen::Vector3d move = support.held_part(support.displacement); !is_zero(move.data())) {
            m_moved_anchors.push_back({support.node, Eigen::Matrix3d::Identity(), move});
        }
    }
    if (!std::ranges::equal(last, m_supports, [](const Support &a, const Support &b) {
            return a.node == b.node && a.directions.cols() == b.directions.cols() && a.directions == b.directions;
        })) {
        m_support_factor.reset();
    }
}

void Organ::begin_step(double seconds, std::span<const double> forces, const std::array<double, 3> &gravity,
                       std::span<double> displacements)
{
    const std::vector<double> last = elastic_load();
    std::ranges::copy(gravity, std::ranges::copy(forces, m_free_load.begin()).out);
    m_gain =
        m_history.begin_step(m_material.relaxation_ratios, m_material.relaxation_seconds, seconds, last, m_free_load);
    if (m_material.has_large_rotation) {
        forget_compliance();
    }
    const std::vector<Support> held = step_conditions();
    const std::vector<double> last_constraint_forces = m_constraint_forces;
    std::ranges::fill(m_constraint_forces, 0);
    std::ranges::fill(m_reactions, 0);
    solve(elastic_load(), held, displacements);
    for (const Support &condition : held) {
        if (!is_anchored(condition.node)) {
            Eigen::Vector3d force;
            check(hssbem_body_get_node_forces(m_body.get(), 1, &condition.node, force.data()));
            at(m_constraint_forces, condition.node) = m_gain * force - at(m_free_load, condition.node);
        }
    }
    for (const Support &support : m_supports) {
        const Eigen::Vector3d force = at(m_constraint_forces, support.node);
        const bool is_shared =
            m_material.has_large_rotation && !is_zero(&last_constraint_forces[3 * size_t{support.node}]);
        const Eigen::Vector3d own = is_shared ? support.held_part(force) : force;
        at(m_free_load, support.node) += own;
        at(m_constraint_forces, support.node) -= own;
    }
    add_tangent_response(-1, displacements);
    for (const Support &support : m_supports) {
        at(m_free_load, support.node) -= at(m_reactions, support.node);
        at(displacements, support.node) += support.held_part(support.displacement - at(displacements, support.node));
    }
    std::ranges::fill(m_constraint_forces, 0);
    std::ranges::fill(m_reactions, 0);
    m_correction.assign(displacements.size(), 0);
    m_free_motion.assign(displacements.begin(), displacements.end());
}

void Organ::constrain(std::span<const double> forces, std::span<double> displacements)
{
    std::ranges::copy(forces, m_constraint_forces.begin());
    std::ranges::fill(displacements, 0);
    add_tangent_response(1, displacements);
    m_correction.assign(displacements.begin(), displacements.end());
}

double Organ::compliance_scale() const
{
    return 1 / m_gain;
}

/* Returns the load that would hold the step's shape for ever. */
std::vector<double> Organ::elastic_load() const
{
    std::vector<double> load = m_free_load;
    for (size_t i = 0; i < load.size(); i++) {
        load[i] = (load[i] + (i < m_constraint_forces.size() ? m_constraint_forces[i] + m_reactions[i] : 0)) *
                  compliance_scale();
    }
    return load;
}

bool Organ::is_anchored(uint32_t node) const
{
    uint8_t is_anchor = 0;
    check(hssbem_body_get_anchored(m_body.get(), 1, &node, &is_anchor));
    return is_anchor != 0;
}

/* Returns the supports, and holds the nodes that bore constraints where the last step left them. A linear body has the
 * same tangent in any shape, and needs none of those. */
std::vector<Support> Organ::step_conditions() const
{
    std::map<uint32_t, Eigen::Vector3d> places;
    for (const uint32_t node : m_surface_nodes) {
        const size_t i = 3 * size_t{node};
        if (m_material.has_large_rotation && !is_zero(&m_constraint_forces[i]) && !is_anchored(node)) {
            places[node] = Eigen::Vector3d(&m_free_motion[i]) + Eigen::Vector3d(&m_correction[i]);
        }
    }
    std::vector<Support> conditions = m_moved_anchors;
    for (const Support &support : m_supports) {
        if (const auto place = places.find(support.node); place != places.end()) {
            place->second += support.held_part(support.displacement - place->second);
        } else {
            conditions.push_back(support);
        }
    }
    for (const auto &[node, place] : places) {
        conditions.push_back({node, Eigen::Matrix3d::Identity(), place});
    }
    return conditions;
}

void Organ::solve(const std::vector<double> &load, const std::vector<Support> &held, std::span<double> displacements)
{
    hssbem_body *const body = m_body.get();
    hssbem_body_clear(body);
    check(hssbem_body_set_gravity(body, &load[displacements.size()]));
    for (uint32_t node = 0; node < displacements.size() / 3; node++) {
        const double *const force = &load[3 * size_t{node}];
        if (!is_zero(force)) {
            check(hssbem_body_add_forces(body, 1, &node, force));
        }
    }
    for (const Support &condition : held) {
        hold(body, condition);
    }
    check(hssbem_body_solve(body));
    check(hssbem_body_get_displacements(body, displacements.size() / 3, displacements.data()));
}

/* Returns A times the forces. */
std::vector<double> Organ::anchored_response(const std::vector<double> &forces)
{
    std::vector<double> moved(forces.size());
    if (m_material.has_large_rotation) {
        const AxisRows rows = axis_rows(m_surface_nodes);
        std::vector<double> along(rows.nodes.size());
        for (size_t row = 0; row < along.size(); row++) {
            along[row] = forces[3 * size_t{rows.nodes[row]} + row % 3];
        }
        check(hssbem_body_apply_compliance(m_body.get(), along.size(), rows.nodes.data(), nullptr,
                                           rows.directions.data(), along.data(), along.data()));
        for (size_t row = 0; row < along.size(); row++) {
            moved[3 * size_t{rows.nodes[row]} + row % 3] = along[row];
        }
    } else { /* A solve gives the same, without a row on every node. */
        std::vector<double> load = forces;
        load.resize(m_free_load.size());
        solve(load, {}, moved);
    }
    return moved;
}

/* Adds C times the constraint forces, times a factor, and finds the supports' reactions to those forces. */
void Organ::add_tangent_response(double factor, std::span<double> displacements)
{
    std::ranges::fill(m_reactions, 0);
    if (std::ranges::all_of(m_constraint_forces, [](double force) { return force == 0; })) {
        return;
    }
    std::vector<double> moved = anchored_response(m_constraint_forces);
    if (!m_supports.empty()) {
        const std::vector<uint32_t> nodes = with_nodes_of(m_supports, {});
        Eigen::MatrixXd slips(3 * nodes.size(), 1);
        for (const uint32_t node : nodes) {
            slips.block<3, 1>(first_row(nodes, node), 0) = at(moved, node);
        }
        const Eigen::MatrixXd amounts = support_factor().solve(along_supports(m_supports, nodes, slips));
        Eigen::Index row = 0;
        for (const Support &support : m_supports) {
            for (const auto direction : support.directions.colwise()) {
                at(m_reactions, support.node) -= amounts(row++, 0) * direction;
            }
        }
        std::ranges::transform(moved, anchored_response(m_reactions), moved.begin(), std::plus());
        for (const Support &support : m_supports) { /* Rounding must not make a fixed node creep. */
            at(moved, support.node) -= support.held_part(at(moved, support.node));
        }
    }
    for (size_t i = 0; i < moved.size(); i++) {
        displacements[i] += factor * compliance_scale() * moved[i];
    }
}

void Organ::forget_compliance()
{
    m_known_nodes.clear();
    m_known_compliance.clear();
    m_support_factor.reset();
}

const Eigen::LLT<Eigen::MatrixXd> &Organ::support_factor()
{
    if (!m_support_factor) {
        if (const auto nodes = with_nodes_of(m_supports, {}); !std::ranges::includes(m_known_nodes, nodes)) {
            anchored_compliance(nodes);
        }
        const Eigen::MatrixXd rows =
            along_supports(m_supports, m_known_nodes, as_matrix(m_known_compliance, m_known_nodes));
        m_support_factor.emplace(along_supports(m_supports, m_known_nodes, rows.transpose()));
    }
    if (m_support_factor->info() != Eigen::Success) {
        throw std::runtime_error("the projective constraints hold more than the model can resolve: build it with a "
                                 "smaller tolerance, or make anchors of the nodes that are fixed");
    }
    return *m_support_factor;
}

std::span<const double> Organ::compliance(const std::vector<uint32_t> &nodes)
{
    if (nodes.empty()) {
        return {};
    }
    if (m_supports.empty()) {
        return anchored_compliance(nodes);
    }
    const std::vector<uint32_t> all = with_nodes_of(m_supports, nodes);
    const auto A = as_matrix(anchored_compliance(all), all);
    std::vector<Eigen::Index> wanted;
    for (const uint32_t node : nodes) {
        const Eigen::Index row = first_row(all, node);
        wanted.insert(wanted.end(), {row, row + 1, row + 2});
    }
    Eigen::MatrixXd held = along_supports(m_supports, all, A(Eigen::placeholders::all, wanted));
    support_factor().matrixL().solveInPlace(held);
    m_supported_compliance = A(wanted, wanted);
    m_supported_compliance.noalias() -= held.transpose() * held;
    return {m_supported_compliance.data(), wanted.size() * wanted.size()};
}

/* Returns A between these nodes. Contacts last for many steps, so the entries between nodes of the last call are kept
 * until the tangent changes. */
std::span<const double> Organ::anchored_compliance(const std::vector<uint32_t> &nodes)
{
    if (nodes == m_known_nodes) {
        return m_known_compliance;
    }
    const AxisRows rows = axis_rows(nodes);
    const size_t count = rows.nodes.size();

    std::vector<std::pair<size_t, size_t>> kept; /* a row, and where it was */
    std::vector<size_t> fresh;
    for (size_t row = 0; row < count; row++) {
        const auto known = std::ranges::lower_bound(m_known_nodes, rows.nodes[row]);
        if (known != m_known_nodes.end() && *known == rows.nodes[row]) {
            kept.emplace_back(row, 3 * static_cast<size_t>(known - m_known_nodes.begin()) + row % 3);
        } else {
            fresh.push_back(row);
        }
    }

    std::vector<double> entries(count * count);
    /* A column of the whole matrix costs about half as much as one alone, since only a triangle is computed. */
    if (fresh.size() > kept.size()) {
        check(hssbem_body_get_compliance(m_body.get(), count, rows.nodes.data(), nullptr, rows.directions.data(),
                                         entries.data()));
    } else {
        for (const auto &[row, old_row] : kept) {
            for (const auto &[column, old_column] : kept) {
                entries[row * count + column] = m_known_compliance[old_row * 3 * m_known_nodes.size() + old_column];
            }
        }
        for (const size_t column : fresh) {
            find_column(m_body.get(), rows, column, entries);
        }
    }
    m_known_nodes = nodes;
    m_known_compliance = std::move(entries);
    return m_known_compliance;
}

} // namespace sofahssbem
