/* Cutting in a scene. A blade is an edge on a part of a tool. The scene's cutter gathers what blades sweep, and gives
 * the bodies their cut models. Stitches hold a cut that was planned, until a blade passes. The thread that steps the
 * scene makes every call but hssbem_cutter_run. */
#ifndef HSSBEM_BLADE_H
#define HSSBEM_BLADE_H

#include <stddef.h>

#include "scene.h"
#include "ties.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_blade hssbem_blade;
typedef struct hssbem_cutter hssbem_cutter;

/* ---- Blades. They keep the scene alive. ---- */

/* The edge runs from start to end, in the coordinates of that part's own shape. The tool is in the scene, and a part
 * can have one edge. The blade cuts once tissue presses on its edge with the force, which may be INFINITY, and then
 * feels about that force. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_blade_create(hssbem_scene *scene, hssbem_tool *tool, size_t part, const double start[3],
                                  const double end[3], double force, hssbem_blade **blade);
/* Each jaw has this edge, from the hinge to the tip, and the two edges meet when the jaws are closed. They cut only
 * while they close, once tissue presses on both with the force. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_blade_create_scissors(hssbem_scene *scene, hssbem_tool *tool, size_t jaw, size_t other_jaw,
                                           const double start[3], const double end[3], double force,
                                           hssbem_blade **blade);
void hssbem_blade_destroy(hssbem_blade *blade);

/* The next six calls are frame-safe, and can fail with ARGUMENT. */

hssbem_status hssbem_blade_set_cutting_force(hssbem_blade *blade, double force);
hssbem_status hssbem_blade_get_cutting_force(const hssbem_blade *blade, double *force);
/* While it is switched on, as a cautery is, it cuts whatever its edge touches, with no force. At first it is off. */
hssbem_status hssbem_blade_set_switched_on(hssbem_blade *blade, int is_on);
hssbem_status hssbem_blade_get_switched_on(const hssbem_blade *blade, int *is_on);
/* The share of the tool's force in the last step that came from tissue which the blade is in. */
hssbem_status hssbem_blade_get_force(const hssbem_blade *blade, double force[3]);
/* Whether it has cut its way into this body and is still there. It then makes no contact with it. It is 0 for NULL. */
int hssbem_blade_is_in(const hssbem_blade *blade, const hssbem_body *body);

/* ---- The cutter. A scene can have one, and without it blades only release stitches. ---- */

/* It keeps the scene alive. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_cutter_create(hssbem_scene *scene, hssbem_cutter **cutter);
/* No call of hssbem_cutter_run may be under way. Cuts that have not arrived are lost. */
void hssbem_cutter_destroy(hssbem_cutter *cutter);

/* Call it between steps. If a run has ended, its body takes the cut model and is written to `changed`, which is
 * otherwise NULL. If a sheet is then ready, and no run is owed, `has_work` is nonzero: call hssbem_cutter_run once.
 * `changed` may be NULL. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_cutter_update(hssbem_cutter *cutter, hssbem_body **changed, int *has_work);

/* Cuts a body's model by the sheet that was set aside. Any thread may call it, while another makes frame-safe calls on
 * the scene and all that is in it, but for hssbem_snapshot_restore. It writes the body and the model that it is to
 * take, or NULL if nothing was cut. That model is the cutter's until the next run. Either output may be NULL. After a
 * failure, the blades and the cutter go on.
 * Errors: ARGUMENT (no run is owed), and those of hssbem_model_cut and hssbem_handover_create. */
hssbem_status hssbem_cutter_run(hssbem_cutter *cutter, hssbem_body **body, const hssbem_model **cut);

/* Whether all that the blades have swept has arrived. It is 1 for NULL. Frame-safe. */
int hssbem_cutter_is_idle(const hssbem_cutter *cutter);

/* A copy of what the blades have swept in a body and has not arrived, in the coordinates of its mesh, or NULL if there
 * is nothing. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_cutter_copy_sheet(const hssbem_cutter *cutter, const hssbem_body *body, hssbem_mesh **sheet);

/* ---- A planned resection ---- */

/* Stitches the two faces of each cut of a body together, wherever they now lie against each other, so that it behaves
 * as if it were whole. A blade in the body releases the stitches that its edge passes within the reach, and cuts
 * nothing else that near to the faces. A reach of 0 is half an edge of the mesh. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_ties_create_stitches(hssbem_scene *scene, hssbem_body *body, double reach, hssbem_ties **ties);

#ifdef __cplusplus
}
#endif

#endif
