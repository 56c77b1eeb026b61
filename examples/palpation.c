/* palpation [PICTURE.png]: presses a fingertip all over a slab of tissue that hides a tumour and a cyst, and draws the
 * force that it feels. Rings mark where the two really lie. Units are metres, pascals and newtons. */
#include <hssbem.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 81, ROWS = 49, ZOOM = 10, WIDTH = ZOOM * (COLUMNS - 1), HEIGHT = ZOOM * (ROWS - 1) };

static const double slab[3] = {0.12, 0.088, 0.028};
static const double young = 5000;
static const double poisson = 0.45;

static const double step = 0.001; /* from one press to the next */
static const double finger_radius = 0.012;
static const double finger_depth = 0.003;
static const double pad_stiffness = 1e6; /* for each unit of area, at its middle */

typedef struct lump {
    const char *name;
    double centre[3];
    double radius;
    double young;
    double poisson;
} lump;

static const lump lumps[] = {{"tumour", {0.017, 0.005, 0.001}, 0.009, 50000, 0.45},
                             {"cyst", {-0.021, -0.007, 0.003}, 0.007, 50, 0.5}};
enum { LUMP_COUNT = sizeof lumps / sizeof lumps[0], LUMP_TRIANGLES = 200 };

typedef struct force_map {
    double forces[ROWS][COLUMNS];
    double least;
    double most;
} force_map;

static void check(hssbem_status status)
{
    if (status != HSSBEM_OK) {
        fprintf(stderr, "palpation: %s\n", hssbem_error_message());
        exit(EXIT_FAILURE);
    }
}

static void hide(hssbem_builder *builder, const lump *ball)
{
    const double *const at = ball->centre;
    hssbem_mesh *centred;
    hssbem_mesh *placed;
    check(hssbem_mesh_create_ellipsoid((double[]){ball->radius, ball->radius, ball->radius}, LUMP_TRIANGLES, &centred));
    check(hssbem_mesh_transform(centred, (double[]){1, 0, 0, at[0], 0, 1, 0, at[1], 0, 0, 1, at[2]}, &placed));
    check(hssbem_builder_add_inclusion(builder, placed, ball->young, ball->poisson, 0));
    hssbem_mesh_destroy(placed);
    hssbem_mesh_destroy(centred);
}

/* The slab sticks to the table under it. */
static hssbem_model *build(void)
{
    hssbem_mesh *mesh;
    hssbem_builder *builder;
    hssbem_model *model;
    check(hssbem_mesh_create_box(slab, (size_t[]){30, 22, 3}, &mesh));
    check(hssbem_builder_create(mesh, young, poisson, &builder));
    for (uint32_t v = 0; v < hssbem_mesh_vertex_count(mesh); v++) {
        if (hssbem_mesh_positions(mesh)[3 * v + 2] < -0.49 * slab[2]) {
            check(hssbem_builder_fix(builder, 1, &v));
        }
    }
    for (size_t i = 0; i < LUMP_COUNT; i++) {
        hide(builder, &lumps[i]);
    }
    check(hssbem_model_build(builder, &model));
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(mesh);
    return model;
}

/* One frame. The fingertip is a pad of springs that fade towards its rim, so it slides smoothly over the nodes. */
static double press(hssbem_body *body, double x, double y)
{
    const hssbem_model *const model = hssbem_body_model(body);
    enum { MOST_TOUCHED = 256 };
    uint32_t touched[MOST_TOUCHED];
    double forces[MOST_TOUCHED][3];
    size_t count = 0;
    hssbem_body_clear(body);
    for (uint32_t node = 0; node < hssbem_model_node_count(model) && count < MOST_TOUCHED; node++) {
        const double *const at = hssbem_model_node_positions(model) + 3 * (size_t)node;
        const double fade = 1 - pow(hypot(at[0] - x, at[1] - y) / finger_radius, 2);
        if (at[2] > 0.49 * slab[2] && fade > 0) {
            const double stiffness[9] = {[8] = pad_stiffness * pow(fade, 4)};
            check(hssbem_body_add_surface_springs(body, 1, &node, stiffness, (double[]){0, 0, -finger_depth}));
            touched[count++] = node;
        }
    }
    check(hssbem_body_solve(body));
    check(hssbem_body_get_node_forces(body, count, touched, forces[0]));
    double force = 0;
    for (size_t i = 0; i < count; i++) {
        force -= forces[i][2];
    }
    return force;
}

/* Where a column or a row of the map lies on the slab. Rows run downwards. */
static double x_of(double column)
{
    return step * (column - (COLUMNS - 1) / 2.0);
}

static double y_of(double row)
{
    return step * ((ROWS - 1) / 2.0 - row);
}

static void sweep(hssbem_body *body, force_map *map)
{
    int least[2] = {0, 0};
    int most[2] = {0, 0};
    map->least = HUGE_VAL;
    map->most = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            const double force = map->forces[row][column] = press(body, x_of(column), y_of(row));
            if (force < map->least) {
                map->least = force;
                least[0] = column;
                least[1] = row;
            }
            if (force > map->most) {
                map->most = force;
                most[0] = column;
                most[1] = row;
            }
        }
    }
    printf("hardest (yellow): %.3f N at (%.3f, %.3f)\n", map->most, x_of(most[0]), y_of(most[1]));
    printf("softest (black):  %.3f N at (%.3f, %.3f)\n", map->least, x_of(least[0]), y_of(least[1]));
    for (size_t i = 0; i < LUMP_COUNT; i++) {
        printf("the %s lies at (%.3f, %.3f), under %.3f of tissue\n", lumps[i].name, lumps[i].centre[0],
               lumps[i].centre[1], slab[2] / 2 - lumps[i].centre[2] - lumps[i].radius);
    }
}

/* From black through red to yellow, between the four nearest presses; white on a ring. */
static void paint(const force_map *map, double column, double row, png_byte rgb[3])
{
    const double *const above = &map->forces[(int)row][(int)column];
    const double *const below = &map->forces[(int)row + 1][(int)column];
    const double across = column - floor(column);
    const double down = row - floor(row);
    const double force =
        (1 - down) * (above[0] + across * (above[1] - above[0])) + down * (below[0] + across * (below[1] - below[0]));
    const double level = (force - map->least) / (map->most - map->least);
    const double heat[3] = {sin(M_PI / 2 * level), pow(level, 2.5), 0.45 * sqrt(level) * (1.3 - level)};
    double ring = 0;
    for (size_t i = 0; i < LUMP_COUNT; i++) {
        const double off = hypot(x_of(column) - lumps[i].centre[0], y_of(row) - lumps[i].centre[1]) - lumps[i].radius;
        ring = fmax(ring, 1 - fabs(off) * ZOOM / step);
    }
    for (size_t k = 0; k < 3; k++) {
        rgb[k] = (png_byte)lround(255 * (heat[k] + ring * (1 - heat[k])));
    }
}

static void draw(const force_map *map, const char *path)
{
    static png_byte pixels[HEIGHT][WIDTH][3];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            paint(map, (x + 0.5) / ZOOM, (y + 0.5) / ZOOM, pixels[y][x]);
        }
    }
    png_image image = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGB};
    FILE *const stream = fopen(path, "wb");
    if (stream == NULL || !png_image_write_to_stdio(&image, stream, 0, pixels, 0, NULL) || fclose(stream) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    printf("The map is in %s.\n", path);
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fprintf(stderr, "usage: palpation [PICTURE.png]\n");
        return EXIT_FAILURE;
    }
    static force_map map;
    hssbem_model *const model = build();
    hssbem_body *body;
    check(hssbem_body_create(model, &body));
    sweep(body, &map);
    draw(&map, argc == 2 ? argv[1] : "palpation.png");
    hssbem_body_destroy(body);
    hssbem_model_destroy(model);
    return EXIT_SUCCESS;
}
