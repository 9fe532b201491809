/* One thing that is timed: a method of parexp's, its bare chain, a library or a user's contender.
 */
#ifndef PX_ENTRY_H
#define PX_ENTRY_H

#include "bench/form.h"
#include "bench/libraries/job.h"
#include "solve/solver.h"

typedef struct {
    px_label label;
    const char *timing;
    px_job *job;                    /* parexp's own; or else */
    const px_form *form;            /* parexp's own, on a fixed base or many terms; or else */
    px_peer_job *peer_job;          /* a library or a contender */
    bool is_chain;                  /* only the job's squarings or doublings are run */
    bool chosen;                    /* by `auto` on every axis */
    double seconds, latency, ended; /* in the latest round */

    void *form_state;
    px_solver *solver;
    px_request *requests; /* loaded; they share their numbers with the contest's */
    px_value *answers;
    px_task_list tasks;     /* a library gets these too, if they are the parts of a power by CRT */
    double *finished;       /* when each result was complete */
    bool failed, replanned; /* in the latest run */
} px_entry;

/* These give an entry that has its label a job for this recipe, or the case's form of this method.
 * Close the entry in any case. */
bool px_entry_start(px_entry *entry, px_solver *solver, const px_case *c, const px_recipe *recipe,
                    px_error *error);
bool px_entry_start_form(px_entry *entry, px_solver *solver, const px_case *c,
                         const px_method *method, px_error *error);
void px_entry_close(px_entry *entry);

/* Loads `count` requests that lie `step` apart; a step of 0 repeats the first. */
void px_entry_load(px_entry *entry, const px_request *requests, size_t step, size_t count);

/* Runs the loaded requests untimed. Its ranks and threads stay awake for a moment. */
void px_entry_warm(px_entry *entry, size_t count, size_t repeat);

/* Runs a whole batch and returns the seconds. Adds to *waits the time until each result was there.
 */
double px_entry_time(px_entry *entry, size_t count, size_t repeat, double *waits);

/* Returns the index of the first request for which it reported an error, or else SIZE_MAX. */
size_t px_entry_fetch(px_entry *entry, px_value *results, size_t count);

/* The squarings or doublings of a bare chain; 0 for any other entry. */
size_t px_entry_chain_length(const px_entry *entry);

#endif
