/* The components of each rival. */
#include "programs/rivals.h"

namespace
{

/* With no mass, first-order implicit Euler reaches static equilibrium in each step, by one linear solve. */
std::function<void(Scene &)> finite_elements(const LoadCase &subject, const Tetrahedra &mesh)
{
    return [&subject, &mesh](Scene &scene) {
        const char *const blocks = "CompressedRowSparseMatrixMat3x3d";
        scene.add("organ", "EulerImplicitSolver", {{"firstOrder", "1"}});
        scene.add("organ", "MatrixLinearSystem", {{"name", "system"}, {"template", blocks}});
        scene.add("organ", "SparseLDLSolver", {{"template", blocks}});
        scene.add("organ", "MeshTopology", {{"position", words(mesh.points)}, {"tetrahedra", words(mesh.corners)}});
        scene.add("organ", "MechanicalObject", {{"name", "state"}});
        scene.add("organ", "TetrahedronFEMForceField",
                  {{"method", "small"},
                   {"youngModulus", words(Numbers{subject.young})},
                   {"poissonRatio", words(Numbers{subject.poisson})}});
        scene.add("organ", "FixedProjectiveConstraint", {{"indices", words(subject.anchors)}});
    };
}

void stop_assembly(Scene &scene)
{
    scene.set("organ/system.enableAssembly", "0");
}

/* SOFA knows its file only by its size and the time step, so each problem gets a folder. */
Attributes precompute(const LoadCase &subject, const Tetrahedra &mesh)
{
    const std::string problem = words(mesh.points) + words(mesh.corners) + words(subject.anchors) +
                                words(Numbers{subject.young, subject.poisson});
    const std::string folder = "compliance-" + std::to_string(std::hash<std::string>()(problem));
    std::filesystem::create_directory(folder);
    Attributes correction = {{"name", "correction"}, {"fileDir", folder}};

    /* The correction is added late, so that its thousands of solves share one factor. */
    Scene scene;
    add_loop(scene, 1);
    finite_elements(subject, mesh)(scene);
    scene.init();
    scene.step();
    stop_assembly(scene);
    scene.add("organ", "PrecomputedConstraintCorrection", correction);
    scene.init("organ/correction");
    return correction;
}

} // namespace

Rival hssbem_rival(const std::string &model_file)
{
    return {"hssbem", [model_file](Scene &scene) {
                scene.add("organ", "HssbemSolver", {{"name", "solver"}, {"filename", model_file}});
                scene.add("organ", "MechanicalObject", {{"name", "state"}, {"position", "@solver.position"}});
                scene.add("organ", "HssbemConstraintCorrection");
            }};
}

std::vector<Rival> tetrahedral_rivals(const LoadCase &subject, const Tetrahedra &mesh)
{
    const auto add_elements = finite_elements(subject, mesh);
    const auto corrected_by = [&](const char *type, const Attributes &attributes) {
        return [=](Scene &scene) {
            add_elements(scene);
            scene.add("organ", type, attributes);
        };
    };
    const auto by_factor = corrected_by("LinearSolverConstraintCorrection", {});
    return {{"tetrahedra, factored in each step", by_factor},
            {"tetrahedra, one factor", by_factor, stop_assembly},
            {"tetrahedra, one factor and a dense compliance",
             corrected_by("PrecomputedConstraintCorrection", precompute(subject, mesh)), stop_assembly}};
}

void add_loop(Scene &scene, double precision)
{
    scene.set(".gravity", "0 0 0");
    scene.set(".dt", "1"); /* so that multipliers are forces */
    scene.add("", "FreeMotionAnimationLoop", {{"name", "loop"}, {"computeBoundingBox", "0"}});
    scene.add("", "BlockGaussSeidelConstraintSolver",
              {{"name", "constraints"},
               {"maxIterations", "1000"},
               {"tolerance", words(Numbers{precision})},
               {"computeConstraintForces", "1"}});
}
