/* A headless SOFA scene, with the plugin loaded. It keeps SOFA's headers out of the programs. */
#ifndef PLUGINS_SOFA_SCENE_H
#define PLUGINS_SOFA_SCENE_H

#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

using Attributes = std::map<std::string, std::string>;

/* Paths are SOFA's, from the root: "organ" is a node, "organ/state" a component and "organ/state.position" its data.
 * One that leads nowhere throws std::runtime_error. */
class Scene
{
  public:
    Scene();
    explicit Scene(const std::string &file);
    ~Scene();

    /* Adds a component, and makes its node too if that is new. */
    void add(const std::string &node, const std::string &type, const Attributes &attributes = {});
    void set(const std::string &data, const std::string &value);
    std::vector<double> get(const std::string &data) const;

    void init();
    /* Initialises a component that was added, or must find its links again, after the scene's init. */
    void init(const std::string &component);
    void step();

    /* Returns SOFA's error messages in this scene, or in the last one made. */
    static const std::string &errors();

  private:
    struct Graph;
    std::unique_ptr<Graph> m_graph;
};

/* Returns a list as the text that SOFA reads. */
template <class List> std::string words(const List &list)
{
    std::ostringstream text;
    text.precision(17);
    for (const auto &item : list) {
        text << item << ' ';
    }
    return text.str();
}

#endif
