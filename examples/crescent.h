/* The organ of the paper's figures, in metres and pascals, and its pictures. */
#ifndef EXAMPLES_CRESCENT_H
#define EXAMPLES_CRESCENT_H

#include <hssbem.h>

#define CRESCENT_RADIUS 0.02 /* at its middle, which is the origin */

/* Ends the program if a call has failed. */
void check(hssbem_status status);

/* It bends from x towards y, and is anchored at both tips. */
hssbem_body *create_crescent(void);

/* Writes FOLDER/frame-NN.vtk, with the deformed mesh and the pressure on it, unless the folder is NULL. */
void write_frame(const char *folder, int frame, const hssbem_scene *scene, hssbem_body *organ);

#endif
