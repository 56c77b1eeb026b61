#include "mesh/cut/cut.h"
hssbem_status hsb_cut_mesh(const hssbem_mesh *mesh, const uint8_t *faces_inwards, const surface *sheet, arena *owner,
                           hssbem_mesh **cut, cut_lineage *lineage)
{
    (void)mesh, (void)faces_inwards, (void)sheet, (void)owner, (void)cut, (void)lineage;
    return HSSBEM_ERROR_UNSUPPORTED;
}
