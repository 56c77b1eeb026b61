/* What a host's constraint solver asks of a body: how it moves under forces, and the compliance between its nodes. */
#ifndef PLUGINS_SOFA_ORGAN_H
#define PLUGINS_SOFA_ORGAN_H

#include <array>
#include <span>
#include <string>
#include <vector>

#include "plugin/handles.h"

namespace sofahssbem
{

/* Failures throw std::runtime_error, with the library's message. */
class Organ
{
  public:
    explicit Organ(const std::string &model_path);

    const hssbem_model *model() const;
    void set_young(double young);

    /* Both lists hold xyz for every node. */
    void respond(std::span<const double> forces, const std::array<double, 3> &gravity, std::span<double> displacements);

    /* Returns the symmetric compliance between these nodes, which are in rising order, with xyz for each. Contacts last
     * for many steps, so the entries between nodes of the last call are kept. The result lasts until the next call. */
    std::span<const double> compliance(const std::vector<uint32_t> &nodes);

  private:
    Owned<hssbem_body> m_body;
    double m_young;
    size_t m_row_room = 0;
    std::vector<uint32_t> m_known_nodes;
    std::vector<double> m_known_compliance;
};

} // namespace sofahssbem

#endif
