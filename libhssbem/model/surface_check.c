/* Compares a loaded model with a survey of its mesh. */
#include "model/surface_check.h"

#include "base/status.h"
#include "mesh/survey.h"

/* Whether the copies of a vertex, and no other vertices, share a point. */
static bool points_follow_seams(const hssbem_model *model, const survey *layout)
{
    for (size_t v = 0; v < model->node_count; v++) {
        const uint32_t point = model->node_points[v];
        const uint32_t first = layout->first_copies[v];
        if (vertex_is_used(&layout->links, first) ? point == HSB_NONE || model->point_nodes[point] != first
                                                  : point != HSB_NONE) {
            return false;
        }
    }
    return true;
}

static bool is_closed_and_mapped(const hssbem_model *model, const survey *layout)
{
    const bool at_centres = hsb_model_method(&model->settings)->nodes_are_triangles;
    if (at_centres ? model->point_count != model->node_count : !points_follow_seams(model, layout)) {
        return false;
    }
    for (size_t t = 0; t < layout->welded.triangle_count; t++) {
        if (layout->component_of[t] == HSB_NONE || !component_is_shell(&layout->components[layout->component_of[t]])) {
            return false;
        }
        const uint32_t *const corners = layout->welded.triangles[t].corners;
        for (size_t k = 1; k < 3 && !at_centres; k++) {
            if (model->point_parts[model->node_points[corners[k]]] !=
                model->point_parts[model->node_points[corners[0]]]) {
                return false;
            }
        }
    }
    return true;
}

/* Whether the triangles of each shell agree on which side the material is. */
static bool sides_agree(const hssbem_model *model, const survey *layout)
{
    for (size_t t = 0; t < layout->welded.triangle_count; t++) {
        const uint32_t first = layout->triangles_of.members[layout->triangles_of.first[layout->component_of[t]]];
        if (((model->faces_inwards[t] != 0) != layout->turned[t]) !=
            ((model->faces_inwards[first] != 0) != layout->turned[first])) {
            return false;
        }
    }
    return true;
}

hssbem_status hsb_model_check_surface(const hssbem_model *model)
{
    arena scratch = {0};
    survey layout;
    hssbem_status status = hsb_survey_components(model->mesh, &scratch, &layout);
    if (status == HSSBEM_OK && !(is_closed_and_mapped(model, &layout) && sides_agree(model, &layout))) {
        status = HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the saved model is damaged: its mesh does not enclose its parts");
    }
    hsb_arena_free(&scratch);
    return status;
}
