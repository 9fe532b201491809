/* What each operation costs in a simulation: timing it on the host, and the file that keeps it.
 *
 * An operation's work is counted in units, such as doublings or limbs. Calls whose units lie
 * between the same two powers of two form a size class, which has one cost per unit. */
#ifndef PX_COSTS_H
#define PX_COSTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef struct px_routine px_routine;

/* All ranks are one process, and share one table. */
typedef struct px_cost_table px_cost_table;
px_cost_table *px_cost_table_create(void);
/* Until a rank has called this, it is charged nothing. */
void px_costs_use(px_cost_table *table);

/* The operation of this name, which lasts as long as the process. NULL before px_costs_use. */
__attribute__((format(printf, 1, 2))) px_routine *px_routine_named(const char *format, ...);

/* True inside a charged call, whose cost includes whatever it calls, and before px_costs_use. */
extern bool px_charging_paused;

/* Bracket one call, while charging is not paused. An operation that has no cost yet is charged
 * its time on the host. A NULL operation is free. `size`, unless it is 0, selects the class in
 * place of the units. */
void px_call_begin(px_routine *operation, size_t units, size_t size);
void px_call_end(void);

/* ---- Measuring ---- */

/* A pass times every call of every rank, until its end. The passes of a rehearsal may meet a host
 * of different speeds, so only the ratios within a pass count. */
typedef enum {
    PX_PLANNING_PASS, /* its times are rough, and rough costs are enough for it */
    PX_TRIAL_PASS,    /* a cold round: its times are rough, but it needs costs from rounds */
    PX_ROUND_PASS
} px_pass_kind;
void px_pass_begin(void);
/* While a pass is held, it leaves the calls out. */
void px_pass_hold(bool held);
/* Returns whether the costs in force were enough for the pass. */
bool px_pass_end(px_pass_kind kind);

/* Gives costs to the classes that the passes have timed and that had none. A cost from rounds also
 * replaces one from planning alone. Then drops the passes. */
void px_costs_adopt(void);

/* Drops all costs and passes, and takes the costs of the file, which may be NULL. Returns whether
 * it had any. Lines that are not whole are left out, and so are measured again. */
bool px_costs_read(FILE *file);
/* While there are no costs: the next px_costs_adopt scales all of its own by one factor, so that
 * they agree with these as far as both have the same operations. Returns whether the file had any.
 */
bool px_costs_read_reference(FILE *file);
void px_costs_write(FILE *file);

#endif
