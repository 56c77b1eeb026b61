// The main job as a C++ host would do it: build, save, load, press, and check that the forces balance.
#include <hssbem.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

static void check(hssbem_status status)
{
    if (status != HSSBEM_OK) {
        throw std::runtime_error(hssbem_error_message());
    }
}

// Calls a function whose last argument receives a handle, and owns that handle.
template <typename Handle, typename Create, typename... Arguments>
static auto own(void (*destroy)(Handle *), Create create, Arguments... arguments)
{
    Handle *handle = nullptr;
    check(create(arguments..., &handle));
    return std::unique_ptr<Handle, void (*)(Handle *)>(handle, destroy);
}

int main()
{
    const double radii[] = {0.03, 0.02, 0.02};
    const double push[] = {0, 0, -0.01};
    const uint32_t anchors[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    const uint32_t node = 50;
    const auto mesh = own(hssbem_mesh_destroy, hssbem_mesh_create_ellipsoid, radii, 200);
    const auto builder = own(hssbem_builder_destroy, hssbem_builder_create, mesh.get(), 5000, 0.45);
    check(hssbem_builder_fix(builder.get(), std::size(anchors), anchors));
    check(hssbem_builder_set_refinement(builder.get(), 0, 0));
    check(hssbem_model_save(own(hssbem_model_destroy, hssbem_model_build, builder.get()).get(), "organ.hssbem"));

    const auto model = own(hssbem_model_destroy, hssbem_model_load, "organ.hssbem");
    const auto body = own(hssbem_body_destroy, hssbem_body_create, model.get());
    check(hssbem_body_add_forces(body.get(), 1, &node, push));
    check(hssbem_body_solve(body.get()));
    std::vector<double> reactions(3 * std::size(anchors));
    check(hssbem_body_get_node_forces(body.get(), std::size(anchors), anchors, reactions.data()));
    double held = 0;
    for (size_t a = 0; a < std::size(anchors); a++) {
        held += reactions[3 * a + 2];
    }
    std::printf("hssbem %s: the anchors hold %.3g N\n", hssbem_version(), held);
    return std::abs(held + push[2]) < 0.02 * std::abs(push[2]) ? 0 : 1;
}
