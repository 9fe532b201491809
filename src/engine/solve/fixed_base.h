/* A base that serves many requests. Its tables follow the demand: it gets one, or a larger one,
 * when as many requests again as it has had would pay for that. */
#ifndef PX_FIXED_BASE_H
#define PX_FIXED_BASE_H

#include "run/table.h"
#include "solve/table_choice.h"

/* A call of at least this many requests is a batch. */
enum { PX_SMALLEST_BATCH = 4 };

/* Single requests are best split by their bits, and batches by their requests and in the lanes. So
 * each of the two kinds of call has a table of its own, unless the other's serves it as well. */
typedef struct {
    px_base_table *table;
    bool borrows;
    size_t seen, next_review; /* in requests */
} px_table_demand;

struct px_fixed_base {
    px_domain domain;
    px_value base;
    px_table_wish wish;
    px_table_demand singles, batches;
    bool settled; /* it keeps the one table that the user described */
};

/* Copies the wish, its domain and the canonical base. NULL if out of memory. */
px_fixed_base *px_fixed_base_create(const px_table_wish *wish, const px_value *base);
/* Not collective: it leaves the tables to the solver. Takes NULL too. */
void px_fixed_base_free(px_fixed_base *fixed);

/* The memory of its tables on one rank. */
size_t px_fixed_base_bytes(const px_fixed_base *fixed);

/* The rest run inside a leader. */

/* Builds the table that the wish describes, whether or not it pays. */
bool px_fixed_base_build(px_fixed_base *fixed, px_table_choice *choice, px_solver *solver,
                         px_error *error);
/* Gives the tables' memory back on all ranks. */
void px_fixed_base_release(px_fixed_base *fixed);

/* Counts a call of `count` requests. True if it is time for px_fixed_base_review. */
bool px_fixed_base_count(px_fixed_base *fixed, size_t count);

/* Builds a table for calls of this size if it pays, given that at least `expected` requests will
 * come. They would otherwise be computed among `company` requests in all. Both tables stay within
 * `memory`. It fails only if the call is stopped. */
bool px_fixed_base_review(px_fixed_base *fixed, px_solver *solver, size_t count, size_t expected,
                          size_t company, size_t memory, px_error *error);

/* The table for a call of this size, or NULL if it is to go without. */
px_base_table *px_fixed_base_table(px_fixed_base *fixed, size_t count);

#endif
