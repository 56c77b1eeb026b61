/* OpenGL 3.3, and the window's shaders. */
#ifndef VIEW_GRAPHICS_H
#define VIEW_GRAPHICS_H

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#include "tools/geometry.h"

/* The shaders know these numbers too. */
enum { MAX_SHADER_MODES = 16, SCALE_STOPS = 6 };
enum { POSITION_ATTRIBUTE, NORMAL_ATTRIBUTE, NODES_ATTRIBUTE, WEIGHTS_ATTRIBUTE };
enum { LINE_ENDS_ATTRIBUTE, LINE_PEN_ATTRIBUTE };

extern const char surface_vertex_shader[], surface_fragment_shader[], line_vertex_shader[], line_fragment_shader[];

GLuint link_program(const char *vertex_source, const char *fragment_source);

/* The new buffer is left bound to the target. */
GLuint create_buffer(GLenum target, size_t size, const void *bytes);
/* Feeds an attribute of the bound vertex array from the bound buffer. Offsets and strides are in floats. */
void feed_attribute(GLuint attribute, GLint width, size_t stride, size_t offset);

/* These set uniforms of the program that is in use. */
void set_number(GLuint program, const char *name, double number);
void set_vector(GLuint program, const char *name, vector a);

#endif
