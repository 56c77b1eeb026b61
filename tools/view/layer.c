/* Sends meshes to the graphics card, and their vertices as they move. */
#include "layer.h"

#include <stdlib.h>

#include "tools/console.h"

enum { VERTEX_WIDTH = 6, VERTEX_SIZE = VERTEX_WIDTH * sizeof(float), BALL_TRIANGLES = 1500 };

static layer empty_layer(const hssbem_mesh *mesh)
{
    const size_t corner_count = 3 * hssbem_mesh_triangle_count(mesh);
    layer drawn = {.vertices = ALLOCATE(VERTEX_WIDTH * hssbem_mesh_vertex_count(mesh), float),
                   .corner_count = (GLsizei)corner_count};
    glGenVertexArrays(1, &drawn.array);
    glBindVertexArray(drawn.array);
    drawn.corner_buffer =
        create_buffer(GL_ELEMENT_ARRAY_BUFFER, corner_count * sizeof(uint32_t), hssbem_mesh_triangles(mesh));
    drawn.buffer = create_buffer(GL_ARRAY_BUFFER, 0, NULL);
    feed_attribute(POSITION_ATTRIBUTE, 3, VERTEX_WIDTH, 0);
    feed_attribute(NORMAL_ATTRIBUTE, 3, VERTEX_WIDTH, 3);
    return drawn;
}

static void send_vertices(const layer *drawn, size_t count)
{
    glBindBuffer(GL_ARRAY_BUFFER, drawn->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * VERTEX_SIZE), drawn->vertices, GL_STREAM_DRAW);
}

static GLuint send_nodes_under(const hssbem_model *model, const hssbem_mesh *mesh)
{
    const size_t count = hssbem_mesh_vertex_count(mesh);
    uint32_t *const triangles = ALLOCATE(count, uint32_t);
    double *const weights = ALLOCATE(3 * count, double);
    float *const ties = ALLOCATE(VERTEX_WIDTH * count, float);
    hssbem_locator *locator = NULL;
    check(hssbem_locator_create(model, &locator));
    check(hssbem_locator_get_closest_points(locator, count, hssbem_mesh_positions(mesh), HUGE_VAL, triangles, weights,
                                            NULL, NULL, NULL));
    for (size_t v = 0; v < count; v++) {
        for (size_t k = 0; k < 3; k++) {
            ties[VERTEX_WIDTH * v + k] =
                (float)hssbem_mesh_triangles(hssbem_model_mesh(model))[3 * (size_t)triangles[v] + k];
            ties[VERTEX_WIDTH * v + 3 + k] = (float)weights[3 * v + k];
        }
    }
    const GLuint buffer = create_buffer(GL_ARRAY_BUFFER, count * VERTEX_SIZE, ties);
    feed_attribute(NODES_ATTRIBUTE, 3, VERTEX_WIDTH, 0);
    feed_attribute(WEIGHTS_ATTRIBUTE, 3, VERTEX_WIDTH, 3);
    hssbem_locator_destroy(locator);
    free(ties);
    free(weights);
    free(triangles);
    return buffer;
}

/* Returns whether the mesh is wound against its outward normals. */
static bool faces_in(const hssbem_mesh *mesh)
{
    double *const outward = triangle_normals(mesh);
    double agreement = 0;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        const uint32_t *const corners = hssbem_mesh_triangles(mesh) + 3 * t;
        const vector a = vector_at(hssbem_mesh_positions(mesh), corners[0]);
        const vector b = vector_at(hssbem_mesh_positions(mesh), corners[1]);
        const vector c = vector_at(hssbem_mesh_positions(mesh), corners[2]);
        agreement += dot(vector_at(outward, t), cross(plus(b, -1, a), plus(c, -1, a)));
    }
    free(outward);
    return agreement < 0;
}

layer outer_layer(const hssbem_model *model, hssbem_display *display, const hssbem_mesh *uncut)
{
    layer drawn = empty_layer(hssbem_display_mesh(display));
    drawn.faces_in = faces_in(uncut);
    drawn.display = display;
    drawn.node_buffer = send_nodes_under(model, hssbem_display_mesh(display));
    return drawn;
}

layer inner_layer(const hssbem_model *model, const hssbem_mesh *mesh)
{
    hssbem_display *display = NULL;
    check(hssbem_display_create_inside(model, mesh, &display));
    layer drawn = empty_layer(hssbem_display_mesh(display));
    drawn.display = display;
    return drawn;
}

layer capsule_layer(void)
{
    hssbem_mesh *mesh = NULL;
    check(hssbem_mesh_create_ellipsoid((double[]){1, 1, 1}, BALL_TRIANGLES, &mesh));
    layer drawn = empty_layer(mesh);
    drawn.sphere = mesh;
    return drawn;
}

void shape_capsule(layer *drawn, double radius, vector end)
{
    const size_t count = hssbem_mesh_vertex_count(drawn->sphere);
    for (size_t v = 0; v < count; v++) {
        const vector normal = vector_at(hssbem_mesh_positions(drawn->sphere), v);
        const vector place = plus(scaled(radius, normal), dot(normal, end) > 0, end);
        const double vertex[VERTEX_WIDTH] = {place.x, place.y, place.z, normal.x, normal.y, normal.z};
        for (size_t k = 0; k < VERTEX_WIDTH; k++) {
            drawn->vertices[VERTEX_WIDTH * v + k] = (float)vertex[k];
        }
    }
    send_vertices(drawn, count);
}

void free_layer(layer *drawn)
{
    glDeleteBuffers(3, (GLuint[]){drawn->buffer, drawn->corner_buffer, drawn->node_buffer});
    glDeleteVertexArrays(1, &drawn->array);
    hssbem_display_destroy(drawn->display);
    hssbem_mesh_destroy(drawn->sphere);
    free(drawn->vertices);
}

void move_layer(layer *drawn, hssbem_body *body)
{
    const size_t count = hssbem_display_vertex_count(drawn->display);
    check(hssbem_display_get_vertices(drawn->display, body, count, drawn->vertices, VERTEX_SIZE, drawn->vertices + 3,
                                      VERTEX_SIZE));
    send_vertices(drawn, count);
}

void draw_layer(const layer *drawn, GLuint program, vector tint, double opacity)
{
    set_vector(program, "tint", tint);
    set_number(program, "opacity", opacity);
    if (opacity < 1) {
        glEnable(GL_CULL_FACE);
        glCullFace(drawn->faces_in ? GL_FRONT : GL_BACK);
    }
    glBindVertexArray(drawn->array);
    glDrawElements(GL_TRIANGLES, drawn->corner_count, GL_UNSIGNED_INT, NULL);
    glDisable(GL_CULL_FACE);
}
