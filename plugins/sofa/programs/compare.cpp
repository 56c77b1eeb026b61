/* Runs one organ in SOFA, through the plugin and as SOFA's own tetrahedra, and prints the errors and the times. */
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "programs/rivals.h"

namespace
{

constexpr int ramp_steps = 16; /* in which a load rises to its full size */
constexpr int slide_steps = 32;
/* These lengths are in depths of the punch. */
constexpr double solver_precision = 1e-4;
constexpr double ball_radius = 4;
constexpr double slide_length = 3;
constexpr double alarm_distance = 0.3;
constexpr double contact_distance = 0.05;

/* The medians are over the timed steps. */
struct Run {
    Numbers moved, multipliers;
    double milliseconds, rows, sweeps;
};

double median(Numbers numbers)
{
    std::ranges::sort(numbers);
    return numbers[numbers.size() / 2];
}

Numbers mean(const Numbers &xyz)
{
    return scaled(3 / static_cast<double>(xyz.size()), total(xyz));
}

double punch_depth(const LoadCase &subject)
{
    return norm(mean(subject.punch.xyz));
}

/* Takes steps 1 to `last`, and times those after `untimed`. Only SOFA's step is timed, and not `load`. */
Run run(Scene &scene, const LoadCase &subject, const Rival &rival, int untimed, int last,
        const std::function<void(double step)> &load)
{
    Numbers times, rows, sweeps;
    scene.init();
    for (int step = 1; step <= last; step++) {
        load(step);
        const auto start = std::chrono::steady_clock::now();
        scene.step();
        const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
        if (step == 1) {
            rival.keep_factor(scene);
        }
        if (step > untimed) {
            times.push_back(time.count());
            rows.push_back(scene.get("constraints.currentNumConstraints")[0]);
            sweeps.push_back(scene.get("constraints.currentIterations")[0]);
        }
    }
    if (!Scene::errors().empty()) {
        throw std::runtime_error(Scene::errors());
    }
    return {combine(scene.get("organ/state.position"), -1, subject.positions()),
            scene.get("constraints.constraintForces"), median(times), median(rows), median(sweeps)};
}

void add_organ(Scene &scene, const LoadCase &subject, const Rival &rival)
{
    add_loop(scene, solver_precision * punch_depth(subject));
    rival.add_organ(scene);
}

/* The lift has only forces, so the step is all free motion. */
Run lift(const LoadCase &subject, const Rival &rival)
{
    Scene scene;
    add_organ(scene, subject, rival);
    scene.add("organ", "ConstantForceField",
              {{"name", "lift"}, {"indices", words(subject.lift.nodes)}, {"forces", words(subject.lift.xyz)}});
    return run(scene, subject, rival, 1, ramp_steps, [&](double step) {
        scene.set("organ/lift.forces", words(scaled(step / ramp_steps, subject.lift.xyz)));
    });
}

/* Bilateral constraints tie each node of the patch to a point that moves. */
Run punch(const LoadCase &subject, const Rival &rival)
{
    const Numbers start = subject.positions_of(subject.punch.nodes);
    std::string points;
    for (size_t i = 0; i < subject.punch.nodes.size(); i++) {
        points += std::to_string(i) + " ";
    }
    Scene scene;
    add_organ(scene, subject, rival);
    scene.add("tool", "MechanicalObject", {{"name", "state"}, {"position", words(start)}});
    scene.add("", "BilateralLagrangianConstraint",
              {{"object1", "@tool/state"},
               {"first_point", points},
               {"object2", "@organ/state"},
               {"second_point", words(subject.punch.nodes)}});
    return run(scene, subject, rival, 1, ramp_steps, [&](double step) {
        scene.set("tool/state.position", words(combine(start, step / ramp_steps, subject.punch.xyz)));
    });
}

void add_collisions(Scene &scene, const LoadCase &subject)
{
    scene.add("", "CollisionPipeline");
    scene.add("", "BruteForceBroadPhase");
    scene.add("", "BVHNarrowPhase");
    scene.add("", "NewProximityIntersection",
              {{"alarmDistance", words(Numbers{alarm_distance * punch_depth(subject)})},
               {"contactDistance", words(Numbers{contact_distance * punch_depth(subject)})}});
    scene.add("", "CollisionResponse", {{"response", "FrictionContactConstraint"}, {"responseParams", "mu=0"}});
    scene.add("organ/surface", "MeshTopology",
              {{"position", words(subject.positions())}, {"triangles", words(subject.triangles())}});
    scene.add("organ/surface", "MechanicalObject");
    scene.add("organ/surface", "SubsetMapping",
              {{"first", "0"}, {"last", std::to_string(subject.positions().size() / 3 - 1)}});
    scene.add("organ/surface", "TriangleCollisionModel");
}

/* A ball sinks in where the punch did and slides on, so that SOFA's collision detection keeps changing the rows. */
Run slide(const LoadCase &subject, const Rival &rival)
{
    const Numbers down = mean(subject.punch.xyz);
    const Numbers across = std::abs(down[0]) < std::abs(down[1]) ? Numbers{0, -down[2], down[1]} //
                                                                 : Numbers{down[2], 0, -down[0]};
    const Numbers start = combine(mean(subject.positions_of(subject.punch.nodes)), -(ball_radius + 1), down);
    Scene scene;
    add_organ(scene, subject, rival);
    add_collisions(scene, subject);
    scene.add("tool", "MechanicalObject", {{"name", "state"}, {"position", words(start)}});
    scene.add("tool", "SphereCollisionModel",
              {{"radius", words(Numbers{ball_radius * norm(down)})}, {"simulated", "0"}});
    return run(scene, subject, rival, ramp_steps, ramp_steps + slide_steps, [&](double step) {
        const double sunk = 2 * std::min(step / ramp_steps, 1.0);
        const double slid = slide_length * norm(down) * std::max(step - ramp_steps, 0.0) / slide_steps;
        scene.set("tool/state.position", words(combine(combine(start, sunk, down), slid / norm(across), across)));
    });
}

struct Runs {
    Run lift, punch, slide;
};

void print_row(const std::string &name, const Runs &runs, const Runs &ours, const Answers &expected)
{
    std::printf("| %s | %.1f%% | %.1f%% | %.1f%% |", name.c_str(), 100 * relative_error(runs.lift.moved, expected.lift),
                100 * relative_error(runs.punch.moved, expected.punch),
                100 * relative_error(total(runs.punch.multipliers), expected.punch_force));
    for (const auto load : {&Runs::lift, &Runs::punch, &Runs::slide}) {
        const double time = (runs.*load).milliseconds;
        std::printf(&runs == &ours ? " %.2f |" : " %.2f (%.1fx) |", time, time / (ours.*load).milliseconds);
    }
    std::printf(" %g, %g | %g, %g |\n", runs.punch.rows, runs.punch.sweeps, runs.slide.rows, runs.slide.sweeps);
    std::fflush(stdout);
}

void compare(const LoadCase &subject)
{
    const auto model = save_model(subject, "organ.hssbem");
    const bool has_reference = !subject.expected.lift.empty();
    const Answers expected = has_reference ? subject.expected : solve_directly(subject, model.get());
    const Tetrahedra mesh = make_tetrahedra(subject);
    std::printf("%zu triangles; %zu tetrahedra on %zu points. Errors are against %s.\n\n",
                subject.triangles().size() / 3, mesh.corners.size() / 4, mesh.points.size() / 3,
                has_reference ? "the case's reference" : "the library's own solve, for want of a reference");
    std::puts("| | lift error | punch error | punch force error | lift, ms | punch, ms | slide, ms "
              "| punch rows, sweeps | slide rows, sweeps |\n|---|---|---|---|---|---|---|---|---|");

    const auto run_all = [&](const Rival &rival) {
        return Runs{lift(subject, rival), punch(subject, rival), slide(subject, rival)};
    };
    const Rival plugin = hssbem_rival("organ.hssbem");
    const Runs ours = run_all(plugin);
    print_row(plugin.name, ours, ours, expected);
    for (const Rival &rival : tetrahedral_rivals(subject, mesh)) {
        print_row(rival.name, run_all(rival), ours, expected);
    }
}

} // namespace

int main(int argc, char **argv)
try {
    if (argc < 2 || argc > 3 || argv[1][0] == '-') {
        throw std::runtime_error("usage: compare WORK_FOLDER [CASE_FOLDER]");
    }
    const LoadCase subject = argc == 3 ? read_case(argv[2]) : crescent_case();
    std::filesystem::create_directories(argv[1]);
    std::filesystem::current_path(argv[1]);
    compare(subject);
    return 0;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
