/* What a request means: its operands, its check and a reference answer. */
#ifndef PX_WORKLOAD_H
#define PX_WORKLOAD_H

#include "arith/curve/domain.h"

/* One of a request's numbers, as a flag of the command line and a column of a file. */
typedef struct {
    const char *name;
    const char *symbol; /* what the help calls its value */
    const char *help;
} px_operand;

enum { PX_SCREENED_REQUESTS = 1024 };

/* A task is a request for k * base in its domain's group, with a canonical base and k >= 0. On a
 * curve whose order is known, k is below px_scalar_modulus. */
typedef struct {
    const char *name;    /* of the command, and in records */
    const char *summary; /* for the help: in upper case at first, and without a full stop */
    const char *usage;   /* the flags that state one request */
    const char *example; /* a whole command line */
    /* The base, k and the modulus. On curves: the curve, the scalar and the point. */
    px_operand operands[3];
    bool on_curves;
    bool no_exponent;        /* k is a second factor */
    const char *bench_sizes; /* the default of `bench --bits` or `bench --curve` */

    /* Refuses a request that has no answer or is past a limit. */
    bool (*check)(const px_request *request, px_error *error);
    /* Tells which of up to PX_SCREENED_REQUESTS are sure to pass that, sooner than `check` could
     * one by one. May be NULL. */
    void (*screen)(const px_request *requests, size_t count, bool *sound);
    /* Sets the initialised task that has the request's answer. NULL if no one task has. */
    void (*reduce)(px_request *task, const px_request *request);
    /* The answer by plain means, for checking timed results: the request has the form of a
     * task, and `answer` is not its base. */
    void (*reference)(px_value *answer, const px_request *request);
} px_workload;

extern const px_workload px_modexp, px_kp, px_modmul;

/* The reference answer, `repeat` times over, with each answer as the next base. */
void px_reference(px_value *answer, const px_workload *workload, const px_request *request,
                  size_t repeat);

/* For the workloads' own use. */

bool px_check_length(const char *what, const mpz_t x, size_t most_bits, px_error *error);
bool px_check_modulus(const px_request *request, px_error *error);
/* The `check` and `reduce` of modexp. */
bool px_check_power(const px_request *request, px_error *error);
void px_reduce_power(px_request *task, const px_request *request);

#endif
