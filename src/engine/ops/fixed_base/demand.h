/* A base that serves many requests. Its tables follow the demand: it gets one, or a larger one,
 * when as many requests again as it has had would pay for that. All of this runs inside a leader.
 */
#ifndef PX_FIXED_BASE_H
#define PX_FIXED_BASE_H

#include "ops/fixed_base/choose.h"

/* A call of at least this many requests is a batch. */
enum { PX_SMALLEST_BATCH = 4 };

/* Single requests are best split by their bits, and batches by their requests and in the lanes. So
 * each of the two kinds of call has a table of its own. */
typedef struct {
    px_selection *table;      /* or NULL */
    size_t seen, next_review; /* in requests */
} px_table_demand;

typedef struct {
    px_domain domain;
    px_value base;
    px_table_spec spec;
    px_table_demand demands[2]; /* of single requests, and of batches */
    bool asked_for;  /* by the user, so a call without a table of its own kind takes the other */
    bool settled;    /* it keeps the one table that the user described */
    bool invertible; /* the base is known to have an inverse */
} px_fixed_base;

/* The operation, whose handle is a px_fixed_base and whose requests all have its base. */
extern const px_operation px_fixed_base_power;

/* Checks a base, and builds the table of a complete spec whether or not it pays. */
px_fixed_base *px_fixed_base_open(px_solver *solver, const px_table_spec *spec,
                                  const px_value *base, px_error *error);
/* Copies the spec, its domain and a canonical base, and builds nothing. px_free releases either. */
px_fixed_base *px_fixed_base_create(const px_table_spec *spec, const px_value *base,
                                    px_error *error);

/* The memory that its tables may take on rank 0. */
size_t px_fixed_base_bytes(const px_fixed_base *fixed);

/* The table for a call of this size, or NULL if it is to go without. */
px_selection *px_fixed_base_table(const px_fixed_base *fixed, size_t count);

/* Of the first `members` tasks, which have the base, this computes those that a table serves and
 * takes them off the batch. Both of the base's tables stay within `memory`, and with none the
 * demand is not reviewed. */
bool px_fixed_base_take(px_fixed_base *fixed, px_solver *solver, const px_problem *problem,
                        px_batch *tasks, size_t members, size_t memory, px_error *error);

/* The operation's `take_powers`. */
bool px_take_shared_base(px_solver *solver, const px_problem *problem, px_batch *tasks,
                         size_t place, px_error *error);

#endif
