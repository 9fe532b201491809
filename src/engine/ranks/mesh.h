/* A communicator for the threads of one process: a ring between every two of them. */
#ifndef PX_MESH_H
#define PX_MESH_H

#include "base/cancel.h"
#include "ranks/comm.h"

typedef struct px_mesh px_mesh;

/* `crowded` if the threads lack a CPU each. A long wait polls `cancel`, which may be NULL. Returns
 * NULL when out of memory. Release it with px_free. */
px_mesh *px_mesh_create(int size, bool crowded, px_cancel *cancel);
px_comm px_mesh_comm(px_mesh *mesh, int member);

#endif
