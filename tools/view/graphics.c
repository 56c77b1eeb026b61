/* Compiles OpenGL programs, and sets their buffers and uniforms. */
#include "graphics.h"

#include <stdio.h>

#include "tools/console.h"

static void attach_shader(GLuint program, GLenum kind, const char *source)
{
    const GLuint compiled = glCreateShader(kind);
    glShaderSource(compiled, 1, &source, NULL);
    glCompileShader(compiled);
    GLint is_compiled = 0;
    glGetShaderiv(compiled, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char reason[BUFSIZ];
        glGetShaderInfoLog(compiled, sizeof reason, NULL, reason);
        fail(EXIT_OTHER, "this OpenGL cannot compile the window's shaders: %s", reason);
    }
    glAttachShader(program, compiled);
}

GLuint link_program(const char *vertex_source, const char *fragment_source)
{
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    glLinkProgram(program);
    GLint is_linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char reason[BUFSIZ];
        glGetProgramInfoLog(program, sizeof reason, NULL, reason);
        fail(EXIT_OTHER, "this OpenGL cannot link the window's shaders: %s", reason);
    }
    return program;
}

GLuint create_buffer(GLenum target, size_t size, const void *bytes)
{
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    return buffer;
}

void feed_attribute(GLuint attribute, GLint width, size_t stride, size_t offset)
{
    glEnableVertexAttribArray(attribute);
    glVertexAttribPointer(attribute, width, GL_FLOAT, GL_FALSE, (GLsizei)(stride * sizeof(float)),
                          (const void *)(offset * sizeof(float))); /* NOLINT(performance-no-int-to-ptr): as GL asks */
}

void set_number(GLuint program, const char *name, double number)
{
    glUniform1f(glGetUniformLocation(program, name), (float)number);
}

void set_vector(GLuint program, const char *name, vector a)
{
    glUniform3f(glGetUniformLocation(program, name), (float)a.x, (float)a.y, (float)a.z);
}
