/* Answers a constraint solver's two questions with one body. */
#include "plugin/organ.h"

#include <algorithm>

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
      m_young(hssbem_model_young(model()))
{
    if (hssbem_model_method(model()) != HSSBEM_METHOD_GALERKIN) {
        throw std::runtime_error("the model was built by collocation, which gives no compliance: use Galerkin");
    }
    if (hssbem_model_anchor_count(model()) == 0) {
        throw std::runtime_error("the model has no anchors, and so no compliance: fix some vertices when building it");
    }
    /* SOFA adds the correction to the free motion, and entries of the compliance are kept from step to step. Both need
     * a linear body. */
    check(hssbem_body_set_large_rotation(m_body.get(), 0));
}

const hssbem_model *Organ::model() const
{
    return hssbem_body_model(m_body.get());
}

void Organ::set_young(double young)
{
    if (young != m_young) {
        check(hssbem_body_set_young(m_body.get(), young));
        m_young = young;
        m_known_nodes.clear();
        m_known_compliance.clear();
    }
}

void Organ::respond(std::span<const double> forces, const std::array<double, 3> &gravity,
                    std::span<double> displacements)
{
    hssbem_body *const body = m_body.get();
    hssbem_body_clear(body);
    check(hssbem_body_set_gravity(body, gravity.data()));
    for (uint32_t node = 0; node < forces.size() / 3; node++) {
        const double *const force = &forces[3 * size_t{node}];
        if (force[0] != 0 || force[1] != 0 || force[2] != 0) {
            check(hssbem_body_add_forces(body, 1, &node, force));
        }
    }
    check(hssbem_body_solve(body));
    check(hssbem_body_get_displacements(body, displacements.size() / 3, displacements.data()));
}

std::span<const double> Organ::compliance(const std::vector<uint32_t> &nodes)
{
    if (nodes == m_known_nodes) {
        return m_known_compliance;
    }
    const AxisRows rows = axis_rows(nodes);
    const size_t count = rows.nodes.size();
    if (count > std::max(m_row_room, hssbem_model_node_count(model()))) {
        check(hssbem_body_reserve_rows(m_body.get(), count));
        m_row_room = count;
    }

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
