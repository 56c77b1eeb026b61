/* The programs that run on the graphics card. They light in the eye's axes, in sizes of the organ. */
#include "graphics.h"

#define GLSL(...) "#version 330 core\n" #__VA_ARGS__

/* clang-format off */

/* A vertex follows three nodes. For each node and mode, `modes` holds a displacement and the rotation vector that turns
 * the normal; `marks` holds each node's stress, and whether it is an anchor or in a wound. */
const char surface_vertex_shader[] = GLSL(
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in vec3 nodes;
    layout(location = 3) in vec3 weights;
    uniform samplerBuffer modes;
    uniform samplerBuffer marks;
    uniform int mode_count;
    uniform float amplitudes[16];
    uniform float follows_nodes;
    uniform vec3 origin, eye, right, up, back;
    uniform float size, focal_length, aspect;
    out vec3 place;
    out vec3 facing;
    out vec2 mark;

    void main()
    {
        vec3 moved = position;
        vec3 turn = vec3(0);
        mark = vec2(0);
        for (int corner = 0; corner < 3; corner++) {
            if (follows_nodes * weights[corner] > 0.0) {
                int node = int(nodes[corner]);
                mark += weights[corner] * texelFetch(marks, node).xy;
                for (int k = 0; k < mode_count; k++) {
                    int texel = 2 * (node * mode_count + k);
                    moved += weights[corner] * amplitudes[k] * texelFetch(modes, texel).xyz;
                    turn += weights[corner] * amplitudes[k] * texelFetch(modes, texel + 1).xyz;
                }
            }
        }
        mat3 axes = mat3(right, up, back);
        place = (moved + (origin - eye)) * axes / size;
        facing = (normal + cross(turn, normal)) * axes;
        const float nearest = 0.02;
        gl_Position = vec4(focal_length * place.xy / vec2(aspect, 1), -place.z - 2.0 * nearest, -place.z);
    }
);

/* Wet tissue has a key light that wraps round and reddens as it does under skin, a cool fill, two highlights and a rim.
 * The ball takes from each point the share of the sky that it hides. */
const char surface_fragment_shader[] = GLSL(
    in vec3 place;
    in vec3 facing;
    in vec2 mark;
    uniform vec3 tint, anchor_tint, wound_tint, scale[6];
    uniform float opacity, top_stress, ball_radius;
    uniform vec3 ball;
    out vec4 pixel;

    vec3 surface_colour()
    {
        if (top_stress > 0.0) {
            float along = 5.0 * clamp(mark.x / top_stress, 0.0, 1.0);
            int below = min(int(along), 4);
            return mix(scale[below], scale[below + 1], along - float(below));
        }
        return mix(mix(tint, wound_tint, smoothstep(0.7, 1.0, -mark.y)), anchor_tint, smoothstep(0.35, 1.0, mark.y));
    }

    void main()
    {
        const float gamma = 2.2;
        const vec3 key = normalize(vec3(-0.55, 0.65, 0.52));
        const vec3 fill = normalize(vec3(0.8, -0.25, 0.45));
        vec3 n = normalize(gl_FrontFacing ? facing : -facing);
        vec3 to_eye = normalize(-place);
        vec3 to_ball = ball - place;
        float hidden = max(dot(n, normalize(to_ball)), 0.0) * ball_radius * ball_radius / dot(to_ball, to_ball);
        float open = 1.0 - 0.6 * min(hidden, 1.0);

        const vec3 wrap = vec3(0.4, 0.2, 0.16);
        vec3 light = vec3(1.0, 0.96, 0.9) * max((dot(n, key) + wrap) / (1.0 + wrap), 0.0) +
                     vec3(0.16, 0.19, 0.25) * max(dot(n, fill), 0.0) + 0.09 + 0.04 * n.y;
        float glint = max(dot(n, normalize(key + to_eye)), 0.0);
        float gloss = 0.3 * pow(glint, 140.0) + 0.05 * pow(glint, 18.0) +
                      0.04 * pow(max(dot(n, normalize(fill + to_eye)), 0.0), 60.0);
        float rim = pow(1.0 - min(abs(dot(n, to_eye)), 1.0), 3.0);
        vec3 lit = open * (light * pow(surface_colour(), vec3(gamma)) + gloss) + rim * vec3(0.07, 0.08, 0.11);
        pixel = vec4(pow(lit, vec3(1.0 / gamma)), mix(opacity, 1.0, min(rim + 2.0 * gloss, 1.0)));
    }
);

/* Each instance is a line with round ends, in pixels from the top left. A pen is a colour and a radius. */
const char line_vertex_shader[] = GLSL(
    layout(location = 0) in vec4 ends;
    layout(location = 1) in vec4 pen;
    uniform vec3 window;
    out vec2 from_start;
    flat out vec2 along;
    flat out vec4 ink;

    void main()
    {
        vec2 low = min(ends.xy, ends.zw) - pen.w - 1.0;
        vec2 high = max(ends.xy, ends.zw) + pen.w + 1.0;
        vec2 corner = mix(low, high, vec2(gl_VertexID & 1, gl_VertexID >> 1));
        from_start = corner - ends.xy;
        along = ends.zw - ends.xy;
        ink = pen;
        gl_Position = vec4((2.0 * corner / window.xy - 1.0) * vec2(1, -1), 0, 1);
    }
);

const char line_fragment_shader[] = GLSL(
    in vec2 from_start;
    flat in vec2 along;
    flat in vec4 ink;
    out vec4 pixel;

    void main()
    {
        float share = clamp(dot(from_start, along) / max(dot(along, along), 1e-9), 0.0, 1.0);
        pixel = vec4(ink.rgb, clamp(ink.w + 0.4 - length(from_start - share * along), 0.0, 1.0));
    }
);
