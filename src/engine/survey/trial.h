/* A trial is one workload of the survey on one core: its seeded requests, and their answers. */
#ifndef PX_TRIAL_H
#define PX_TRIAL_H

#include "arith/lanes/lanes.h"
#include "arith/recode/multiplier.h"
#include "arith/workload/workload.h"
#include "survey/faults.h"

enum { PX_TRIALS = 6, PX_TRIAL_INPUTS = 64, PX_TRIAL_BATCH = 8 };

/* The method is fixed, because `auto` could choose differently on a noisy core. */
typedef struct {
    const char *name;
    const char *curve;          /* NULL for exponentiation */
    size_t bits, exponent_bits; /* of an exponentiation */
    const char *recoding;
    int window;
    const char *coords; /* NULL for exponentiation */
    size_t batch;       /* requests that are computed and timed together: 1 or PX_TRIAL_BATCH */
    /* The first that the processor can run is used. The last is portable, and not a lanes kernel.
     */
    const char *kernels[3];
} px_trial_spec;

extern const px_trial_spec px_trial_specs[PX_TRIALS];

/* Each core answers every input with both: parexp's kernel, and an independent library. */
typedef enum { PX_BY_ENGINE, PX_BY_LIBRARY, PX_IMPLEMENTATIONS } px_implementation;

typedef struct {
    const px_trial_spec *spec;
    const px_workload *workload;
    px_domain domain;
    px_request requests[PX_TRIAL_INPUTS];
    px_request given[PX_TRIAL_INPUTS]; /* the same, with the faults that are injected */
    px_core_faults faults;
    const char *kernel, *library; /* the names of the two implementations */
    px_lanes *lanes;              /* with a lanes kernel; otherwise the next two are set */
    px_group *group;
    px_multiplier multiplier;
    px_value results[PX_TRIAL_BATCH]; /* scratch for the lanes */
    size_t limbs,
        scalar_limbs; /* of a value in the flat form of arith/curve/domain.h, and of a scalar */
    mp_limb_t *bases, *scalars; /* the given requests in flat form */
    mp_limb_t *elements;        /* scratch for a base and its multiple */
    mp_limb_t *answers;         /* this core's first answers: see px_trial_answer */
    mp_limb_t *agreed;          /* one per input, once the cores have voted */
    mp_limb_t *latest;          /* a batch of answers, from px_trial_run */
} px_trial;

/* Draws the inputs, and answers each with both implementations. `trial` starts zeroed and must not
 * move. Close it in any case. */
bool px_trial_open(px_trial *trial, const px_trial_spec *spec, uint64_t seed, px_core_faults faults,
                   px_error *error);
void px_trial_close(px_trial *trial); /* takes a zeroed trial too */

/* Computes the batch of inputs from `first`, a multiple of its size, with the engine and into
 * `latest`. Returns the seconds per request. */
double px_trial_run(px_trial *trial, size_t first);

/* Measures phi: the time of an addition in the trial's group over that of a doubling. NaN
 * with a lanes kernel. */
double px_trial_phi(px_trial *trial);

/* The length of `answers`. */
static inline size_t px_trial_answer_limbs(const px_trial *trial) {
    return PX_IMPLEMENTATIONS * PX_TRIAL_INPUTS * trial->limbs;
}

/* The offset of one answer in any core's `answers`. */
static inline size_t px_trial_answer(const px_trial *trial, px_implementation by, size_t input) {
    return (by * PX_TRIAL_INPUTS + input) * trial->limbs;
}

#endif
