/* An operation is the engine's unit of extension: one folder or file, and one row in operations.c.
 * The commands, parexp.h, `plan`, `bench` and the law suite know operations only through this. */
#ifndef PX_OPERATION_H
#define PX_OPERATION_H

#include "base/rng.h"
#include "io/options.h"
#include "ops/axes.h"
#include "tune/cache.h"

typedef struct px_operation px_operation;

/* One call. */
typedef struct {
    const px_operation *operation;
    const px_workload *workload;
    px_method method;
    void *handle; /* the operation's own, such as a modulus's factors or a table; or NULL */
    const px_request *requests; /* their domains may differ */
    px_value *results;          /* initialised, and no operands */
    size_t count;               /* of results */
    size_t terms;               /* adjacent requests for each result, if the operation `combines` */
    const size_t *counts;       /* in place of `terms`, if the results have unequal numbers */
    bool checked;               /* every request is known to be sound */

    /* For benchmarks; 0 otherwise. */
    double density; /* of the scalars' non-zero digits */
    size_t repeat;  /* as in px_batch; only for the operations that have no flag */
} px_problem;

/* The work of one operation on one modulus or curve, as a benchmark or a test draws it. */
typedef struct {
    const px_workload *workload;
    px_domain domain;
    size_t size;         /* the value of the operation's flag; 1 for a switch */
    const px_args *args; /* its other flags */
    size_t bits;         /* of the scalars */
    bool prepared;       /* all results have the same bases, which stay on the ranks */
    bool local;          /* the ranks hold a share of each result's requests */
    size_t terms;        /* requests for each result: `size` if the operation `combines`, or 1 */

    /* The operation may set these, and change the modulus for another of its length. */
    bool one_base; /* every request has `base` */
    px_value base;
    void *handle;              /* its problems' own, unless it prepares one for each method */
    const mpz_srcptr *factors; /* `size` primes of the modulus; or NULL */
    const px_domain *part;     /* the largest of its tasks' domains, if they differ from this one */
} px_sample;

/* What `plan` was asked. */
typedef struct {
    FILE *out;
    const px_args *args;
    const px_workload *workload;
    const px_domain *domain; /* the curve, or a modulus of the length */
    px_method method;
    parexp_query query; /* its lengths and its costs; exponent_bits is not 0 */
} px_plan_request;

/* What a flag takes, for those who write command lines. */
typedef struct {
    const char *key;
    double least, most;
    const char *const *words; /* in place of that range; ends with NULL */
} px_flag_values;

/* Unless it says otherwise, a function runs inside a leader, and may be NULL. */
struct px_operation {
    /* The workloads that it computes, each with the flag that asks that command for it. A
     * workload's first operation makes the command, and needs no flag. */
    struct {
        const px_workload *workload;
        px_option flag;
    } commands[2];
    bool combines;                    /* many requests of one domain make one result */
    const px_executor_type *executor; /* NULL if it only uses those of others */
    const px_object_type *object;     /* what else it keeps on the ranks; or NULL */

    /* ---- Computing ---- */

    bool (*solve)(px_solver *solver, const px_problem *problem, px_error *error); /* not NULL */
    /* In place of the workload's check. One that `combines` checks as it computes. */
    bool (*check)(const px_problem *problem, const px_request *request, px_error *error);
    /* For px_verify, if the operation `combines` and the handle holds the terms: a request that
     * points to the numbers of one term. They are counted on from result to result. */
    px_request (*view_term)(const void *handle, size_t index);
    /* For px_solve_by_tasks, in place of the workload's reduction to one task. */
    size_t (*tasks_per_request)(const void *handle);
    void (*split)(const void *handle, px_request *tasks, const px_request *request);
    void (*join)(void *handle, px_value *answer, const px_request *request, px_value *results);
    /* Computes those of another operation's powers that it is faster at, and takes them off the
     * front of the batch. `place` is that of their base in a sum of several terms, or else 0. */
    bool (*take_powers)(px_solver *solver, const px_problem *problem, px_batch *tasks, size_t place,
                        px_error *error);

    /* ---- Handles, which px_free releases ---- */

    /* Sets the problem's from a command's flags and the domain of its first request. */
    bool (*read_handle)(px_problem *problem, const px_args *args, px_error *error);
    /* Sets that of a problem for one method and count, if the sample's cannot serve all. */
    bool (*prepare)(px_problem *problem, px_solver *solver, const px_sample *sample,
                    px_error *error);
    /* Before each call on seeded work, untimed: puts on the ranks what the sample has there. It may
     * set the problem's, which then serves the later calls. */
    bool (*place)(px_problem *problem, px_solver *solver, const px_sample *sample, px_error *error);

    /* ---- The command line ---- */

    /* Its schedules and recodings, with a NULL name past the last. */
    px_choice (*choice_at)(px_axis axis, size_t index);
    /* The first flag of each table asks for the operation, and the others need that one. */
    const px_option *plan_options, *bench_options;
    bool (*print_plan)(px_solver *solver, const px_plan_request *request, px_error *error);

    /* ---- Seeded work ---- */

    struct {
        const char *column; /* in records, for the sample's size */
        size_t absent;      /* what that holds for other work */
        size_t most;        /* 0 if the flag is a switch */
        const char *words;  /* for a heading; a format that may take the size */
    } size;
    const px_flag_values *values; /* of its other flags; ends with a NULL key */
    /* Refuses, without a leader, a size or flags that make no sense for a modulus of this length.
     */
    bool (*check_sample)(size_t bits, size_t size, const px_args *args, px_error *error);
    /* May set the sample's handle. It needs no leader, like the two below. */
    bool (*open_sample)(px_sample *sample, px_rng rng, px_error *error);
    /* Sets the bases of one result's requests, which then stay while the scalars change. */
    void (*draw_bases)(const px_sample *sample, px_request *terms, px_rng rng);
    /* The result for such requests, from the same `rng`, by other means than `solve`. */
    void (*sample_answer)(const px_sample *sample, px_value *answer, const px_request *terms,
                          px_rng rng);
};

extern const px_operation *const px_operations[]; /* ends with NULL */

/* How many requests make this result. */
static inline size_t px_terms_of(const px_problem *problem, size_t result) {
    if (!problem->operation->combines) {
        return 1;
    }
    return problem->counts ? problem->counts[result] : problem->terms;
}

bool px_operation_serves(const px_operation *operation, const px_workload *workload);
/* The operation that a workload's command runs when no flag asks for another. */
const px_operation *px_plain_operation(const px_workload *workload);
/* Each workload that has a command; NULL just past the last. */
const px_workload *px_workload_at(size_t index);

/* Collective: a solver that can run every operation. The world must outlive it. */
px_solver *px_solver_open(px_world *world, px_error *error);
/* The same on a world of this rank alone, which it owns. */
px_solver *px_solver_open_alone(px_error *error);

/* Inside a leader: checks the requests and computes the results. A call like an earlier one
 * allocates nothing and plans nothing. */
bool px_solve(px_solver *solver, const px_problem *problem, px_error *error);

/* Starts the JSON object that `plan` prints, with the members that every plan has, and those of
 * the method unless it is NULL. */
px_json px_plan_json(const px_plan_request *request, const px_method *method);

#endif
