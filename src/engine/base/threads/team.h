/* A persistent team of pinned threads. The thread that calls px_team_run is member 0. NULL is the
 * team of that thread alone, except in px_team_crowded and at a barrier. */
#ifndef PX_TEAM_H
#define PX_TEAM_H

#include "base/error.h"

typedef struct px_team px_team;
typedef void px_task(void *argument, int member);

/* Starts size - 1 resting threads, 2 <= size <= PX_MAX_THREADS. Member i is pinned to CPU number
 * first_slot + i of those that the caller may use, if there are that many; otherwise none is.
 * Whole cores are numbered before their second hardware threads. */
px_team *px_team_create(int size, int first_slot, px_error *error);
void px_team_destroy(px_team *team);
int px_team_size(const px_team *team);
bool px_team_crowded(const px_team *team); /* whether it lacks a CPU for each member */

/* Runs the task on every member and returns when all are done. Wakes a resting team. Calls do
 * not nest. An awake team takes no lock and allocates nothing. */
void px_team_run(px_team *team, px_task *task, void *argument);

/* Inside a task: waits until every member has arrived. */
void px_team_barrier(px_team *team, int member);

/* The halves of a barrier, for a member that has work to do in between or needs only some of the
 * others. px_team_await returns once `other` has arrived as often as `member` has, and what it
 * wrote before that is then visible. Within a task every member must arrive equally often. */
void px_team_arrive(px_team *team, int member);
void px_team_await(px_team *team, int member, int other);

/* Pins the caller, and returns when every member is polling for work. */
void px_team_wake(px_team *team);

/* Like px_team_rest, but members with a CPU of their own poll for a millisecond before they sleep,
 * so that a call which follows at once finds them ready. */
void px_team_pause(px_team *team);

/* Puts the members to sleep and gives the caller, who woke them, its former CPUs back. */
void px_team_rest(px_team *team);

#endif
