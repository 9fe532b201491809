/* The schedule that runs a user's split, from the steps that bench/split has recorded and checked.
 */
#ifndef PX_SPLIT_STEPS_H
#define PX_SPLIT_STEPS_H

#include "ops/power/schedules/schedule.h"

/* bench/split/recorder.py has the same numbers. */
typedef enum {
    PX_STEP_END,
    PX_STEP_MULTIPLY,
    PX_STEP_DOUBLE,
    PX_STEP_ADD,
    PX_STEP_NEGATE,
    PX_STEP_IDENTITY,
    PX_STEP_SEND,
    PX_STEP_RECEIVE,
    PX_STEP_BASE,
    PX_STEP_COPY
} px_step_kind;

/* A request's steps on one rank run from its BASE to its END. Sent between ranks by memcpy. */
typedef struct {
    uint8_t kind, window;
    bool prepared;      /* x is */
    uint32_t r, x, y;   /* the result and the operands, as places among the worker's elements */
    uint32_t low, high; /* of the scalar's bits */
    uint32_t n;         /* doublings, or the other rank */
} px_step;

extern const px_schedule px_split;

/* Takes the packet over. It has the steps of each request of a batch in turn, or of one request if
 * those serve for all. */
bool px_worker_take_steps(px_worker *worker, px_packet *steps, px_error *error);

#endif
