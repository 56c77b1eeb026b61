/* Writes a displacement grid as NRRD through Teem, or as NIfTI-1 through nifti_clib. */
#include "grid_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/console.h"
#include "tools/output.h"

#ifdef HAVE_TEEM
#include <teem/nrrd.h>

static void write_nrrd(const displacement_grid *grid, const char *path)
{
    Nrrd *const image = nrrdNew();
    nrrdWrap_va(image, grid->components, nrrdTypeFloat, 4, (size_t)3, grid->counts[0], grid->counts[1],
                grid->counts[2]);
    nrrdSpaceSet(image, nrrdSpaceLeftPosteriorSuperior);
    image->axis[0].kind = nrrdKindVector;
    for (size_t axis = 0; axis < 3; axis++) {
        image->spaceOrigin[axis] = grid->origin[axis];
        image->axis[axis + 1].kind = nrrdKindDomain;
        for (size_t k = 0; k < 3; k++) {
            image->axis[axis + 1].spaceDirection[k] = k == axis ? grid->spacing : 0;
        }
    }
    NrrdIoState *const state = nrrdIoStateNew();
    state->format = nrrdFormatNRRD;
    state->encoding = nrrdEncodingRaw;
    state->skipFormatURL = AIR_TRUE;
    FILE *const stream = open_output(path);
    if (nrrdWrite(stream, image, state) != 0 && !ferror(stream)) {
        fail(EXIT_FILE, "cannot write %s: %s", path, biffGetDone(NRRD));
    }
    close_output(stream, path);
    nrrdIoStateNix(state);
    nrrdNix(image);
}
#endif

#ifdef HAVE_NIFTI
#include <nifti2_io.h>
#include <unistd.h>
#include <zlib.h>

enum { EXTENSION_FLAG_SIZE = 4 }; /* These bytes follow the header, and zeros say that nothing else does. */

/* The place of the grid is in RAS, as all in NIfTI is. Its vectors stay in LPS, which is how every release of ITK reads
 * the intent VECTOR; releases differ on DISPVECT. */
static nifti_1_header *nifti_header(const displacement_grid *grid, const char *path)
{
    const int64_t sizes[8] = {5, (int64_t)grid->counts[0], (int64_t)grid->counts[1], (int64_t)grid->counts[2], 1, 3, 1,
                              1};
    if (sizes[1] > INT16_MAX || sizes[2] > INT16_MAX || sizes[3] > INT16_MAX) {
        fail(EXIT_TOO_LARGE, "cannot write %s: NIfTI-1 holds at most %d points along an axis", path, INT16_MAX);
    }
    nifti_1_header *const header = nifti_make_new_n1_header(sizes, DT_FLOAT32);
    if (header == NULL) {
        fail(EXIT_TOO_LARGE, "out of memory");
    }
    header->intent_code = NIFTI_INTENT_VECTOR;
    header->xyzt_units = NIFTI_UNITS_MM;
    header->vox_offset = sizeof *header + EXTENSION_FLAG_SIZE;
    header->qform_code = header->sform_code = NIFTI_XFORM_SCANNER_ANAT;
    header->pixdim[0] = 1;
    header->pixdim[1] = header->pixdim[2] = header->pixdim[3] = header->srow_z[2] = (float)grid->spacing;
    header->srow_x[0] = header->srow_y[1] = (float)-grid->spacing;
    header->quatern_d = 1; /* This is half a turn about z. */
    header->qoffset_x = header->srow_x[3] = (float)-grid->origin[0];
    header->qoffset_y = header->srow_y[3] = (float)-grid->origin[1];
    header->qoffset_z = header->srow_z[3] = (float)grid->origin[2];
    return header;
}

/* nifti_image_write tells of no failure, so zlib writes the file. Its mode T leaves the bytes as they are. */
static void write_nifti(const displacement_grid *grid, const char *path)
{
    const size_t count = grid->counts[0] * grid->counts[1] * grid->counts[2];
    nifti_1_header *const header = nifti_header(grid, path);
    float *const plane = ALLOCATE(count, float);
    FILE *const stream = open_output(path);
    gzFile file = gzdopen(dup(fileno(stream)), has_extension(path, ".nii.gz") ? "wb1" : "wbT");
    bool is_written = gzfwrite(header, sizeof *header, 1, file) == 1 &&
                      gzfwrite((char[EXTENSION_FLAG_SIZE]){0}, EXTENSION_FLAG_SIZE, 1, file) == 1;
    for (size_t axis = 0; axis < 3 && is_written; axis++) {
        for (size_t i = 0; i < count; i++) {
            plane[i] = grid->components[3 * i + axis];
        }
        is_written = gzfwrite(plane, sizeof *plane, count, file) == count;
    }
    if (gzclose(file) != Z_OK || !is_written) {
        fail(EXIT_FILE, "cannot write %s: %s", path, strerror(errno));
    }
    close_output(stream, path);
    free(plane);
    free(header);
}
#endif

grid_writer grid_writer_for(const char *path)
{
    if (has_extension(path, ".nrrd")) {
#ifdef HAVE_TEEM
        return write_nrrd;
#else
        fail(EXIT_FILE, "cannot write %s: hssbem was built without Teem; install libteem-dev and build it again", path);
#endif
    }
    if (has_extension(path, ".nii") || has_extension(path, ".nii.gz")) {
#ifdef HAVE_NIFTI
        return write_nifti;
#else
        fail(EXIT_FILE,
             "cannot write %s: hssbem was built without nifti_clib; install libnifti2-dev and build it again", path);
#endif
    }
    fail(EXIT_FILE, "cannot write %s: end the name of a grid in .nrrd, .nii or .nii.gz", path);
}
