/* One thing that is timed. It is one of three:
 * - a call of the solver, as parexp.h makes it, with its checks and its race;
 * - a job for a named schedule of powers, which is run as its paper times it, or for a user's
 *   split, or its bare chain;
 * - a library, another build or a user's contender. */
#ifndef PX_ENTRY_H
#define PX_ENTRY_H

#include "base/stats.h"
#include "bench/label.h"
#include "bench/libraries/job.h"
#include "ops/power/job.h"
#include "ops/tasks.h"

typedef struct {
    px_workspace workspace;
    px_finalists leader;    /* a copy of the one that led when the race had settled */
    bool settling, settled; /* `settled` tells of the latest call */
    bool race_ended;        /* it stands for a named method too, so it must keep to its label */
    bool strayed;           /* the latest call ran another method than that */
} px_call;

typedef struct px_entry {
    px_label label;
    const char *timing;
    px_call *call;
    px_job *job;
    bool steps_serve_all;      /* a split's job has its steps, which do not depend on the scalar */
    const px_library *library; /* with its job and routine */
    px_object *library_job;
    parexp_routine routine;
    size_t chain_length; /* of a bare chain, which runs only its job's squarings or doublings */
    bool chosen;         /* by `auto` on every axis */
    double seconds, latency, ended; /* in the latest round */

    /* Over all rounds. */
    size_t strayed_samples;
    px_estimate time;
    px_estimate over_serial;                /* speedup over the papers' baseline */
    const struct px_entry *fastest_library; /* on at most as many ranks and threads, or NULL */
    px_estimate over_library;               /* speedup over that */
    px_estimate chain_share;                /* the bare chain's time over this one */

    px_solver *solver;
    px_problem problem;     /* with the loaded requests, which are the contest's */
    bool gets_parts;        /* a library computes the tasks of each request */
    px_task_list tasks;     /* those, or the job's */
    double *finished;       /* when each of a job's results was complete */
    bool failed, replanned; /* in the latest run */
} px_entry;

/* Each of these starts an entry of one kind, for a batch of the case. Close it in any event. */
bool px_entry_open_call(px_entry *entry, px_solver *solver, const px_label *asked, size_t repeat,
                        px_error *error);
bool px_entry_open_job(px_entry *entry, px_solver *solver, const px_label *label, size_t repeat,
                       const px_candidate *candidate, px_error *error);
bool px_entry_open_library(px_entry *entry, px_solver *solver, const px_label *label,
                           const px_library *library, px_library_work work, px_error *error);
void px_entry_close(px_entry *entry);

/* parexp's method. NULL for a library, and for a call that has not been made yet. */
const px_candidate *px_entry_candidate(const px_entry *entry);
/* Whether that is a schedule, recoding and kernel that could be named for one core, and not the
 * plan of a table or an MSM, which may differ there in every way. */
bool px_entry_has_plain_method(const px_entry *entry);
/* The method if it is a schedule for plain powers; otherwise NULL. */
const px_recipe *px_entry_recipe(const px_entry *entry);
/* That method, planned for every input of the case. A call's own plan fits only the scalars that it
 * was given. Free the plan in any event. */
bool px_entry_plan(px_finalists *plan, const px_entry *entry, px_error *error);

/* Gives a split its steps for this batch. They run on any other too, but to a wrong result. */
bool px_entry_record(px_entry *entry, const px_request *requests, px_error *error);

/* Runs the requests untimed. Its ranks and threads stay awake for a moment. */
bool px_entry_warm(px_entry *entry, const px_request *requests, size_t count, px_error *error);

/* Runs a whole batch, and sets the entry's times. The requests must stay until they are fetched. */
void px_entry_time(px_entry *entry, const px_request *requests);

/* Brings the results into the problem. Returns the index of the first request for which it reported
 * an error, or else SIZE_MAX. */
size_t px_entry_fetch(px_entry *entry);

#endif
