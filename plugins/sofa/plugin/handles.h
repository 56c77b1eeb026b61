/* The library's handles and statuses, as C++ has them: owning pointers and exceptions. */
#ifndef PLUGINS_SOFA_HANDLES_H
#define PLUGINS_SOFA_HANDLES_H

#include <hssbem.h>
#include <memory>
#include <stdexcept>

namespace sofahssbem
{

inline void check(hssbem_status status)
{
    if (status != HSSBEM_OK) {
        throw std::runtime_error(hssbem_error_message());
    }
}

struct Destroy {
    void operator()(hssbem_mesh *mesh) const
    {
        hssbem_mesh_destroy(mesh);
    }
    void operator()(hssbem_builder *builder) const
    {
        hssbem_builder_destroy(builder);
    }
    void operator()(hssbem_model *model) const
    {
        hssbem_model_destroy(model);
    }
    void operator()(hssbem_body *body) const
    {
        hssbem_body_destroy(body);
    }
};

template <class Handle> using Owned = std::unique_ptr<Handle, Destroy>;

/* Calls a function whose last argument is the handle that it makes. */
template <class Handle, class Function, class... Arguments> Owned<Handle> make(Function create, Arguments... arguments)
{
    Handle *handle = nullptr;
    check(create(arguments..., &handle));
    return Owned<Handle>(handle);
}

} // namespace sofahssbem

#endif
