/* What the files behind parexp.h share. */
#ifndef PX_API_H
#define PX_API_H

#include "arith/curve/curve.h"
#include "base/floats.h"
#include "io/curve/curves.h"
#include "ops/crt/factors.h"
#include "ops/local.h"
#include "ops/verify.h"

/* A call's requests only point to the caller's numbers. The memory serves call after call. */
typedef struct {
    px_request *requests;
    px_domain *moduli;
    px_value *results; /* initialised; they own the other two */
} px_api_views;

/* One call of an entry point, from px_api_begin to px_api_end. */
typedef struct {
    px_floats floats; /* the caller's */
    px_error cause;
} px_api_call;

typedef struct {
    parexp_stop_test *test;
    void *data;
} px_api_stop;

/* The open contexts that have a communicator. */
extern atomic_int px_api_mpi_contexts;

struct parexp_context {
    bool has_communicator;
    px_api_call *call; /* while one is in progress */
    parexp_listener *listener;
    void *listener_data;
    px_api_stop stop;
    px_world *world;
    px_solver *solver;
    int every_core; /* the threads that -1 stands for */
    px_api_views views;
    px_verifier verifier;
    size_t *cuts;
    size_t cut_count;
    px_crt *factor_lists[4]; /* the latest that passed; NULL in an empty place */
    size_t next_factor_list;
    parexp_table *tables; /* a list */
    atomic_bool has_abandoned;
    size_t opened_tables;
    px_local local;
};

/* Every rank has the handle, in its context's list. Only rank 0's holds something, unless the
 * terms are local. */
struct parexp_table {
    parexp_context *context;
    parexp_table *next;
    atomic_bool abandoned;
    size_t number; /* the same on every rank */
    bool local;
    const px_workload *workload;
    bool of_terms;
    void *held;      /* its own: a px_prepared if it is of terms, and otherwise a px_fixed_base */
    px_method label; /* that the names of `info` point into */
    parexp_table_info info;
};

/* Frees this rank's abandoned handles, or all if the solver is closing. Otherwise rank 0 also
 * orders the other ranks to free their tables, so a collective call must be in progress or follow
 * at once. */
void px_api_tables_sweep(parexp_context *context);

struct parexp_curve {
    px_domain domain;
};

/* Every entry point that computes or calls MPI stands between these two. The first sets the default
 * floating-point environment, and refuses a context whose MPI this thread may not call now;
 * `context` may be NULL. The second follows in either case. It restores the caller's environment
 * and hands over the verdict; `error` may be NULL. */
bool px_api_begin(px_api_call *call, parexp_context *context);
parexp_status px_api_end(px_api_call *call, bool ok, parexp_error *error);

/* Inside a call: runs `read` so that the thread's test for curves can stop it. */
typedef bool px_curve_reader(px_domain *curve, const char *text, const void *detail,
                             px_error *error);
bool px_api_read_curve(px_api_call *call, px_curve_reader *read, px_domain *curve, const char *text,
                       const void *detail);

/* Refuses a NULL argument. */
#define px_api_given(pointer, name, error)                                                         \
    ((pointer) || px_bad_input((error), "the %s is NULL; pass one", (name)))

/* A whole collective call, from px_api_begin to px_api_end: see px_solver_call. */
parexp_status px_api_lead(parexp_context *context, px_leader *leader, bool everywhere,
                          void *argument, parexp_error *error);

/* A call of any operation. The entry point's own arguments follow it in one struct. */
typedef struct px_api_work px_api_work;
struct px_api_work {
    parexp_context *context;
    const px_operation *operation;
    const px_workload *workload;
    size_t count; /* of results */
    const parexp_method *method;
    /* Makes the context's views, or else the problem's handle, point to the caller's numbers. */
    bool (*view)(px_api_work *work, px_problem *problem, px_error *error);
    /* Takes the numbers of one result. */
    void (*deliver)(const px_api_work *work, size_t index, px_value *result);
    bool local; /* each rank has requests of its own, and the results are their sums */
};

/* For a px_api_work, and on every rank if that is local. Results are handed over only at the end,
 * since any of them may be another request's operand. */
px_leader px_api_solve;

/* The arguments of a call that sums terms, or that opens or uses a table. */
typedef struct {
    px_api_work work;
    parexp_table *table;  /* that holds the bases or points, if the caller gives none */
    size_t count;         /* of each result's terms, */
    const size_t *counts; /* unless these are given */
    const mpz_srcptr *scalars;
    const mpz_srcptr *bases;
    mpz_srcptr modulus;
    const mpz_ptr *products; /* the results for residues */
    const parexp_curve *curve;
    const parexp_point *const *points;
    parexp_point *sums;   /* those on a curve */
    const void *options;  /* of a table that is being opened, */
    px_leader *build;     /* what sets its contents, given this struct, */
    parexp_table *opened; /* and that table */

    const px_domain *domain; /* the checks set it, unless there is a `table` */
    px_domain residues;
} px_api_terms;

/* Inside a leader: refuse NULL arguments of an opening, and of a call that has results. */
bool px_api_check_bases(px_api_terms *terms, px_error *error);
bool px_api_check_terms(px_api_terms *terms, px_error *error);
/* Whole collective calls. The first is in the context of the table, if there is one. */
parexp_status px_api_solve_terms(px_api_terms *terms, parexp_error *error);
parexp_table *px_api_open_table(parexp_context *context, const px_workload *workload,
                                px_leader *build, px_api_terms *terms, parexp_error *error);

/* Whether every number is a machine word, and the method leaves all but the threads open. */
bool px_api_suits_words(const px_api_work *work, const parexp_power *powers, px_error *error);
/* Inside a leader: computes such powers. */
bool px_api_word_powers(const px_api_work *work, const parexp_power *powers, px_error *error);

static inline int px_api_threads(const parexp_context *context, int threads) {
    return threads == -1 ? context->every_core : threads;
}

bool px_api_method(px_method *r, parexp_context *context, const parexp_method *method,
                   px_error *error);

/* Makes r point to the numbers of the point, or of the curve's generator if that is NULL. */
static inline bool px_api_view_point(px_value *r, const px_domain *curve, const parexp_point *point,
                                     px_error *error) {
    *r = point ? *point : (px_value){{*curve->gx}, {*curve->gy}, false};
    /* Without a generator this only says so, and writes nothing. */
    return point || curve->has_generator || px_curve_generator(r, curve, error);
}

/* Takes the value's numbers. */
void px_api_point_out(parexp_point *r, px_value *value);

#endif
