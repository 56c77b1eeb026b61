/* Checks the plugin inside SOFA against the library's own solver. It runs where the sample scene and its model are. */
#include <algorithm>
#include <cmath>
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

const Attributes linear = {{"largeRotation", "0"}};
constexpr double time_step = 0.02;

void add_organ(Scene &scene, const Attributes &settings = {})
{
    add_loop(scene, precision);
    scene.set(".dt", words(Numbers{time_step}));
    hssbem_rival(model_file, settings).add_organ(scene);
}

void add_organ_in_default_loop(Scene &scene, const Attributes &settings)
{
    scene.add("", "DefaultAnimationLoop");
    scene.set(".dt", words(Numbers{time_step}));
    hssbem_rival(model_file, settings).add_organ(scene);
}

void test_free_motion(const LoadCase &subject, const hssbem_model *model)
{
    const Numbers lifted = solve_directly(subject, model).lift;
    Scene scene;
    add_organ(scene, linear);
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
    add_organ(scene, linear);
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

void test_large_force(const LoadCase &subject, const hssbem_model *model)
{
    const Patch &lift = subject.lift;
    const Numbers forces = scaled(10, lift.xyz);
    const auto body = make<hssbem_body>(hssbem_body_create, model);
    check(hssbem_body_add_forces(body.get(), lift.nodes.size(), lift.nodes.data(), forces.data()));
    Scene scene;
    add_organ(scene);
    scene.add("organ", "ConstantForceField", {{"indices", words(lift.nodes)}, {"forces", words(forces)}});
    scene.init();
    scene.step();
    expect(has_moved_by(scene, solve(body.get()), rounding), "finite strain is the default");
    const Numbers straight = scaled(10, solve_directly(subject, model).lift);
    expect(!has_moved_by(scene, straight, 0.1), "that load is far from linear");
    scene.set("organ/solver.largeRotation", "0");
    scene.step();
    expect(has_moved_by(scene, straight, rounding), "finite strain can be turned off between steps");
}

Numbers grip_force(const Scene &scene)
{
    return scaled(1 / time_step, total(scene.get("constraints.constraintForces")));
}

/* Carries the crescent's end along a way, holds it there, and lets go. Returns the force on the grip. */
Numbers test_large_grip(const LoadCase &subject, const hssbem_model *model, const Numbers &way, double stiffening)
{
    constexpr int ramp_steps = 20;
    const std::vector<uint32_t> &nodes = subject.lift.nodes;
    const std::string label = ", along " + words(way) + "with a stiffening of " + words(Numbers{stiffening});
    const auto body = make<hssbem_body>(hssbem_body_create, model);
    check(hssbem_body_set_stiffening(body.get(), stiffening));
    Scene scene;
    add_organ(scene, {{"stiffening", words(Numbers{stiffening})}});
    add_grip(scene, subject, nodes);
    scene.init();
    Numbers expected;
    double worst_slip = 0;
    for (int step = 1; step <= 2 * ramp_steps; step++) {
        Numbers moves(3 * nodes.size());
        for (size_t i = 0; i < moves.size(); i++) {
            moves[i] = way[i % 3] * std::min(step, ramp_steps) / ramp_steps;
        }
        scene.set("tool/state.position", words(combine(subject.positions_of(nodes), 1, moves)));
        scene.step();
        hssbem_body_clear(body.get());
        check(hssbem_body_set_displacements(body.get(), nodes.size(), nodes.data(), moves.data()));
        expected = solve(body.get());
        const Numbers moved = combine(scene.get("organ/state.position"), -1, subject.positions());
        for (size_t i = 0; i < moves.size(); i++) {
            worst_slip = std::max(worst_slip, std::abs(moved[3 * size_t{nodes[i / 3]} + i % 3] - moves[i]));
        }
    }
    Numbers forces(3 * nodes.size());
    check(hssbem_body_get_node_forces(body.get(), nodes.size(), nodes.data(), forces.data()));
    const double tolerance = hssbem_model_tolerance(model);
    expect(worst_slip < 10 * rounding * norm(way), "a grip holds in every step" + label);
    expect(has_moved_by(scene, expected, tolerance), "a grip gives the library's shape" + label);
    expect(relative_error(grip_force(scene), total(forces)) < 2 * tolerance,
           "a grip bears the library's force" + label);
    Numbers force = grip_force(scene);
    scene.set("grip.activate", "0");
    take_steps(scene, 2);
    const Numbers left = combine(scene.get("organ/state.position"), -1, subject.positions());
    expect(norm(left) < tolerance * norm(expected), "two steps after it lets go, the organ is at rest" + label);
    return force;
}

void test_stiffening(const LoadCase &subject, const hssbem_model *model)
{
    const Numbers pull = {0.03, 0.01, 0};
    const double soft = norm(test_large_grip(subject, model, pull, 0));
    expect(norm(test_large_grip(subject, model, pull, 5)) > 1.2 * soft, "stiffening makes a pull harder");
}

/* The grip moves evenly in the first step, and each term then decays from its mean over that step. */
void test_relaxation(const LoadCase &subject, const hssbem_model *model, const char *large_rotation, double depth)
{
    const Numbers ratios = {2, 0.5};
    const Numbers times = {0.03, 0.2};
    const Patch &punch = subject.punch;
    const Numbers elastic = scaled(depth, solve_directly(subject, model).punch_force);
    Scene scene;
    add_organ(
        scene,
        {{"largeRotation", large_rotation}, {"relaxationRatios", words(ratios)}, {"relaxationTimes", words(times)}});
    scene.set("constraints.tolerance", words(Numbers{depth * precision}));
    add_grip(scene, subject, punch.nodes);
    scene.init();
    scene.set("tool/state.position", words(combine(subject.positions_of(punch.nodes), depth, punch.xyz)));
    double worst = 0;
    for (int step = 0; step < 20; step++) {
        scene.step();
        double factor = 1;
        for (size_t k = 0; k < ratios.size(); k++) {
            const double share = time_step / times[k];
            factor += ratios[k] * (1 - std::exp(-share)) / share * std::exp(-step * share);
        }
        worst = std::max(worst, relative_error(grip_force(scene), scaled(factor, elastic)));
    }
    expect(Scene::errors().empty() && worst < hssbem_model_tolerance(model),
           std::string("a held punch relaxes by the Prony series, with largeRotation=") + large_rotation);
}

void test_creep(const LoadCase &subject, const hssbem_model *model)
{
    const double ratio = 3;
    const double time = 0.05;
    const double gravity[3] = {0, 0, 2};
    const Patch &lift = subject.lift;
    const Numbers forces = scaled(5, lift.xyz);
    const auto body = make<hssbem_body>(hssbem_body_create, model);
    check(hssbem_body_set_relaxation(body.get(), 1, &ratio, &time));
    check(hssbem_body_set_gravity(body.get(), gravity));
    check(hssbem_body_add_forces(body.get(), lift.nodes.size(), lift.nodes.data(), forces.data()));
    Scene scene;
    add_organ(scene, {{"relaxationRatios", words(Numbers{ratio})},
                      {"relaxationTimes", words(Numbers{time})},
                      {"gravityChange", words(gravity)}});
    scene.add("organ", "ConstantForceField", {{"indices", words(lift.nodes)}, {"forces", words(forces)}});
    scene.init();
    bool follows = true;
    for (int step = 0; step < 20; step++) {
        scene.step();
        check(hssbem_body_advance(body.get(), time_step));
        follows = follows && has_moved_by(scene, displacements_of(body.get()), hssbem_model_tolerance(model));
    }
    expect(follows, "under a large force and its weight, the organ creeps as the library's steps do");
}

/* Returns a list that has the vector once for each node. */
Numbers repeated(const Numbers &xyz, const std::vector<uint32_t> &nodes)
{
    Numbers list;
    for (size_t i = 0; i < nodes.size(); i++) {
        list.insert(list.end(), xyz.begin(), xyz.end());
    }
    return list;
}

void hold_along(hssbem_body *body, const std::vector<uint32_t> &nodes, const Numbers &direction, double target)
{
    check(hssbem_body_add_rows(body, nodes.size(), nodes.data(), nullptr, repeated(direction, nodes).data(), nullptr,
                               Numbers(nodes.size(), target).data()));
}

/* A projective constraint, and the same condition in the library's words. */
struct Projection {
    std::string type;
    Attributes attributes;
    std::vector<uint32_t> nodes;
    std::function<void(hssbem_body *, const std::vector<uint32_t> &)> add_to;
    bool projects_rows = true; /* SOFA cannot do so for every kind, and those are tried in its default loop. */
};

/* Those that move get there in the eleventh step. The one with a velocity also moves once in SOFA's init. */
std::vector<Projection> projections(const LoadCase &subject)
{
    const auto carry = [](const Numbers &way) {
        return [way](hssbem_body *body, const std::vector<uint32_t> &nodes) {
            check(hssbem_body_set_displacements(body, nodes.size(), nodes.data(), repeated(way, nodes).data()));
        };
    };
    const auto slide = [](const Numbers &direction, double target) {
        return
            [=](hssbem_body *body, const std::vector<uint32_t> &nodes) { hold_along(body, nodes, direction, target); };
    };
    const Attributes path = {{"keyTimes", "0 0.2 100"}, {"movements", "0 0 0  0.002 0 0.01  0.002 0 0.01"}};
    Attributes partial_path = path;
    partial_path["movedDirections"] = "0 0 1";
    const std::vector<uint32_t> &middle = subject.punch.nodes;
    const Numbers origin = combine(subject.positions_of({middle[0]}), 0.002, {0, 0.6, 0.8});
    return {{"FixedProjectiveConstraint", {}, middle, carry({0, 0, 0})},
            {"PartialFixedProjectiveConstraint", {{"fixedDirections", "0 0 1"}}, middle, slide({0, 0, 1}, 0)},
            {"LinearMovementProjectiveConstraint", path, middle, carry({0.002, 0, 0.01})},
            {"LinearMovementProjectiveConstraint", path, subject.anchors, carry({0.002, 0, 0.01})},
            {"PartialLinearMovementProjectiveConstraint", partial_path, middle, slide({0, 0, 1}, 0.01), false},
            {"LinearVelocityProjectiveConstraint",
             {{"keyTimes", "0 0.209 0.211 100"}, {"velocities", "0 0 0.05  0 0 0.05  0 0 0  0 0 0"}},
             middle,
             carry({0, 0, 0.012})},
            {"PlaneProjectiveConstraint",
             {{"origin", words(origin)}, {"normal", "0 0.6 0.8"}},
             {middle[0]},
             slide({0, 0.6, 0.8}, 0.002),
             false}};
}

/* The crescent's end is lifted by a force field, or else by a grip, which needs the compliance of the held organ. */
void test_projection(const LoadCase &subject, const hssbem_model *model, Projection projection, bool is_finite,
                     bool has_grip)
{
    const Patch &lift = subject.lift;
    const Numbers moves = repeated({0, 0.005, 0.015}, lift.nodes);
    const auto body = make<hssbem_body>(hssbem_body_create, model);
    check(hssbem_body_set_large_rotation(body.get(), is_finite ? 1 : 0));
    projection.add_to(body.get(), projection.nodes);
    Scene scene;
    (projection.projects_rows ? add_organ : add_organ_in_default_loop)(scene, is_finite ? Attributes{} : linear);
    projection.attributes["indices"] = words(projection.nodes);
    scene.add("organ", projection.type, projection.attributes);
    if (has_grip) {
        add_grip(scene, subject, lift.nodes);
        check(hssbem_body_set_displacements(body.get(), lift.nodes.size(), lift.nodes.data(), moves.data()));
    } else {
        scene.add("organ", "ConstantForceField", {{"indices", words(lift.nodes)}, {"forces", words(lift.xyz)}});
        check(hssbem_body_add_forces(body.get(), lift.nodes.size(), lift.nodes.data(), lift.xyz.data()));
    }
    scene.init();
    if (has_grip) {
        scene.set("tool/state.position", words(combine(subject.positions_of(lift.nodes), 1, moves)));
    }
    take_steps(scene, is_finite ? 15 : 11); /* The linear organ must be there as soon as the constraint is. */
    const double tolerance = hssbem_model_tolerance(model);
    bool agrees = has_moved_by(scene, solve(body.get()), tolerance);
    if (has_grip) {
        Numbers forces(moves.size());
        check(hssbem_body_get_node_forces(body.get(), lift.nodes.size(), lift.nodes.data(), forces.data()));
        agrees = agrees && relative_error(grip_force(scene), total(forces)) < 2 * tolerance;
    }
    expect(agrees, projection.type + (projection.nodes == subject.anchors ? " on the anchors" : "") +
                       " loads the organ" + (has_grip ? ", under a grip" : "") + (is_finite ? "" : ", if linear"));
}

/* A node slides in a plane, in which a grip moves it. */
void test_grip_on_a_supported_node(const LoadCase &subject, const hssbem_model *model)
{
    const std::vector<uint32_t> &nodes = subject.lift.nodes;
    const Numbers move = {0.004, 0.002, 0};
    const auto body = make<hssbem_body>(hssbem_body_create, model);
    hold_along(body.get(), {nodes.begin() + 1, nodes.end()}, {0, 0, 1}, 0);
    check(hssbem_body_set_displacements(body.get(), 1, nodes.data(), move.data()));
    Scene scene;
    add_organ(scene);
    scene.set("constraints.regularizationTerm", "1e-9");
    scene.add("organ", "PartialFixedProjectiveConstraint", {{"indices", words(nodes)}, {"fixedDirections", "0 0 1"}});
    add_grip(scene, subject, {nodes[0]});
    scene.init();
    scene.set("tool/state.position", words(combine(subject.positions_of({nodes[0]}), 1, move)));
    take_steps(scene, 10);
    expect(has_moved_by(scene, solve(body.get()), hssbem_model_tolerance(model)),
           "a grip and a projective constraint share a node");
}

/* The organ creeps back only if it remembers the forces that held it. */
void test_ended_projection(const LoadCase &subject, const hssbem_model *model)
{
    const double ratio = 3;
    const double time = 0.05;
    const int held_steps = 5;
    const std::vector<uint32_t> &nodes = subject.lift.nodes;
    const auto body = make<hssbem_body>(hssbem_body_create, model);
    check(hssbem_body_set_relaxation(body.get(), 1, &ratio, &time));
    Scene scene;
    add_organ_in_default_loop(scene,
                              {{"relaxationRatios", words(Numbers{ratio})}, {"relaxationTimes", words(Numbers{time})}});
    scene.add("organ", "PartialLinearMovementProjectiveConstraint",
              {{"indices", words(nodes)},
               {"movedDirections", "0 0 1"},
               {"keyTimes", "0 1"},
               {"movements", "0 0 0.01  0 0 0.01"},
               {"endTime", words(Numbers{(held_steps - 0.5) * time_step})}});
    scene.init();
    bool follows = true;
    for (int step = 0; step < 2 * held_steps; step++) {
        scene.step();
        hssbem_body_clear(body.get());
        if (step < held_steps) {
            hold_along(body.get(), nodes, {0, 0, 1}, 0.01);
        }
        check(hssbem_body_advance(body.get(), time_step));
        follows = follows && has_moved_by(scene, displacements_of(body.get()), hssbem_model_tolerance(model));
    }
    expect(follows, "in the default loop, a viscous organ creeps back when a projective constraint ends");
}

void test_projections(const LoadCase &subject, const hssbem_model *model)
{
    for (const Projection &projection : projections(subject)) {
        for (const bool is_finite : {false, true}) {
            test_projection(subject, model, projection, is_finite, false);
            if (projection.projects_rows) {
                test_projection(subject, model, projection, is_finite, true);
            }
        }
    }
    test_grip_on_a_supported_node(subject, model);
    test_ended_projection(subject, model);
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
Numbers test_sample_scene(const hssbem_model *model, bool is_finite)
{
    const std::string label = is_finite ? ", at finite strain" : ", if linear";
    const double weight = 0.03 * 9.81;
    Scene scene("ball.scn");
    scene.set("organ/solver.largeRotation", is_finite ? "1" : "0");
    scene.init();
    take_steps(scene, settling_steps);
    Numbers forces;
    double carried = 0;
    for (int step = 0; step < settling_steps; step++) {
        scene.step();
        forces = scaled(1 / scene.get(".dt")[0], scene.get("organ/state.lambda"));
        carried -= total(forces)[2] / settling_steps;
    }
    expect(relative_error({carried}, {weight}) < 0.01, "the organ carries the sample's ball" + label);
    const auto body = make<hssbem_body>(hssbem_body_create, model);
    check(hssbem_body_set_large_rotation(body.get(), is_finite ? 1 : 0));
    for (uint32_t node = 0; node < forces.size() / 3; node++) {
        check(hssbem_body_add_forces(body.get(), 1, &node, &forces[3 * size_t{node}]));
    }
    Numbers dent = solve(body.get());
    expect(has_moved_by(scene, dent, is_finite ? hssbem_model_tolerance(model) : rounding),
           "the ball dents the organ" + label);
    return dent;
}

/* Friction makes the place where the ball comes to rest depend a little on the solver. */
void test_lcp_solver(const Numbers &dent)
{
    Scene scene(sample_with(R"(<LCPConstraintSolver mu="0.3" maxIt="500" tolerance="1e-8"/>)"));
    scene.set("organ/solver.largeRotation", "0");
    scene.init();
    take_steps(scene, 2 * settling_steps);
    expect(has_moved_by(scene, dent, 0.05), "LCPConstraintSolver makes the same dent");
}

/* With hardly any friction, the ball has one place of rest. Each of the two dents may be off by the tolerance. */
void test_lcp_solver_at_finite_strain(const hssbem_model *model)
{
    const auto drop_ball = [](Scene &scene) {
        scene.set("response.responseParams", "mu=0.001");
        scene.init();
        take_steps(scene, 2 * settling_steps);
    };
    Scene first("ball.scn");
    drop_ball(first);
    const Numbers dent = combine(first.get("organ/state.position"), -1, first.get("organ/state.rest_position"));
    Scene second(sample_with(R"(<LCPConstraintSolver mu="0.001" maxIt="500" tolerance="1e-8"/>)"));
    drop_ball(second);
    expect(has_moved_by(second, dent, 2 * hssbem_model_tolerance(model)),
           "at finite strain, LCPConstraintSolver makes the same dent");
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
    test_large_force(subject, model.get());
    test_large_grip(subject, model.get(), {-0.02, 0, 0.05}, 0);
    test_stiffening(subject, model.get());
    test_relaxation(subject, model.get(), "0", 1);
    test_relaxation(subject, model.get(), "1", 0.01);
    test_creep(subject, model.get());
    test_projections(subject, model.get());
    test_kept_compliance(subject);
    test_lcp_solver(test_sample_scene(model.get(), false));
    test_sample_scene(model.get(), true);
    test_lcp_solver_at_finite_strain(model.get());
    test_unbuilt_solver();
    test_missing_solver();
    expect_refusal("organ/solver.filename", "", "filename is not set");
    expect_refusal("organ/solver.filename", "missing.hssbem", "missing.hssbem");
    expect_refusal("organ/solver.filename", "ball.scn", "ball.scn");
    expect_refusal("organ/solver.youngModulus", "-1", "Young");
    expect_refusal("organ/solver.stiffening", "-1", "stiffening");
    expect_refusal("organ/solver.relaxationRatios", "1", "as many times as ratios");
    expect_refusal("organ/state.rotation", "0 0 90", "rest shape");
    return failures == 0 ? 0 : 1;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
