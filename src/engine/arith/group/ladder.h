/* The loop of the x-only Montgomery ladder, on one thread or two, for either kind of curve. */
#ifndef PX_LADDER_H
#define PX_LADDER_H

#include "base/limbs.h"
#include "base/threads/team.h"

/* The halves of a step, on x-only points. r is never an operand. Two members run at once, so
 * `member` (0 or 1) tells whose scratch space to use. Without a team it is always 0. */
typedef struct {
    /* r = a + b, where b - a is the base. */
    void (*add)(void *context, int member, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    void (*dbl)(void *context, int member, mp_limb_t *r, const mp_limb_t *a);
    /* If set, it does all of px_ladder_run when there is no team. */
    void (*whole)(void *context, mp_limb_t *const r[2], const mp_limb_t *k, size_t bits);
} px_ladder_steps;

typedef struct px_ladder px_ladder;

/* For points of `limbs` limbs. The team, which may be NULL, is not owned: its member 0 adds and
 * its member 1 doubles, with one synchronisation per bit. NULL if memory is short. */
px_ladder *px_ladder_create(const px_ladder_steps *steps, void *context, size_t limbs,
                            px_team *team);

/* Turns (r0, r1) = (O, P) into (kP, (k + 1)P), for k < 2^bits. */
void px_ladder_run(px_ladder *ladder, mp_limb_t *r0, mp_limb_t *r1, const mp_limb_t *k,
                   size_t bits);

#endif
