/* hssbem: real-time deformation of organs with HSS-compressed boundary elements. See hssbem(7).
 *
 * These rules hold for every call.
 * - A call that can fail returns a status and changes nothing when it fails.
 * - Inputs are copied. A handle keeps alive what it refers to, so handles can be destroyed in any order.
 * - Units are any consistent set. Arrays named xyz hold three numbers for each item.
 * - A call marked "Frame-safe" never allocates, locks, calls BLAS, or makes a system call other than reading the clock.
 */
#ifndef HSSBEM_H
#define HSSBEM_H

#include "hssbem/blade.h"
#include "hssbem/body.h"
#include "hssbem/builder.h"
#include "hssbem/cut.h"
#include "hssbem/display.h"
#include "hssbem/grasp.h"
#include "hssbem/handover.h"
#include "hssbem/haptics.h"
#include "hssbem/hss.h"
#include "hssbem/inclusion.h"
#include "hssbem/krylov.h"
#include "hssbem/landmarks.h"
#include "hssbem/library.h"
#include "hssbem/locator.h"
#include "hssbem/mesh.h"
#include "hssbem/mesh_file.h"
#include "hssbem/model.h"
#include "hssbem/motion.h"
#include "hssbem/preparation.h"
#include "hssbem/probe.h"
#include "hssbem/refinement.h"
#include "hssbem/registration.h"
#include "hssbem/report.h"
#include "hssbem/scene.h"
#include "hssbem/selection.h"
#include "hssbem/snapshot.h"
#include "hssbem/status.h"
#include "hssbem/stress.h"
#include "hssbem/ties.h"
#include "hssbem/tool.h"
#include "hssbem/vibration.h"
#include "hssbem/warp.h"

#endif
