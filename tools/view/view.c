/* hssbem view: a window in which the mouse pokes, grasps and cuts an organ. See hssbem-view(1). */
#include "window.h"

static const option_entry options[] = {
    {"scan", "MESH", "draw this detailed surface, which moves with the model"},
    {"radius", "LENGTH", "of the ball that pokes, and of the patch that is grasped"},
    {"damping", "RATIO", "of the lowest mode (0.1)"},
    {"linear", NULL, "start with finite strain off"},
    {"stiffening", "B", "make it stiffen exponentially as it is strained (0)"},
    {"relaxation", "RATIO,SECONDS[,...]", "make it viscous: a held force starts RATIO too high, and decays"},
    {"view", "X,Y,Z", "the direction from the organ to the eye, at first"},
    {"size", "WIDTH,HEIGHT", "of the window (1100,750)"},
    {"picture", "PNG", "the name that the key P numbers its pictures after (view.png)"},
    {NULL, NULL,
     "The left button pokes, or cuts after the key C, and the right one grasps. The window lists the keys."},
    {0},
};

const command view_command = {
    .name = "view",
    .synopsis = "MODEL [OPTION]...",
    .summary = "Opens a window in which the mouse pokes, grasps and cuts an organ.",
    .example = "liver.hssbem --scan scan.stl",
    .options = options,
    .run = show_window,
};
