/* Measures the machine for `auto`, and keeps the measurements for later calls. */
#ifndef PX_METER_H
#define PX_METER_H

#include "base/threads/pool.h"
#include "ranks/orders.h"
#include "tune/profile.h"

typedef struct px_timed_domain px_timed_domain;

/* What was measured of the ranks, or of rank 0's threads. */
typedef struct {
    px_processors profile;
    px_pace *paces;             /* room for every processor; `profile` points here */
    double when, trial_seconds; /* of the paces */
    bool has_local;             /* the cost of a message */
} px_processor_timing;

/* Start from {world, pool}. */
typedef struct {
    px_world *world;
    px_team_pool *pool;
    double warm_up;           /* seconds that kernels run before they are timed */
    px_timed_domain *domains; /* a list of the latest few, with the latest first */
    px_processor_timing ranks, threads;
} px_meter;

/* Drops every measurement. */
void px_meter_clear(px_meter *meter);

/* These run on rank 0, while the other ranks serve its orders. */

/* Starts a profile with the kernels that could serve this method and work, these lanes if they are
 * not NULL, and their costs. A named kernel that cannot serve the work is bad input. */
bool px_measure_kernels(px_profile *profile, px_meter *meter, const px_method *method,
                        const px_work *work, const px_lanes_kernel *lanes, px_error *error);

/* Adds the first so many ranks and threads to a profile, which then points into the meter. Their
 * paces are measured only if each has a core, and for longer if the work takes longer. */
bool px_measure_processors(px_profile *profile, px_meter *meter, int ranks, int threads,
                           double work_seconds, px_error *error);

/* The slowest link from rank 0 to another rank; free if there is no other. */
const px_link *px_measure_link(px_meter *meter);

/* ---- Timings of one curve, or of all moduli of one size and parity ---- */

typedef struct {
    const void *subject; /* such as a kernel; its timings all have one type */
    int team, arity;
    bool generic;
    const char *coords; /* empty for the default */
} px_timing_key;

/* NULL if there is none. It lasts while the meter is asked about this domain alone. */
const void *px_timing_find(px_meter *meter, const px_domain *domain, px_timing_key key);
bool px_timing_keep(px_meter *meter, const px_domain *domain, px_timing_key key, const void *timing,
                    size_t bytes, px_error *error);

/* On the other ranks: carries out a PX_ORDER_MEASURE. */
void px_serve_measurement(const px_world *world, const px_order *order);

#endif
