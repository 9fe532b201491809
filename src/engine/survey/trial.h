/* One workload of the survey on one core: its seeded requests, and their answers. */
#ifndef PX_TRIAL_H
#define PX_TRIAL_H

#include "solve/solve.h"
#include "survey/survey.h"

enum { PX_TRIALS = 4, PX_TRIAL_INPUTS = 64 };

typedef struct {
    const char *name;
    const char *curve;          /* NULL for exponentiation */
    size_t bits, exponent_bits; /* of an exponentiation */
    const char *recoding;
    int window;
    const char *coords;           /* NULL for exponentiation */
    const char *kernel, *generic; /* the second serves where the processor lacks the first */
} px_trial_spec;

extern const px_trial_spec px_trial_specs[PX_TRIALS];

/* Who answered: each core gives both. */
typedef enum { PX_BY_ENGINE, PX_BY_LIBRARY, PX_ANSWERERS } px_answerer;

typedef struct {
    const px_trial_spec *spec;
    px_workload workload;
    px_method method;
    px_domain domain;
    px_request requests[PX_TRIAL_INPUTS];
    px_request flipped; /* scratch for an injected fault */
    px_value result;
    px_world *alone;
    px_solver *solver;
    bool flips[PX_ANSWERERS];
    double slowdown; /* injected, as a share of each request's time */
    const char *library;
    double phi;
    size_t limbs;       /* of a flat answer */
    mp_limb_t *answers; /* this core's first answers: see px_trial_answer */
    mp_limb_t *agreed;  /* one per input, once the cores have voted */
    mp_limb_t *latest;  /* from px_trial_run */
} px_trial;

/* Draws the inputs, answers each with both implementations and measures phi. `trial` starts
 * zeroed and must not move. Close it in any case. */
bool px_trial_open(px_trial *trial, const px_trial_spec *spec, const px_survey_plan *plan, int rank,
                   px_error *error);
void px_trial_close(px_trial *trial); /* takes a zeroed trial too */

/* Computes one input with the engine, into `latest`. */
bool px_trial_run(px_trial *trial, size_t input, double *seconds, px_error *error);

static inline size_t px_trial_answer_limbs(const px_trial *trial) {
    return PX_ANSWERERS * PX_TRIAL_INPUTS * trial->limbs;
}

/* Where one answer lies in a core's `answers`. */
static inline size_t px_trial_answer(const px_trial *trial, px_answerer by, size_t input) {
    return (by * PX_TRIAL_INPUTS + input) * trial->limbs;
}

#endif
