#include "arith/group/ladder.h"

#include <string.h>

#include "base/limits.h"

struct px_ladder {
    px_ladder_steps steps;
    void *context;
    px_team *team;
    size_t limbs;
    size_t stride; /* whole cache lines */
    const mp_limb_t *k;
    size_t bits;
    /* Two pairs. A step reads one and writes the other, so one barrier is enough. */
    _Alignas(PX_CACHE_LINE) mp_limb_t points[];
};

px_ladder *px_ladder_create(const px_ladder_steps *steps, void *context, size_t limbs,
                            px_team *team) {
    const size_t line = PX_CACHE_LINE / sizeof(mp_limb_t);
    const size_t stride = px_ceil_div(limbs, line) * line;
    px_ladder *ladder = px_alloc(1, sizeof *ladder + 4 * stride * sizeof(mp_limb_t));
    if (ladder) {
        *ladder = (px_ladder){*steps, context, team, limbs, .stride = stride};
    }
    return ladder;
}

/* R0 or R1 when `left` bits remain. */
static mp_limb_t *point(px_ladder *ladder, size_t left, size_t which) {
    return ladder->points + (left % 2 * 2 + which) * ladder->stride;
}

static void climb(void *argument, int member) {
    px_ladder *ladder = argument;
    const int doubler = ladder->team ? 1 : 0;
    for (size_t i = ladder->bits; i-- > 0;) {
        const size_t bit = ladder->k[i / GMP_NUMB_BITS] >> (i % GMP_NUMB_BITS) & 1;
        if (member == 0) {
            ladder->steps.add(ladder->context, member, point(ladder, i, 1 - bit),
                              point(ladder, i + 1, 0), point(ladder, i + 1, 1));
        }
        if (member == doubler) {
            ladder->steps.dbl(ladder->context, member, point(ladder, i, bit),
                              point(ladder, i + 1, bit));
        }
        if (ladder->team && i > 0) {
            px_team_barrier(ladder->team, member);
        }
    }
}

void px_ladder_run(px_ladder *ladder, mp_limb_t *r0, mp_limb_t *r1, const mp_limb_t *k,
                   size_t bits) {
    if (ladder->steps.whole && !ladder->team) {
        ladder->steps.whole(ladder->context, (mp_limb_t *const[]){r0, r1}, k, bits);
        return;
    }
    const size_t size = ladder->limbs * sizeof *r0;
    ladder->k = k;
    ladder->bits = bits;
    memcpy(point(ladder, bits, 0), r0, size);
    memcpy(point(ladder, bits, 1), r1, size);
    px_team_run(ladder->team, climb, ladder);
    memcpy(r0, point(ladder, 0, 0), size);
    memcpy(r1, point(ladder, 0, 1), size);
}
