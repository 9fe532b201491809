/* Rounds in which each of a team's first members writes a message that the others read. A member
 * publishes its message by px_team_arrive. It has two buffers, which it uses in turn: it reuses one
 * only after the others have published the round between, and so have finished reading it. */
#ifndef PX_EXCHANGE_H
#define PX_EXCHANGE_H

#include "base/limbs.h"
#include "base/limits.h"
#include "base/threads/team.h"

enum { PX_LINE_LIMBS = PX_CACHE_LINE / sizeof(mp_limb_t) };

/* The arguments of a field's `mul` that a team is carrying out. */
typedef struct {
    _Alignas(PX_CACHE_LINE) mp_limb_t *r;
    const mp_limb_t *a, *b;
    size_t times;
} px_team_call;

typedef struct {
    px_team *team;
    size_t members, limbs;
    size_t spacing; /* from one member's message to the next, with a gap against prefetching */
    mp_limb_t *buffers;
} px_exchange;

/* For messages of `limbs` limbs. The buffers become a part of `owner`, as by px_own. */
static inline px_exchange px_exchange_make(void *owner, px_team *team, size_t members,
                                           size_t limbs) {
    const size_t spacing = (px_ceil_div(limbs, PX_LINE_LIMBS) + 2) * PX_LINE_LIMBS;
    return (px_exchange){team, members, limbs, spacing,
                         px_own(owner, px_alloc_limbs(2 * members * spacing))};
}

/* Aligned to a cache line. Rounds may be counted up or down, and anew in each task. */
static inline void *px_exchange_message(const px_exchange *self, size_t member, size_t round) {
    return self->buffers + (round % 2 * self->members + member) * self->spacing;
}

/* Waits for all messages of the round that `member` has just published, and returns member 0's. */
static inline const void *px_exchange_receive(const px_exchange *self, int member, size_t round) {
    for (size_t sender = 0; sender < self->members; sender++) {
        if (sender != (size_t)member) {
            const mp_limb_t *message = px_exchange_message(self, sender, round);
            px_team_await(self->team, member, (int)sender);
            for (size_t i = 0; i < self->limbs; i += PX_LINE_LIMBS) {
                __builtin_prefetch(message + i);
            }
        }
    }
    return px_exchange_message(self, 0, round);
}

/* Whether the member has no part in the rounds. If so, this arrives for it as the others will. */
static inline bool px_exchange_sit_out(const px_exchange *self, int member, size_t rounds) {
    const bool idle = (size_t)member >= self->members;
    for (size_t i = 0; idle && i < rounds; i++) {
        px_team_arrive(self->team, member);
    }
    return idle;
}

#endif
