/* limb [PICTURE.png]: bends and twists a limb by the two bones inside it, which are cavities of its mesh. The picture
 * shows it cut open: bent in the upper row and twisted in the lower, with the linear answers on the left. */
#include "stage.h"

/* The limb lies along x, with its joint at the origin. */
static const double limb_radii[3] = {0.2, 0.04, 0.04};
static const double bone_radii[3] = {0.06, 0.012, 0.012};
static const double bone_centre = 0.095;
enum { SKIN_TRIANGLES = 700, BONE_TRIANGLES = 120, BONE_COUNT = 2, LOWER_BONE = 1 };
/* A closed surface without handles has 2 + triangles / 2 vertices. */
enum { SKIN_VERTICES = 2 + SKIN_TRIANGLES / 2, BONE_VERTICES = 2 + BONE_TRIANGLES / 2 };
enum { ANGLE_STEP = 30, DRAWN_ANGLE = 90, LAST_ANGLE = 120 };

typedef struct draft {
    size_t vertex_count, triangle_count;
    double positions[3 * (SKIN_VERTICES + BONE_COUNT * BONE_VERTICES)];
    uint32_t triangles[3 * (SKIN_TRIANGLES + BONE_COUNT * BONE_TRIANGLES)];
} draft;

/* A side of -1 winds the surface inwards, as a cavity. */
static void add_ellipsoid(draft *limb, const double radii[3], size_t triangle_count, double x, int side)
{
    hssbem_mesh *shape;
    check(hssbem_mesh_create_ellipsoid(radii, triangle_count, &shape));
    for (size_t t = 0; t < triangle_count; t++, limb->triangle_count++) {
        for (size_t k = 0; k < 3; k++) {
            limb->triangles[3 * limb->triangle_count + k] =
                (uint32_t)limb->vertex_count + hssbem_mesh_triangles(shape)[3 * t + (side > 0 ? k : 2 - k)];
        }
    }
    for (size_t v = 0; v < hssbem_mesh_vertex_count(shape); v++) {
        vector_put(limb->positions, limb->vertex_count++,
                   plus(vector_at(hssbem_mesh_positions(shape), v), x, (vector){1, 0, 0}));
    }
    hssbem_mesh_destroy(shape);
}

static hssbem_model *build(void)
{
    static draft limb;
    add_ellipsoid(&limb, limb_radii, SKIN_TRIANGLES, 0, 1);
    add_ellipsoid(&limb, bone_radii, BONE_TRIANGLES, -bone_centre, -1);
    add_ellipsoid(&limb, bone_radii, BONE_TRIANGLES, bone_centre, -1);
    hssbem_mesh *mesh;
    hssbem_builder *builder;
    hssbem_model *model;
    check(hssbem_mesh_create(limb.vertex_count, limb.positions, limb.triangle_count, limb.triangles, &mesh));
    check(hssbem_builder_create(mesh, TISSUE_YOUNG, TISSUE_POISSON, &builder));
    check(hssbem_builder_set_refinement(builder, 0, 0)); /* forces do not matter here */
    for (uint32_t bone = 0; bone < BONE_COUNT; bone++) {
        uint32_t vertices[BONE_VERTICES];
        for (uint32_t v = 0; v < BONE_VERTICES; v++) {
            vertices[v] = SKIN_VERTICES + bone * BONE_VERTICES + v;
        }
        check(hssbem_builder_add_bone(builder, BONE_VERTICES, vertices));
    }
    check(hssbem_model_build(builder, &model));
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(mesh);
    return model;
}

/* Turns the lower bone about the joint. The upper one stays with the body's pose. */
static void turn_joint(hssbem_body *body, vector axis, double angle)
{
    const vector part = scaled(sin(angle / 2), axis);
    check(hssbem_body_set_bone(body, LOWER_BONE, (double[]){0, 0, 0},
                               (double[]){cos(angle / 2), part.x, part.y, part.z}));
    check(hssbem_body_solve(body));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        vector axis;
        double height; /* in the picture */
    } motions[] = {{"bent", {0, -1, 0}, 0.15}, {"twisted", {1, 0, 0}, 0}};
    const char *const path = picture_path(argc, argv, "limb.png");
    hssbem_model *const model = build();
    hssbem_body *linear;
    hssbem_body *turning;
    check(hssbem_body_create(model, &linear));
    check(hssbem_body_create(model, &turning));
    check(hssbem_body_set_large_rotation(linear, 0));

    gallery shown = {.cut_count = SKIN_TRIANGLES};
    puts("| joint, degrees | linear volume, % | volume, % |");
    for (size_t m = 0; m < sizeof motions / sizeof *motions; m++) {
        for (int degrees = ANGLE_STEP; degrees <= LAST_ANGLE; degrees += ANGLE_STEP) {
            turn_joint(linear, motions[m].axis, degrees * DEGREE);
            turn_joint(turning, motions[m].axis, degrees * DEGREE);
            printf("| %s %d | %+.1f | %+.1f |\n", motions[m].name, degrees, swelling(linear), swelling(turning));
            if (degrees == DRAWN_ANGLE) {
                gallery_add(&shown, linear, (vector){0, 0, motions[m].height});
                gallery_add(&shown, turning, (vector){2.1 * limb_radii[0], 0, motions[m].height});
            }
        }
    }
    gallery_finish(&shown, path);

    hssbem_body_destroy(turning);
    hssbem_body_destroy(linear);
    hssbem_model_destroy(model);
    finish();
}
