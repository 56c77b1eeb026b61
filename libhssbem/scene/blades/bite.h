/* The resistance of tissue to an edge that is in it. It is one row, which acts as dry friction does: the tissue goes
 * with the edge up to the cutting force, and then gives way at that force. It never pulls the edge back in. */
#ifndef HSB_SCENE_BLADES_BITE_H
#define HSB_SCENE_BLADES_BITE_H

#include "scene/scene.h"

/* So many points of the surface share the force, which is about two rings of them. */
enum { BITE_POINTS = 18 };

typedef struct bite {
    uint32_t body;
    uint32_t tool;
    uint32_t part;
    vec3 on_part; /* This point of the edge bears the force. */

    size_t count;
    uint32_t points[BITE_POINTS];
    double weights[BITE_POINTS];
    vec3 offset; /* It leads from that point to the mean of these, while the row bears nothing. */

    vec3 heading; /* The edge pushes this way. */
    vec3 force;   /* This is on the tissue. */
    bool is_sliding;
    double slip; /* The edge went this far ahead of the tissue in the last solve. */
} bite;

/* Fastens it, with the force that it has, to the tissue round a place in the world. */
void hsb_bite_fasten(bite *of, const hssbem_scene *scene, vec3 place);

/* How far the edge has gone through the tissue since then, as the last solve has it. */
vec3 hsb_bite_drift(const bite *of, const hssbem_scene *scene);

/* The limit is the cutting force, which is above 0 and may be infinite. */
void hsb_bite_add_row(bite *of, hssbem_scene *scene, uint64_t key, double limit);

/* Takes the row's force. Returns false if the row held where it should have slid, or the reverse, or slid at
 * another force. */
bool hsb_bite_judge(bite *of, const hssbem_scene *scene, const constraint_row *row, double limit);

static inline vec3 bite_position(const bite *of, const hssbem_scene *scene, moment when)
{
    return pose_apply(part_pose(&scene->tools[of->tool]->parts[of->part], when), of->on_part);
}

#endif
