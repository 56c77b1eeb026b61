/* Drives SOFA through its simple API. */
#include "programs/scene.h"

#include <filesystem>
#include <sofa/helper/logging/MessageHandler.h>
#include <sofa/helper/system/FileRepository.h>
#include <sofa/simpleapi/SimpleApi.h>
#include <sofa/simulation/Node.h>
#include <sofa/simulation/common/init.h>
#include <sofa/simulation/graph/init.h>

namespace
{

namespace logging = sofa::helper::logging;
namespace simulation = sofa::simulation;

/* The runtime starts and ends SOFA, and takes its messages: warnings are printed, errors are kept, and the rest is
 * dropped. */
struct Runtime : logging::MessageHandler {
    std::string errors;

    Runtime()
    {
        logging::MessageDispatcher::clearHandlers();
        logging::MessageDispatcher::addHandler(this);
        simulation::common::init();
        simulation::graph::init();
        sofa::helper::system::PluginRepository.addFirstPath(SOFA_FOLDER);
        sofa::helper::system::PluginRepository.addFirstPath(PLUGIN_FOLDER);
        if (!sofa::simpleapi::importPlugin("Sofa.Component") || !sofa::simpleapi::importPlugin("SofaHssbem")) {
            throw std::runtime_error("a plugin did not load: " + errors);
        }
    }

    ~Runtime() override
    {
        simulation::graph::cleanup();
        simulation::common::cleanup();
        logging::MessageDispatcher::clearHandlers();
    }

    void process(logging::Message &message) override
    {
        const std::string line = message.sender() + ": " + message.messageAsString() + "\n";
        if (message.type() >= logging::Message::Error) {
            errors += line;
        } else if (message.type() == logging::Message::Warning) {
            std::cerr << line;
        }
    }
};

Runtime &runtime()
{
    static Runtime only;
    return only;
}

} // namespace

struct Scene::Graph {
    simulation::NodeSPtr root;

    simulation::NodeSPtr node(const std::filesystem::path &path) const
    {
        simulation::NodeSPtr found = root;
        for (const std::string name : path) {
            simulation::Node *const child = found->getChild(name);
            found = child != nullptr ? child : sofa::simpleapi::createChild(found, name);
        }
        return found;
    }

    sofa::core::objectmodel::BaseObject &component(const std::filesystem::path &path) const
    {
        auto *const found = node(path.parent_path())->getObject(path.filename().string());
        if (found == nullptr) {
            throw std::runtime_error("the scene has no " + path.string() + "\n" + errors());
        }
        return *found;
    }

    sofa::core::BaseData &data(const std::string &path) const
    {
        const size_t dot = path.rfind('.');
        const std::string name = path.substr(dot + 1);
        auto *const found = dot == 0 ? root->findData(name) : component(path.substr(0, dot)).findData(name);
        if (found == nullptr) {
            throw std::runtime_error("the scene has no " + path);
        }
        return *found;
    }
};

Scene::Scene() : m_graph(std::make_unique<Graph>())
{
    runtime().errors.clear();
    m_graph->root = sofa::simpleapi::createRootNode(simulation::getSimulation(), "root");
}

Scene::Scene(const std::string &file) : Scene()
{
    const simulation::NodeSPtr loaded = simulation::node::load(file);
    if (!loaded) {
        throw std::runtime_error("cannot load " + file + "\n" + errors());
    }
    m_graph->root = loaded;
}

Scene::~Scene()
{
    simulation::node::unload(m_graph->root);
}

void Scene::add(const std::string &node, const std::string &type, const Attributes &attributes)
{
    sofa::simpleapi::createObject(m_graph->node(node), type, attributes);
}

void Scene::set(const std::string &data, const std::string &value)
{
    m_graph->data(data).read(value);
}

std::vector<double> Scene::get(const std::string &data) const
{
    const sofa::core::BaseData &found = m_graph->data(data);
    const auto *const type = found.getValueTypeInfo();
    const void *const value = found.getValueVoidPtr();
    std::vector<double> numbers(type->size(value));
    for (sofa::Index i = 0; i < numbers.size(); i++) {
        numbers[i] = type->getScalarValue(value, i);
    }
    return numbers;
}

void Scene::init()
{
    simulation::node::initRoot(m_graph->root.get());
}

void Scene::init(const std::string &component)
{
    m_graph->component(component).init();
    m_graph->component(component).bwdInit();
}

void Scene::step()
{
    simulation::node::animate(m_graph->root.get(), m_graph->root->getDt());
}

const std::string &Scene::errors()
{
    return runtime().errors;
}
