/* Builds the organs, ties them together, and makes the instruments. */
#include "operation.h"

#include "tools/try.h"

static const double LIVER_YOUNG = 5000;
/* A solid stands in for a tense wall around bile, which is far stiffer than liver. */
static const double GALLBLADDER_YOUNG = 30000;
static const double POISSON = 0.45;
static const double BED_REACH = 0.004;
/* The bed is loose tissue, of 3 kPa and 3 mm. */
static const double BED_STIFFNESS = 1e6;
/* The duct lies close to the liver, but this much of it does not adhere. */
static const double FREE_DUCT_LENGTH = 0.025;
/* A slack ligament stands in for the part of the duct that the mesh leaves out. */
static const double DUCT_LENGTH = 0.02;
static const double DUCT_YOUNG = 1e5;
static const double DUCT_AREA = 1e-5;
static const double RETRACTOR_FRICTION = 0.5;
static const double JAW_FRICTION = 0.8; /* Smooth jaws would squeeze the fundus out as they close. */

static hssbem_status add_organ(hssbem_scene *scene, const hssbem_mesh *mesh, double young,
                               const hssbem_selection *anchors, hssbem_body **body)
{
    hssbem_builder *builder = NULL;
    hssbem_model *model = NULL;
    hssbem_status status;
    (void)((status = hssbem_builder_create(mesh, young, POISSON, &builder)) ||
           (status =
                hssbem_builder_fix(builder, hssbem_selection_count(anchors), hssbem_selection_vertices(anchors))) ||
           (status = hssbem_builder_set_refinement(builder, 0, 0)) || (status = hssbem_model_build(builder, &model)) ||
           (status = hssbem_body_create(model, body)) || (status = hssbem_scene_add_body(scene, *body)));
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    return status;
}

static hssbem_status add_organs(operation *op, const anatomy_source *source)
{
    hssbem_mesh *liver = NULL;
    hssbem_mesh *gallbladder = NULL;
    hssbem_selection *anchors = NULL;
    hssbem_status status;
    (void)((status = create_liver_mesh(source, &liver)) ||
           (status = create_gallbladder_mesh(source, liver, &gallbladder)) ||
           (status = select_bare_area(liver, &anchors)) ||
           (status = add_organ(op->scene, liver, LIVER_YOUNG, anchors, &op->liver)) ||
           (status = add_organ(op->scene, gallbladder, GALLBLADDER_YOUNG, NULL, &op->gallbladder)));
    hssbem_selection_destroy(anchors);
    hssbem_mesh_destroy(gallbladder);
    hssbem_mesh_destroy(liver);
    return status;
}

static hssbem_status free_duct(const operation *op)
{
    for (uint32_t i = 0; i < hssbem_ties_count(op->bed); i++) {
        double ends[6];
        TRY(hssbem_ties_get_tie(op->bed, i, NULL, ends, NULL, NULL));
        if (distance_between(vector_at(ends, 0), rest_place(op->gallbladder, op->duct_end)) < FREE_DUCT_LENGTH) {
            TRY(hssbem_ties_release(op->bed, 1, &i));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status tie_organs(operation *op)
{
    /* These points are a metre away along the gallbladder's axis. */
    op->fundus = node_nearest(op->gallbladder, (vector){-0.6, -0.4, 0.8});
    op->duct_end = node_nearest(op->gallbladder, (vector){0.6, 0, -0.8});
    const uint32_t root = node_nearest(op->liver, rest_place(op->gallbladder, op->duct_end));
    TRY(hssbem_ties_create_adhesion(op->scene, op->gallbladder, op->liver, BED_REACH, BED_STIFFNESS, &op->bed));
    TRY(free_duct(op));
    TRY(hssbem_ties_create_ligaments(op->scene, op->gallbladder, op->liver, 1, &op->duct_end, &root, DUCT_YOUNG,
                                     DUCT_AREA, &op->duct));
    return hssbem_ties_set_lengths(op->duct, 1, &DUCT_LENGTH);
}

hssbem_status open_operation(operation *op, const anatomy_source *source)
{
    TRY(hssbem_scene_create(&op->scene));
    TRY(add_organs(op, source));
    TRY(tie_organs(op));
    TRY(add_instrument(op->scene, &RETRACTOR, &op->retractor));
    TRY(hssbem_tool_set_friction(op->retractor, RETRACTOR_FRICTION));
    TRY(add_instrument(op->scene, &GRASPER, &op->grasper));
    TRY(hssbem_tool_set_friction(op->grasper, JAW_FRICTION));
    TRY(add_instrument(op->scene, &HOOK, &op->hook));
    return hssbem_grasp_create(op->scene, op->grasper, LEFT_JAW, RIGHT_JAW, &op->grasp);
}

void close_operation(operation *op)
{
    hssbem_grasp_destroy(op->grasp);
    hssbem_ties_destroy(op->bed);
    hssbem_ties_destroy(op->duct);
    hssbem_tool_destroy(op->retractor);
    hssbem_tool_destroy(op->grasper);
    hssbem_tool_destroy(op->hook);
    hssbem_body_destroy(op->gallbladder);
    hssbem_body_destroy(op->liver);
    hssbem_scene_destroy(op->scene);
}
