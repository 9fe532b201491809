/* What each operation costs in a simulation: timing it on the host, and the file that keeps it.
 *
 * An operation's work is counted in units, such as doublings or limbs. Calls whose units lie
 * between the same two powers of two form a size class, which has one cost per unit. */
#ifndef PX_COSTS_H
#define PX_COSTS_H

#include <stdint.h>
#include <stdio.h>

#include "ranks/world.h"

/* ---- A simulated rank's clock, which advances only by what the rank is charged ---- */

/* The basic blocks of the engine's own logic that this rank has run and not yet paid for. */
extern uint64_t px_unpaid_blocks;

/* The seconds are those of the platform's usual host. A slower host takes longer over them. */
void px_charge(double seconds);

/* ---- Charging ---- */

/* px_alloc for the wrapped calls, which cannot report an error. It ends the program instead. */
void *px_must_allocate(size_t size);

typedef struct px_routine px_routine;

/* Collective. All ranks are one process, and share one table. Until then nothing is charged. */
void px_costs_share(const px_world *world);

/* The operation of this name, which lasts as long as the process. NULL before px_costs_share. */
__attribute__((format(printf, 1, 2))) px_routine *px_routine_named(const char *format, ...);

typedef enum {
    PX_NO_TRAIT,
    /* Its time depends on what the caches hold, and so says nothing of the host's speed. */
    PX_READS_TABLE,
    /* Each unit waits for the one before, so a unit costs at least what it does in the longest
     * calls. Short ones seem cheaper only because they overlap with reading the clock. */
    PX_CHAINED
} px_trait;
/* Returns the operation. */
px_routine *px_with_trait(px_routine *operation, px_trait trait);

/* True inside a charged call, whose cost includes whatever it calls, and before px_costs_share. */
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

/* Drops all costs and passes. */
void px_costs_clear(void);

/* Takes the costs of the file, and returns whether it had any. Lines that are not whole are left
 * out, and so are measured again. Costs `as_reference` are not put in force: the next
 * px_costs_adopt scales all of its own by one factor, to agree with them as far as both have the
 * same operations. */
bool px_costs_read(FILE *file, bool as_reference);
void px_costs_write(FILE *file);

#endif
