/* Fills the profile that `auto` chooses by. Measurements are kept for later calls. */
#ifndef PX_MEASURE_H
#define PX_MEASURE_H

#include "base/threads/pool.h"
#include "choose/profile.h"
#include "ranks/world.h"

typedef struct px_kernel_timing px_kernel_timing;

/* What was measured of the ranks, or of rank 0's threads. */
typedef struct {
    px_processors profile;
    px_pace *paces;             /* room for every processor; `profile` points here */
    double when, trial_seconds; /* of the paces */
    bool has_local, has_remote; /* costs of messages */
} px_processor_timing;

typedef struct {
    px_world *world;
    px_team_pool *pool;
    double warm_up;            /* seconds that kernels run before they are timed */
    px_kernel_timing *kernels; /* a list */
    px_processor_timing ranks, threads;
} px_meter;

/* On every rank. The meter must stay in place. */
void px_meter_init(px_meter *meter, px_world *world, px_team_pool *pool);
void px_meter_clear(px_meter *meter);

/* These run on rank 0, while the other ranks serve its orders. */

/* Measures what px_choose needs for this method and work. A kernel that cannot serve the work is
 * bad input. The profile points into the meter. */
bool px_measure(px_profile *profile, px_meter *meter, const px_method *method, const px_work *work,
                px_error *error);

/* Sets costs->message and costs->send for one element among all the ranks. */
void px_measure_messages(px_costs *costs, px_meter *meter);

/* The parts of px_measure. */

/* Fills in the costs of the profile's kernels and lanes. */
bool px_measure_kernels(px_profile *profile, px_meter *meter, const px_method *method,
                        const px_work *work, px_error *error);
void px_kernel_timings_free(px_kernel_timing *list);

/* Brings meter->ranks or meter->threads up to date for the first `count` of them. Their paces are
 * measured only if each has a core, and for longer if the work takes longer. */
bool px_measure_processors(px_meter *meter, bool threads, int count, double work_seconds,
                           px_error *error);
void px_serve_measurement(void *meter, const px_order *order);

#endif
