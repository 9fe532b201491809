/* A trial is one workload of the survey on one core: its seeded requests, and their answers. */
#ifndef PX_TRIAL_H
#define PX_TRIAL_H

#include "arith/lanes/lanes.h"
#include "arith/recode/multiplier.h"
#include "survey/core/faults.h"

enum { PX_TRIALS = 6, PX_TRIAL_INPUTS = 64, PX_TRIAL_BATCH = 8, PX_TRIAL_LIMBS = 48 };

/* The method is fixed, because `auto` could choose differently on a noisy core. */
typedef struct {
    const char *name;
    const char *curve;          /* NULL for exponentiation */
    size_t bits, exponent_bits; /* of an exponentiation */
    const char *recoding;
    int window;
    const char *coords; /* NULL for exponentiation */
    size_t batch;       /* requests that are computed and timed together: 1 or PX_TRIAL_BATCH */
    /* The first that the processor can run is used. The last is portable, and has no lanes. */
    const char *kernels[3];
} px_trial_spec;

extern const px_trial_spec px_trial_specs[PX_TRIALS];

/* Each core answers every input with both: parexp's kernel, and an independent library. */
typedef enum { PX_BY_ENGINE, PX_BY_LIBRARY, PX_IMPLEMENTATIONS } px_implementation;

/* A value in the flat form of arith/curve/domain.h, or a scalar, padded with zeros. */
typedef struct {
    mp_limb_t limbs[PX_TRIAL_LIMBS];
} px_trial_value;

/* One core's answers to one input. */
typedef struct {
    px_trial_value by[PX_IMPLEMENTATIONS];
} px_ballot;

/* How a core ran the trial, and how its first answers fared. */
typedef struct {
    char kernel[PX_NAME_SIZE], library[PX_NAME_SIZE];
    double phi;      /* the time of an addition over that of a doubling; NaN in lanes */
    uint64_t digest; /* of the answers that won the vote */
    uint64_t wrong;  /* among the first answers of both implementations */
} px_trial_report;

typedef struct {
    const px_trial_spec *spec;
    px_domain domain;
    px_request requests[PX_TRIAL_INPUTS];
    px_trial_value bases[PX_TRIAL_INPUTS], scalars[PX_TRIAL_INPUTS]; /* of those requests */
    px_core_faults faults;
    px_trial_report report;
    px_lanes *lanes; /* with a lanes kernel; otherwise the next three are set */
    px_group *group;
    px_multiplier multiplier;
    mp_limb_t *elements;                   /* scratch for a base and its result */
    px_value results[PX_TRIAL_INPUTS];     /* scratch for the lanes and the library */
    px_trial_value latest[PX_TRIAL_BATCH]; /* the answers of px_trial_run */
} px_trial;

/* Draws the inputs, and answers each with both implementations. `trial` and `ballots` start zeroed,
 * and the trial must not move. Close it in any case. */
bool px_trial_open(px_trial *trial, px_ballot ballots[PX_TRIAL_INPUTS], const px_trial_spec *spec,
                   uint64_t seed, px_core_faults faults, px_error *error);
void px_trial_close(px_trial *trial); /* takes a zeroed trial too */

/* Computes with the engine the batch of inputs from `first`, which the batch's size divides.
 * Returns the seconds per request. */
double px_trial_run(px_trial *trial, size_t first);

#endif
