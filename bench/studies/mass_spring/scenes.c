/* A cloth that hangs from one edge, and solids that fall on a floor, in SI units. */
#include <errno.h>
#include <sys/stat.h>

#include "commands.h"
#include "lattice.h"

enum { SHOWN_STEPS = 300, STEPS_PER_FRAME = 5, COUNTED_STEPS = 20, CRESCENT_TRIANGLES = 1000 };

static const double step_seconds = 0.01;
static const double step_tolerance = 1e-4;
static const double side = 0.1;
static const double fixed_spacing = 0.01;
static const double drop = 0.03;
static const double density = 1000;
static const double solid_young = 2e4;
static const double cloth_young = 1e6;
static const double cloth_thickness = 5e-4;
static const char folder[] = "mass-spring-output";

typedef struct object {
    grid places;
    lattice net;
} object;

static object make_object(grid places, double young)
{
    const object made = {places, make_lattice(&places, (substance){isotropic_moduli(young), density, cloth_thickness})};
    check(hssbem_krylov_set_tolerance(made.net.solver, step_tolerance));
    return made;
}

static void free_object(const object *o)
{
    free_lattice(&o->net);
    free_grid(&o->places);
}

/* Returns the lowest z of a point, or the highest for a sign of -1. */
static double extreme_height(const lattice *net, double sign)
{
    double least = HUGE_VAL;
    for (size_t i = 0; i < net->point_count; i++) {
        least = fmin(least, sign * net->positions[i].at[2]);
    }
    return sign * least;
}

static object make_cloth(int count, double spacing)
{
    const object cloth = make_object(full_grid((place){{count, count, 1}}, spacing), cloth_young);
    for (int i = 0; i < count; i++) {
        cloth.net.points[i].is_pinned = true;
    }
    return cloth;
}

static object make_solid(grid places, double height)
{
    object solid = make_object(places, solid_young);
    solid.net.floor_height = extreme_height(&solid.net, 1) - height;
    return solid;
}

static object make_resting_cube(int count, double spacing)
{
    return make_solid(full_grid((place){{count, count, count}}, spacing), 0);
}

static void write_frame(const object *o, const char *name, int frame)
{
    char path[sizeof folder + 32];
    snprintf(path, sizeof path, "%s/%s_%02d.vtk", folder, name, frame);
    hssbem_mesh *const mesh = grid_surface(&o->places, o->net.positions);
    check(hssbem_mesh_write(mesh, path));
    hssbem_mesh_destroy(mesh);
}

static void show(object o, const char *name)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        fail("cannot make a folder here");
    }
    double mass = 0;
    for (size_t i = 0; i < o.net.point_count; i++) {
        mass += o.net.points[i].mass;
    }
    const double first_energy = lattice_energy(&o.net);
    double most_energy = first_energy;
    for (int step = 0; step < SHOWN_STEPS; step++) {
        if (step % STEPS_PER_FRAME == 0) {
            write_frame(&o, name, step / STEPS_PER_FRAME);
        }
        advance(&o.net, step_seconds);
        most_energy = fmax(most_energy, lattice_energy(&o.net));
    }
    printf("%zu points and %zu springs, in %s/%s_*.vtk\n", o.net.point_count, o.net.spring_count, folder, name);
    printf("weight: %.6g N\nsupport: %.6g N\n", GRAVITY * mass, o.net.support);
    printf("height: %.6g m\n", extreme_height(&o.net, -1) - extreme_height(&o.net, 1));
    printf("energy gained: %.3g J at most\n", most_energy - first_energy);
    free_object(&o);
}

void show_cloth(int count)
{
    show(make_cloth(count, side / (count - 1)), "cloth");
}

void show_cube(int count)
{
    show(make_solid(full_grid((place){{count, count, count}}, side / (count - 1)), drop), "cube");
}

void show_mesh(const char *path, int count)
{
    hssbem_mesh *mesh;
    check(path != NULL ? hssbem_mesh_read(path, &mesh)
                       : hssbem_mesh_create_crescent((double[]){4, 1, 1.2}, 0.25, CRESCENT_TRIANGLES, &mesh));
    grid places = fitted_grid(mesh, count);
    hssbem_mesh_destroy(mesh);
    places.origin = (triple){0};
    places.spacing = side / (count - 1);
    show(make_solid(places, drop), "mesh");
}

static object run(object o)
{
    for (int step = 0; step < COUNTED_STEPS; step++) {
        advance(&o.net, step_seconds);
    }
    return o;
}

/* Each size is run as one object divided more finely, and as a larger object of the same springs and masses. */
static void report_sizes(const char *name, object (*make)(int count, double spacing), int smallest, int largest)
{
    for (int count = smallest; count <= largest; count *= 2) {
        const object finer = run(make(count, side / (count - 1)));
        const object larger = run(make(count, fixed_spacing));
        const lattice *const net = &finer.net;
        const double springs = (double)net->spring_count;
        printf("| %s %d | %.0f | %.0f | %.1f | %.0f | %.0f | %.0f |\n", name, count, springs,
               (double)net->byte_count / springs, net->flop_count / net->iteration_count / springs,
               net->iteration_count / COUNTED_STEPS, net->flop_count / COUNTED_STEPS / springs,
               larger.net.flop_count / COUNTED_STEPS / springs);
        free_object(&finer);
        free_object(&larger);
    }
}

void report_costs(bool is_quick)
{
    puts("| points on a side | springs | bytes per spring | flops per spring and iteration | iterations per step "
         "| flops per spring and step | the same, with fixed springs |\n|---|---|---|---|---|---|---|");
    report_sizes("cloth", make_cloth, 6, is_quick ? 24 : 96);
    report_sizes("cube", make_resting_cube, 4, is_quick ? 8 : 32);
}
