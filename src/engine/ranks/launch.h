/* Starting and ending MPI, for a program that owns its process. */
#ifndef PX_LAUNCH_H
#define PX_LAUNCH_H

#include "ranks/world.h"

/* Starts MPI, unless no launcher started this process, and opens the world. A launcher that
 * started separate one-rank processes is refused. `speaks` tells whether this process is the one
 * that prints, also on failure. */
px_world *px_launch_start(int *argc, char ***argv, bool *speaks, px_error *error);

/* Without starting MPI: whether this is the first of the processes that a launcher started, or the
 * only one. */
bool px_launched_first(void);

/* Whether the launcher that forwards standard input may change it, or hang, without a failure. */
bool px_launcher_garbles_input(void);

/* Closes the world, which may be NULL, and ends MPI. */
void px_launch_finish(px_world *world);

/* For a user's collective contender: the Fortran handle of a new communicator of the first `ranks`
 * ranks. Only they call these. A lone process starts MPI here. */
int px_launch_communicator(const px_world *world, int ranks);
void px_launch_communicator_free(int handle);

#endif
