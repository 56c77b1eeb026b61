/* Checks the plugin inside SOFA against the library's own solver. It runs where the sample scene and its model are. */
#include <cstdio>
#include <fstream>

#include "plugin/organ.h"
#include "programs/rivals.h"

using namespace sofahssbem;

namespace
{

const char *const model_file = "crescent.hssbem";
constexpr double precision = 1e-10; /* metres */
constexpr double rounding = 1e-4;   /* the library works in single precision */
constexpr int settling_steps = 200;
int failures = 0;

void expect(bool holds, const std::string &behaviour)
{
    std::printf("%s: %s\n%s", holds ? "ok" : "FAILED", behaviour.c_str(), holds ? "" : Scene::errors().c_str());
    failures += holds ? 0 : 1;
}

void take_steps(Scene &scene, int count)
{
    for (int step = 0; step < count; step++) {
        scene.step();
    }
}

bool has_moved_by(const Scene &scene, const Numbers &expected, double tolerance)
{
    const Numbers moved = combine(scene.get("organ/state.position"), -1, scene.get("organ/state.rest_position"));
    return Scene::errors().empty() && relative_error(moved, expected) < tolerance;
}

void add_organ(Scene &scene)
{
    add_loop(scene, precision);
    scene.set(".dt", "0.02");
    hssbem_rival(model_file).add_organ(scene);
}

void test_free_motion(const LoadCase &subject, const hssbem_model *model)
{
    const Numbers lifted = solve_directly(subject, model).lift;
    Scene scene;
    add_organ(scene);
    scene.add("organ", "ConstantForceField",
              {{"indices", words(subject.lift.nodes)}, {"forces", words(subject.lift.xyz)}});
    scene.init();
    take_steps(scene, 2);
    expect(has_moved_by(scene, lifted, rounding), "a force field moves the organ");
    scene.set("organ/solver.youngModulus", words(Numbers{2 * subject.young}));
    scene.step();
    expect(has_moved_by(scene, scaled(0.5, lifted), rounding), "twice the modulus halves the motion");
}

/* At rest the tie carries the weight only if both bodies take its multiplier in the same sense. */
void test_hanging_weight(const LoadCase &subject, const hssbem_model *model, const char *velocity_first)
{
    const double mass = 0.01;
    const double gravity[3] = {1, 0, -10};
    const double change[3] = {0, 0.2, 0};
    const uint32_t node = subject.lift.nodes[0];
    const auto body = linear_body(model);
    check(hssbem_body_add_forces(body.get(), 1, &node, Numbers{mass * gravity[0], 0, mass * gravity[2]}.data()));
    check(hssbem_body_set_gravity(body.get(), change));

    Scene scene;
    add_organ(scene);
    scene.set(".gravity", words(gravity));
    scene.set("loop.solveVelocityConstraintFirst", velocity_first);
    scene.set("organ/solver.gravityChange", words(change));
    scene.add("weight", "EulerImplicitSolver");
    scene.add("weight", "SparseLDLSolver", {{"template", "CompressedRowSparseMatrixMat3x3d"}});
    scene.add("weight", "MechanicalObject", {{"name", "state"}, {"position", words(subject.positions_of({node}))}});
    scene.add("weight", "UniformMass", {{"totalMass", words(Numbers{mass})}});
    scene.add("weight", "LinearSolverConstraintCorrection");
    scene.add("", "BilateralLagrangianConstraint",
              {{"object1", "@weight/state"},
               {"first_point", "0"},
               {"object2", "@organ/state"},
               {"second_point", std::to_string(node)}});
    scene.init();
    take_steps(scene, settling_steps);
    expect(has_moved_by(scene, solve(body.get()), 10 * rounding),
           std::string("a hanging mass pulls with its weight, with solveVelocityConstraintFirst=") + velocity_first);
}

void test_kept_compliance(const LoadCase &subject)
{
    std::vector<uint32_t> nodes = subject.lift.nodes;
    Organ organ(model_file);
    organ.compliance({nodes.begin() + 2, nodes.end()});
    nodes.erase(nodes.begin() + 5);
    const std::span<const double> updated = organ.compliance(nodes);
    Organ other(model_file);
    const std::span<const double> whole = other.compliance(nodes);
    expect(relative_error({updated.begin(), updated.end()}, {whole.begin(), whole.end()}) < rounding,
           "a compliance that is updated equals one found anew");
}

/* Gives the sample scene with another constraint solver. */
std::string sample_with(const std::string &solver)
{
    const char *const file = "other_solver.scn";
    std::ifstream sample("ball.scn");
    std::ofstream other(file);
    for (std::string line; std::getline(sample, line);) {
        other << (line.find("ConstraintSolver") == std::string::npos ? line : solver) << '\n';
    }
    return file;
}

/* The contacts' rows have three nodes each. They chatter a little, so the weight is carried on average. Gives the
 * organ's displacements. */
Numbers test_sample_scene(const hssbem_model *model)
{
    const double weight = 0.03 * 9.81;
    Scene scene("ball.scn");
    scene.init();
    take_steps(scene, settling_steps);
    Numbers forces;
    double carried = 0;
    for (int step = 0; step < settling_steps; step++) {
        scene.step();
        forces = scaled(1 / scene.get(".dt")[0], scene.get("organ/state.lambda"));
        carried -= total(forces)[2] / settling_steps;
    }
    expect(relative_error({carried}, {weight}) < 0.01, "the organ carries the sample's ball");
    const auto body = linear_body(model);
    for (uint32_t node = 0; node < forces.size() / 3; node++) {
        check(hssbem_body_add_forces(body.get(), 1, &node, &forces[3 * size_t{node}]));
    }
    Numbers dent = solve(body.get());
    expect(has_moved_by(scene, dent, rounding), "the ball dents the organ");
    return dent;
}

/* Friction makes the place where the ball comes to rest depend a little on the solver. */
void test_lcp_solver(const Numbers &dent)
{
    Scene scene(sample_with(R"(<LCPConstraintSolver mu="0.3" maxIt="500" tolerance="1e-8"/>)"));
    scene.init();
    take_steps(scene, 2 * settling_steps);
    expect(has_moved_by(scene, dent, 0.05), "LCPConstraintSolver makes the same dent");
}

void expect_error(Scene &scene, const std::string &message)
{
    scene.init();
    take_steps(scene, 2);
    expect(Scene::errors().find(message) != std::string::npos, "an error says: " + message);
}

void test_unbuilt_solver()
{
    Scene scene;
    scene.add("", "FreeMotionAnimationLoop");
    scene.add("", "UnbuiltGaussSeidelConstraintSolver", {{"maxIterations", "1"}, {"tolerance", "1"}});
    hssbem_rival(model_file).add_organ(scene);
    scene.add("organ", "FixedLagrangianConstraint", {{"indices", "0"}});
    expect_error(scene, "must build its matrix");
}

void test_missing_solver()
{
    Scene scene;
    add_loop(scene, precision);
    scene.add("organ", "MechanicalObject");
    scene.add("organ", "HssbemConstraintCorrection");
    expect_error(scene, "needs an HssbemSolver");
}

void expect_refusal(const char *data, const char *value, const std::string &message)
{
    Scene scene;
    add_organ(scene);
    scene.set(data, value);
    expect_error(scene, message);
}

} // namespace

int main()
try {
    const LoadCase subject = crescent_case();
    const auto model = make<hssbem_model>(hssbem_model_load, model_file);
    test_free_motion(subject, model.get());
    test_hanging_weight(subject, model.get(), "0");
    test_hanging_weight(subject, model.get(), "1");
    test_kept_compliance(subject);
    test_lcp_solver(test_sample_scene(model.get()));
    test_unbuilt_solver();
    test_missing_solver();
    expect_refusal("organ/solver.filename", "", "filename is not set");
    expect_refusal("organ/solver.filename", "missing.hssbem", "missing.hssbem");
    expect_refusal("organ/solver.filename", "ball.scn", "ball.scn");
    expect_refusal("organ/solver.youngModulus", "-1", "Young");
    expect_refusal("organ/state.rotation", "0 0 90", "rest shape");
    return failures == 0 ? 0 : 1;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
