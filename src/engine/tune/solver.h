/* One rank's share of the engine: its threads, its measurements and its objects. */
#ifndef PX_SOLVER_H
#define PX_SOLVER_H

#include "ranks/registry.h"
#include "tune/measure/meter.h"

typedef struct px_solver px_solver;
typedef struct px_selection px_selection;

/* Receives one line of text on rank 0: a warning, or else a plan that was chosen. */
typedef void px_listener(void *context, bool warning, const char *line);

enum { PX_MAX_STATES = 16 };

/* What calls keep for later calls: choices of method, and room to work in. Start from {0}. */
typedef struct {
    void *states[PX_MAX_STATES];
    /* If not NULL, it is shown each selection that has run, and the finalist that did. */
    void (*watch)(void *context, px_selection *selection, int finalist);
    void *context;
} px_workspace;

#define PX_TABLE_MEMORY ((size_t)256 << 20) /* the usual budget of a rank, in bytes */

struct px_solver {
    px_registry registry; /* first, so that an object finds its solver */
    px_world *world;
    px_team_pool pool;
    px_meter meter;
    px_workspace own_workspace;
    px_workspace *workspace; /* in use: `bench` gives each of its entries another */
    size_t table_memory;     /* on each rank, for the tables that calls make of their own accord */
    px_listener *listener;   /* may be NULL */
    void *listener_context;
    bool warned_of_binding;
};

/* Collective. The world must outlive the solver. px_solver_open also readies the operations. */
px_solver *px_solver_create(px_world *world, px_error *error);
void px_solver_close(px_solver *solver); /* sends nothing; takes NULL too */

/* Collective. Rank 0 runs `leader`, if any, while the other ranks serve its orders. With
 * `everywhere`, they first run it too. Every rank returns rank 0's verdict and error. Any rank can
 * stop the call: see px_interrupt. */
typedef bool px_leader(px_solver *solver, void *context, px_error *error);
bool px_solver_call(px_solver *solver, px_leader *leader, bool everywhere, void *context,
                    px_error *error);

static inline bool px_solver_lead(px_solver *solver, px_leader *leader, void *context,
                                  px_error *error) {
    return px_solver_call(solver, leader, false, context, error);
}

/* Inside a leader: false, with the status PX_STOPPED, once the call is to stop. */
static inline bool px_solver_goes_on(const px_solver *solver, px_error *error) {
    return !px_is_cancelled(&solver->world->cancel) || px_stopped(error);
}

/* The same after a poll, in one of every few steps of a long loop. */
static inline bool px_loop_goes_on(px_solver *solver, size_t step, px_error *error) {
    return step % 128 < 127 || !px_cancel_poll(&solver->world->cancel) || px_stopped(error);
}

/* Tells the listener, once, if this rank is bound to fewer cores than it has threads. */
void px_warn_of_binding(px_solver *solver, int threads);

/* The state that `clear` is for, in the workspace that is in use. It starts as zeros. NULL if out
 * of memory. */
void *px_kept_state(px_solver *solver, size_t bytes, void (*clear)(void *state), px_error *error);
/* Inside a leader: gives all of its memory back, on every rank. */
void px_workspace_clear(px_workspace *workspace);

#endif
