/* Measuring every core of this node from one process, with a pinned thread on each. No MPI. */
#ifndef PX_NODE_H
#define PX_NODE_H

#include "survey/health.h"

typedef struct px_node px_node;

/* Finds the cores that this process may use, and lets them agree on the right answers. `faults` is
 * a list for px_faults_parse, or NULL. */
px_node *px_node_open(uint64_t seed, const char *faults, px_error *error);
void px_node_close(px_node *node); /* takes NULL too */

/* Runs one round on all cores at once, and returns the measurements of every round so far, which
 * last until the node is closed. NULL on failure, and after a request to stop. */
const px_node_health *px_node_measure(px_node *node, double seconds, px_error *error);

#endif
