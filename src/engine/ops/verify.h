/* Recomputing a sample of a call's results by the workload's reference, which shares no arithmetic
 * with the engine's kernels. */
#ifndef PX_VERIFY_H
#define PX_VERIFY_H

#include "ops/operation.h"

/* Lasts from call to call, so that small calls are sampled too. {0} verifies nothing. */
typedef struct {
    double share;     /* of the requests, or of a sum's terms; if 0, the allowance decides,
                       * which needs problems whose terms are their `requests` */
    double allowance; /* seconds that may be spent; the caller adds to it */
    double grace;     /* further seconds that a sample may take, if it is the first or is due */
    bool injects;     /* for --inject: first flips a bit of each of the engine's results */
    px_rng rng;
    size_t verified; /* requests and terms so far */

    double credit; /* requests that were verified ahead of the share */
    double pace;   /* the reference's measured time over its estimate; 0 at first */
} px_verifier;

/* Inside a leader, after px_solve. A mismatch is PX_WRONG, with the result as its culprit, or the
 * first of the terms if there is one result. A sum that is not verified whole is sampled by a run
 * of its terms, which the engine sums again. */
bool px_verify(px_verifier *verifier, px_solver *solver, const px_problem *problem,
               px_error *error);

/* What the reference takes for a request, roughly and from its lengths alone. */
double px_reference_seconds(const px_workload *workload, const px_request *request);

#endif
