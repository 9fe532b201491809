/* Timing methods against each other and the libraries, and counting their operations. */
#ifndef PX_BENCH_H
#define PX_BENCH_H

#include "base/stats.h"
#include "bench/libraries/library.h"
#include "ops/operation.h"

/* What the requests of a case are like. Only a workload's plain operation takes distinct moduli or
 * a shared base, and not both. */
typedef struct {
    const px_operation *operation;
    size_t size;          /* of its sample */
    bool distinct_moduli; /* each request has its own, of the length of the case's */
    bool
        shared_base; /* with no prepared table: a curve's generator, or else a new one each round */
    size_t exponent; /* of every request; 0 for random ones, or PX_PRIVATE_EXPONENT */
} px_variant;

/* The inverse of 65537, for a modulus of two primes. */
#define PX_PRIVATE_EXPONENT SIZE_MAX

/* Every combination of case, variant, batch and method. Impossible ones are skipped with the
 * reason. */
typedef struct {
    const px_workload *workload;
    const size_t *bits;      /* the cases of modexp and modmul */
    const px_domain *curves; /* the cases of kp */
    size_t case_count;
    const size_t *batches;
    size_t batch_count;
    const px_variant *variants;
    size_t variant_count;
    const px_args *args;      /* for the operations' own flags */
    const px_method *methods; /* with `ranks` and `threads` at least 1 */
    size_t method_count;
    size_t exponent_bits; /* 0 for the modulus's or the order's length */
    double density;       /* of non-zero digits; 0 for random scalars */
    uint64_t seed;
} px_grid;

/* One entry's line in the closing table. */
typedef struct px_bench_row px_bench_row;
struct px_bench_row {
    const px_library *library; /* NULL for parexp's own */
    parexp_routine routine;    /* of the library */
    px_method method;          /* resolved; for a library only its ranks and threads count */
    bool chosen;               /* `auto` chose this on every axis */
    int processors;            /* ranks times threads really used */
    const char *timing;
    char note[300]; /* a sentence about it, or empty */
    px_estimate seconds;
    px_estimate over_serial; /* speedup over the papers' baseline */
    const px_bench_row
        *fastest_library;     /* the fastest on at most as many ranks and threads, or NULL */
    px_estimate over_library; /* speedup over that */
    px_estimate chain_share;  /* the bare chain's time over this one */
    double model_speedup;     /* of a threaded kernel, by counted critical path; otherwise NAN */
};

typedef struct {
    const char *name; /* bit length or curve */
    size_t batch;
    px_variant variant;
    size_t rounds;
    const char *stopped_by; /* precision, seconds, rounds or signal */
    const px_bench_row *rows;
    size_t row_count;
} px_bench_table;

/* A request that an entry got wrong. */
typedef struct {
    const px_workload *workload;
    const px_request *request;
    size_t repeat;
    const px_value *expected;
    const px_value *found; /* NULL if the entry reported an error instead */
    size_t terms;          /* that start with `request` */
} px_wrong_result;

/* Called on rank 0, outside every timed region. Pointers last for the call. Any may be NULL. */
typedef struct {
    void *context;
    void (*started)(void *context, const char *folder);
    void (*skipped)(void *context, const char *name, const px_method *method, const char *reason);
    /* `done` is the estimated share of the whole run, from 0 to 1. */
    void (*progress)(void *context, const char *name, size_t rounds, double done);
    void (*table)(void *context, const px_bench_table *table);
    void (*wrong)(void *context, const px_wrong_result *wrong);
    /* Once for each library that is not installed and would be the stronger on one of the cases. */
    void (*missing)(void *context, const px_optional_library *library);
} px_bench_observer;

typedef struct {
    px_grid grid;
    const char *out;
    double precision;   /* half-width of the median's interval, as a share of it */
    double seconds;     /* per case */
    size_t rounds;      /* if not 0, exactly this many */
    size_t first_round; /* to continue an interrupted run with the inputs that it had left */
    bool trace;         /* also write trace.csv */
    int argc;
    char *const *argv;
    px_bench_observer observer;
} px_bench_config;

/* Collective. Only rank 0's configuration is read (others may pass NULL). Every rank returns the
 * same verdict and error. All libraries and contenders that are loaded take part. */
bool px_bench(px_solver *solver, const px_bench_config *config, px_error *error);

/* Not collective. Writes the header and rows of counts.csv: means over `rounds` seeded inputs, on
 * as many virtual ranks as each method asks for. An addition weighs `phi` doublings on the
 * critical path; 0 measures it. Only the observer's `skipped` is used. */
bool px_count(FILE *csv, const px_grid *grid, size_t rounds, double phi,
              const px_bench_observer *observer, px_error *error);

#endif
