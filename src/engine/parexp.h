/* parexp: modular exponentiation and elliptic-curve kP, split across MPI ranks and threads.
 *
 * The code is variable-time: do not use it on production secrets. The library never prints or
 * exits. Wherever a function takes an `error`, it may be NULL.
 *
 * A function that takes a context is collective: every rank of the context calls it. Like
 * MPI_Reduce, it delivers its results on rank 0. Only rank 0's arguments are read, so the others
 * may pass NULL and 0 for all but the context, unless the terms are local. Every rank gets the same
 * status and message.
 *
 * One thread uses a context at a time, and separate contexts can run at once. On several ranks that
 * takes MPI_THREAD_MULTIPLE. At a lower level only the thread that started MPI may call, except
 * that MPI_THREAD_SERIALIZED lets any thread call while just one context has a communicator. Any
 * other call on several ranks is refused by the rank that makes it, as is one after MPI_Finalize.
 *
 * The caller may trap floating-point exceptions, or round in any mode. Its environment is in force
 * in its callbacks, and is restored when a call returns. */
#ifndef PAREXP_H
#define PAREXP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h> /* before gmp.h, which then declares its stream functions */

#include <gmp.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The values are the exit statuses of parexp-mpi. */
typedef enum {
    PAREXP_OK = 0,
    PAREXP_FAILED = 1,
    PAREXP_BAD_INPUT = 2,
    PAREXP_WRONG = 3,
    PAREXP_STOPPED = 5
} parexp_status;

typedef struct {
    parexp_status status;
    char message[1016]; /* the cause and the remedy */
    /* Of the request or term at fault, from 0; otherwise -1. Packing keeps the struct's size. */
    ptrdiff_t index __attribute__((packed, aligned(4)));
} parexp_error;

const char *parexp_version(void);
/* The MPI that the library was compiled for, such as "Open MPI 4.1.4". Calls no MPI function. */
const char *parexp_mpi_built_for(void);
/* How the MPI that it runs with describes itself. Works before MPI starts. */
void parexp_mpi_running(char *text, size_t size);

/* ---- Contexts ---- */

/* Keeps calibrations, threads and the latest set-up between calls. */
typedef struct parexp_context parexp_context;

/* Collective over the communicator whose Fortran handle this is: MPI_Comm_c2f(comm). It must be
 * an intracommunicator, and is duplicated. NULL on failure. */
parexp_context *parexp_open(int communicator, parexp_error *error);
/* One process, which need not have started MPI. */
parexp_context *parexp_open_alone(parexp_error *error);
/* After MPI_Finalize it frees only this rank's memory. Takes NULL too. */
void parexp_close(parexp_context *context);

/* Receives one line on rank 0: a warning, or else a plan that was chosen. Not collective. */
typedef void parexp_listener(void *data, bool warning, const char *line);
void parexp_listen(parexp_context *context, parexp_listener *listener, void *data);

/* Stopping a long call. It then returns PAREXP_STOPPED on every rank, with its results unchanged,
 * and the context can be used again. One rank's wish is enough. Neither function is collective. */

/* During a long call, `test` is asked about every 50 ms on the calling thread; true stops the call.
 * It must not use the context. NULL removes it. With a NULL context, the test is for the calling
 * thread's parexp_curve_open and parexp_curve_parse, which take seconds on a large curve. */
typedef bool parexp_stop_test(void *data);
void parexp_stop_when(parexp_context *context, parexp_stop_test *test, void *data);
/* Stops the call in progress, if there is one. Safe in a signal handler and from another thread. */
void parexp_stop(parexp_context *context);

/* Your own partition for the calls and plans that follow: the rising bit positions at which one
 * rank's part ends and the next begins. A count of 0 removes it. The cuts are copied. Only rank 0's
 * are used, and it is not collective. */
parexp_status parexp_set_cuts(parexp_context *context, const size_t *cuts, size_t count,
                              parexp_error *error);

/* From the next call on, rank 0 recomputes this share of the results, from 0 (the default) to 1, by
 * GMP and plain affine arithmetic, which are 3 to 200 times slower. The share carries over from
 * call to call. A long sum is sampled by that share of its terms. A mismatch fails the call with
 * PAREXP_WRONG. Not collective. */
parexp_status parexp_set_verify(parexp_context *context, double share, parexp_error *error);

/* The command line's axes. NULL and 0 mean `auto`, and so does a NULL method. */
typedef struct {
    const char *schedule;
    const char *recoding;
    const char *kernel;
    const char *coords;
    const char *formulas; /* "tuned" or "generic" */
    int window;
    int arity;
    int ranks;   /* at most this many; 0 for all */
    int threads; /* per rank; 0 for one, and -1 for every core that the rank may use */
} parexp_method;

/* ---- Exponentiation ---- */

/* result = base^exponent mod modulus, for any modulus >= 1. A negative exponent means the inverse.
 * `result` is initialised, and may be an operand. It is unchanged after a failure. */
parexp_status parexp_powmod(parexp_context *context, mpz_ptr result, mpz_srcptr base,
                            mpz_srcptr exponent, mpz_srcptr modulus, const parexp_method *method,
                            parexp_error *error);

typedef struct {
    mpz_ptr result;
    mpz_srcptr base, exponent, modulus;
} parexp_power;

parexp_status parexp_powmod_batch(parexp_context *context, const parexp_power *powers, size_t count,
                                  const parexp_method *method, parexp_error *error);

/* The same by the Chinese remainder theorem, which is several times faster. `factors` are the prime
 * factors of the modulus, which all the powers share, each as often as it divides it. They are
 * tested for primality, and the context remembers the latest four lists that passed. */
parexp_status parexp_powmod_crt(parexp_context *context, mpz_ptr result, mpz_srcptr base,
                                mpz_srcptr exponent, mpz_srcptr modulus, const mpz_srcptr *factors,
                                size_t factor_count, const parexp_method *method,
                                parexp_error *error);
parexp_status parexp_powmod_crt_batch(parexp_context *context, const parexp_power *powers,
                                      size_t count, const mpz_srcptr *factors, size_t factor_count,
                                      const parexp_method *method, parexp_error *error);

/* ---- Powers of machine words ---- */

/* base^exponent mod modulus, on the calling thread. A modulus of 0 gives UINT64_MAX. */
uint64_t parexp_powmod_word(uint64_t base, uint64_t exponent, uint64_t modulus);

typedef struct {
    const void *values; /* uint64_t, or int64_t if `is_signed` */
    ptrdiff_t step;     /* in words from one value to the next: 1 for an array, 0 for one value */
    bool is_signed;
} parexp_words;

/* As parexp_powmod_batch, on the `threads` of rank 0. The results must not overlap the operands,
 * and are arbitrary after a failure or a stop. */
parexp_status parexp_powmod_words(parexp_context *context, uint64_t *results, parexp_words bases,
                                  parexp_words exponents, parexp_words moduli, size_t count,
                                  int threads, parexp_error *error);

/* ---- Curves. Only the two functions that take a context are collective. ---- */

typedef struct parexp_curve parexp_curve;

/* A name or alias, "random:BITS" (which the seed decides) or a curve file's path. NULL on failure.
 */
parexp_curve *parexp_curve_open(const char *name, uint64_t seed, parexp_error *error);
/* From the text of a curve file. */
parexp_curve *parexp_curve_parse(const char *text, parexp_error *error);
/* Another handle, for points of the generator's subgroup. With "check", every call that computes on
 * it refuses other points. With "assume", they give wrong results. Either allows the endomorphism,
 * and reducing scalars by the order. "any" and NULL give a handle for every point of the curve. */
parexp_curve *parexp_curve_restrict(const parexp_curve *curve, const char *subgroup,
                                    parexp_error *error);
void parexp_curve_close(parexp_curve *curve); /* takes NULL too */

/* Views that last as long as the curve. */
typedef struct {
    const char *name;
    bool binary;                /* y^2 + xy = x^3 + ax^2 + b; otherwise y^2 = x^3 + ax + b */
    size_t bits;                /* of a coordinate */
    mpz_srcptr modulus, a, b;   /* the prime, or the polynomial with t^i as bit i */
    mpz_srcptr gx, gy;          /* NULL without a generator */
    mpz_srcptr order, cofactor; /* NULL unless known for certain */
} parexp_curve_info;

void parexp_curve_describe(parexp_curve_info *info, const parexp_curve *curve);

typedef struct {
    mpz_t x, y;
    bool infinity;
} parexp_point;

void parexp_point_init(parexp_point *point);
void parexp_point_clear(parexp_point *point);

/* "X,Y", "generator", "infinity", or octets in hexadecimal: those of SEC 1, and on their curves
 * those of Zcash, EIP-196 and EIP-2537. The point is checked against the curve. */
parexp_status parexp_point_parse(parexp_point *point, const parexp_curve *curve, const char *text,
                                 parexp_error *error);
/* The same for an array of initialised points, in vector lanes. None changes after a failure. */
parexp_status parexp_point_parse_batch(parexp_point *points, const parexp_curve *curve,
                                       const char *const *texts, size_t count, parexp_error *error);
/* Writes the point as a string, in a format of the command line: "hex", "decimal", "fixed", "sec1",
 * "compressed" or "evm". A `size` of the curve's bits + 16 is always enough. */
parexp_status parexp_point_format(char *text, size_t size, const parexp_curve *curve,
                                  const parexp_point *point, const char *format,
                                  parexp_error *error);
/* result = p + q, in plain affine arithmetic on this process. `result` may be an operand. */
parexp_status parexp_point_add(parexp_point *result, const parexp_curve *curve,
                               const parexp_point *p, const parexp_point *q, parexp_error *error);

/* result = scalar * point, for a scalar of any sign. A NULL point is the generator. `result` is
 * initialised, and may be the point. It is unchanged after a failure. */
parexp_status parexp_scalar_mult(parexp_context *context, parexp_point *result,
                                 const parexp_curve *curve, mpz_srcptr scalar,
                                 const parexp_point *point, const parexp_method *method,
                                 parexp_error *error);

typedef struct {
    parexp_point *result;
    const parexp_curve *curve;
    mpz_srcptr scalar;
    const parexp_point *point;
} parexp_multiple;

parexp_status parexp_scalar_mult_batch(parexp_context *context, const parexp_multiple *multiples,
                                       size_t count, const parexp_method *method,
                                       parexp_error *error);

/* ---- Fixed bases ---- */

/* A table of one base's powers, or of one point's multiples, that a context's ranks hold between
 * them. Every rank gets a handle, and passes its own to the functions below, which are collective
 * unless they say otherwise. parexp_close also closes the context's tables. */
typedef struct parexp_table parexp_table;

/* NULL and 0 leave a choice open, and so do NULL options. */
typedef struct {
    size_t exponent_bits; /* by default the modulus's or the order's; longer ones work, slowly */
    size_t requests;      /* expected in the table's whole life; by default 10,000 */
    size_t batch;         /* expected in one call; by default 1 */
    size_t memory;        /* at most, in bytes on each rank; by default 256 MiB */
    int ranks, threads;   /* as in parexp_method */
    const char *kernel;
    const char *kind;  /* "comb" or "bgmw" */
    const char *split; /* "bits", "requests" or "bits+requests", among all the ranks */
    int teeth;         /* the bits of one digit, at most 16 */
    size_t spacing;    /* at most, between a comb's teeth */
} parexp_table_options;

/* These build the table, and return NULL on failure. It keeps copies of its operands and curve. A
 * NULL point is the generator. */
parexp_table *parexp_table_open(parexp_context *context, mpz_srcptr base, mpz_srcptr modulus,
                                const parexp_table_options *options, parexp_error *error);
parexp_table *parexp_table_open_point(parexp_context *context, const parexp_curve *curve,
                                      const parexp_point *point,
                                      const parexp_table_options *options, parexp_error *error);
void parexp_table_close(parexp_table *table); /* takes NULL too */
/* For a garbage collector: gives up the handle without a collective call, from any thread. The
 * memory is freed during the context's next collective call. */
void parexp_table_abandon(parexp_table *table);

/* As parexp_powmod and parexp_scalar_mult, with the table's base. */
parexp_status parexp_table_powmod(parexp_table *table, mpz_ptr result, mpz_srcptr exponent,
                                  parexp_error *error);
parexp_status parexp_table_powmod_batch(parexp_table *table, const mpz_ptr *results,
                                        const mpz_srcptr *exponents, size_t count,
                                        parexp_error *error);
parexp_status parexp_table_scalar_mult(parexp_table *table, parexp_point *result, mpz_srcptr scalar,
                                       parexp_error *error);
parexp_status parexp_table_scalar_mult_batch(parexp_table *table, parexp_point *results,
                                             const mpz_srcptr *scalars, size_t count,
                                             parexp_error *error);

/* The table as it was first built. The names last as long as the handle. */
typedef struct {
    const char *kind, *kernel;
    const char *split; /* "serial", "bits", "requests" or "bits+requests" */
    int teeth;
    size_t spacing, exponent_bits;
    int slices, copies; /* it has their product of ranks or threads */
    size_t bytes;       /* on each rank */
    double build_seconds;
    double predicted_seconds; /* of one call */
    double repaid_after;      /* the requests that are predicted to save build_seconds */
} parexp_table_info;

/* Not collective. On ranks other than 0 every member is 0 or NULL, unless the terms are local. */
void parexp_table_describe(parexp_table_info *info, const parexp_table *table);

/* Without a handle, a batch whose requests all have one base gets a table, and so does a curve's
 * generator, where that pays. This limits all such tables to so many bytes on each rank, from the
 * next call on. The default is 256 MiB, and 0 turns them off. Not collective: rank 0's is used. */
void parexp_set_table_memory(parexp_context *context, size_t bytes);

/* ---- Multi-exponentiation and multi-scalar multiplication (MSM) ----
 *
 * The method's schedule is "serial", "terms", "windows" or "tiles", and its recoding is "straus",
 * "batched-straus" or "pippenger". `result` is initialised, and may be an operand. It is unchanged
 * after a failure. A message counts terms from 0. */

/* result = the product of bases[i]^exponents[i] mod modulus, for any modulus >= 1. A negative
 * exponent means the inverse. No terms give 1 mod modulus. */
parexp_status parexp_multi_powmod(parexp_context *context, mpz_ptr result, const mpz_srcptr *bases,
                                  const mpz_srcptr *exponents, size_t count, mpz_srcptr modulus,
                                  const parexp_method *method, parexp_error *error);

/* result = the sum of scalars[i] * points[i], for scalars of any sign. A NULL point is the
 * generator. No terms give infinity. */
parexp_status parexp_multi_scalar_mult(parexp_context *context, parexp_point *result,
                                       const parexp_curve *curve, const mpz_srcptr *scalars,
                                       const parexp_point *const *points, size_t count,
                                       const parexp_method *method, parexp_error *error);

/* Many of those at once, which for short ones is much faster. The lists have one request's terms
 * after another's, and counts[i] of them are for results[i]. A base that most requests share gets a
 * table where that pays. */
parexp_status parexp_multi_powmod_batch(parexp_context *context, const mpz_ptr *results,
                                        const mpz_srcptr *bases, const mpz_srcptr *exponents,
                                        const size_t *counts, size_t requests, mpz_srcptr modulus,
                                        const parexp_method *method, parexp_error *error);
parexp_status parexp_multi_scalar_mult_batch(parexp_context *context, parexp_point *results,
                                             const parexp_curve *curve, const mpz_srcptr *scalars,
                                             const parexp_point *const *points,
                                             const size_t *counts, size_t requests,
                                             const parexp_method *method, parexp_error *error);

/* The same for rank-local terms. Every rank passes the same modulus or curve, and its own terms, of
 * which it may have none. It sums them by its own method, whose `ranks` is 0, and only the partial
 * results travel. Rank 0 gets the total, and the others may pass a NULL result. A message names the
 * lowest rank that failed, and counts that rank's terms. */
parexp_status parexp_multi_powmod_local(parexp_context *context, mpz_ptr result,
                                        const mpz_srcptr *bases, const mpz_srcptr *exponents,
                                        size_t count, mpz_srcptr modulus,
                                        const parexp_method *method, parexp_error *error);
parexp_status parexp_multi_scalar_mult_local(parexp_context *context, parexp_point *result,
                                             const parexp_curve *curve, const mpz_srcptr *scalars,
                                             const parexp_point *const *points, size_t count,
                                             const parexp_method *method, parexp_error *error);

/* ---- Prepared bases and points ----
 *
 * A table of many bases or points, for many lists of exponents or scalars. They are checked once
 * and stay on the ranks, with shifted copies as far as those pay, so only the scalars travel. It is
 * closed, abandoned and described like any table. In its description, `teeth` is the window,
 * `copies` those of each base, `spacing` the bits between them and `slices` the processors. */

/* NULL and 0 leave a choice open, and so do NULL options. */
typedef struct {
    size_t exponent_bits; /* by default the modulus's or the order's; longer ones work, slowly */
    size_t requests;      /* lists that are expected in the table's whole life; by default 1,000 */
    size_t memory;        /* for the copies, in bytes on each rank; by default 256 MiB */
    /* If rank 0 sets this, each rank passes its own bases now and their exponents in each call, as
     * for parexp_multi_powmod_local. It describes its own share. */
    bool local;
    parexp_method method; /* the schedule is "serial" or "terms", and the recoding "pippenger" */
} parexp_prepared_options;

/* NULL on failure. The table keeps copies of its operands and curve. */
parexp_table *parexp_prepare_bases(parexp_context *context, const mpz_srcptr *bases, size_t count,
                                   mpz_srcptr modulus, const parexp_prepared_options *options,
                                   parexp_error *error);
parexp_table *parexp_prepare_points(parexp_context *context, const parexp_curve *curve,
                                    const parexp_point *const *points, size_t count,
                                    const parexp_prepared_options *options, parexp_error *error);

/* As parexp_multi_powmod and parexp_multi_scalar_mult, where `terms` must be the table's count. A
 * batch has `count` such lists, one after another. */
parexp_status parexp_table_multi_powmod(parexp_table *table, mpz_ptr result,
                                        const mpz_srcptr *exponents, size_t terms,
                                        parexp_error *error);
parexp_status parexp_table_multi_powmod_batch(parexp_table *table, const mpz_ptr *results,
                                              const mpz_srcptr *exponents, size_t terms,
                                              size_t count, parexp_error *error);
parexp_status parexp_table_multi_scalar_mult(parexp_table *table, parexp_point *result,
                                             const mpz_srcptr *scalars, size_t terms,
                                             parexp_error *error);
parexp_status parexp_table_multi_scalar_mult_batch(parexp_table *table, parexp_point *results,
                                                   const mpz_srcptr *scalars, size_t terms,
                                                   size_t count, parexp_error *error);

/* ---- Plans ---- */

/* Start from {.bits = n} or {.curve = curve}. */
typedef struct {
    const parexp_curve *curve;
    size_t bits;            /* of the modulus; ignored with a curve */
    size_t exponent_bits;   /* 0 for the modulus's or the order's length */
    double phi;             /* 0 to measure it */
    double density;         /* of non-zero digits; 0 for the recoding's own */
    bool message_given;     /* otherwise it is measured, given two ranks */
    double message_seconds; /* one way */
    /* Left open, the schedule is balanced, the recoding binary and `ranks` the paper's count. */
    parexp_method method;
} parexp_query;

/* The members are the keys of `parexp-mpi plan --json`. */
typedef struct {
    parexp_method method; /* resolved; `ranks` is the count planned for */
    size_t exponent_bits;
    double phi;
    bool phi_measured;
    double density;
    double doubling_seconds;
    double message_seconds;
    bool message_measured;
    int paper_ranks;
    int best_ranks;
    const double *points;
    size_t point_count;
    const size_t *cuts;
    size_t cut_count;
    double predicted_seconds;
    double predicted_speedup;
    double speedup_limit;
    void *storage;
} parexp_plan;

/* Free the plan whatever the status. */
parexp_status parexp_plan_make(parexp_context *context, parexp_plan *plan,
                               const parexp_query *query, parexp_error *error);
void parexp_plan_free(parexp_plan *plan);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
