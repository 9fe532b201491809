/* Prepared terms. Copy j of a term is 2^(j * span) times its point, so the digits at the positions
 * p, span + p, 2 * span + p and so on all go into the buckets of p. Fewer sets of buckets are then
 * summed, which pays for wider windows (Brickell, Gordon, McCurley and Wilson 1992). */
#include "ops/msm/algorithms/parts.h"

/* Makes the further copies of a batch of terms. A point that reaches infinity drops out. */
static void shift_batch(px_summer *summer, const px_windows *w, size_t first, size_t count) {
    px_adder *adder = summer->adder;
    const size_t limbs = px_rows_per_value(adder) * adder->row_limbs;
    mp_limb_t *spare = summer->scratch[PX_FOR_POOL].memory;
    px_addition *doublings = summer->scratch[PX_FOR_SLOTS].memory;
    mp_limb_t **latest = (mp_limb_t **)(doublings + adder->batch);
    size_t *owners = (size_t *)(latest + adder->batch);
    size_t finite = 0;
    for (size_t i = first; i < first + count; i++) {
        const mp_limb_t *flag = px_scalar_of(w->terms, i) - 1;
        w->finite[i] = !adder->ops->negate || !*flag;
        latest[finite] = w->rows + i * limbs;
        owners[finite] = i;
        finite += w->finite[i];
    }
    const size_t steps = (w->copies - 1) * w->span;
    for (size_t step = 1; step <= steps && finite > 0 && !px_cancel_poll(summer->cancel); step++) {
        const bool kept = step % w->span == 0;
        mp_limb_t *copy = w->rows + step / w->span * w->terms->count * limbs;
        for (size_t i = 0; i < finite; i++) {
            mp_limb_t *passing = spare + (step % 2 * count + owners[i] - first) * adder->row_limbs;
            doublings[i] =
                (px_addition){kept ? copy + owners[i] * limbs : passing, latest[i], latest[i]};
        }
        adder->ops->add(adder, doublings, finite);
        const size_t doubled = finite;
        finite = 0;
        for (size_t i = 0; i < doubled; i++) {
            w->finite[owners[i]] += kept && doublings[i].r;
            latest[finite] = doublings[i].r;
            owners[finite] = owners[i];
            finite += doublings[i].r != NULL;
        }
        if (kept && finite > 0 && adder->ops->negate) {
            adder->ops->negate(adder, latest, finite);
        }
    }
}

px_status px_make_copies(px_summer *summer, px_windows *w) {
    const px_adder *adder = summer->adder;
    const size_t count = w->terms->count;
    if (!px_scratch_reserve(&summer->scratch[PX_FOR_POOL], 2 * adder->batch,
                            adder->row_limbs * sizeof(mp_limb_t)) ||
        !px_scratch_reserve(&summer->scratch[PX_FOR_SLOTS], adder->batch,
                            sizeof(px_addition) + sizeof(mp_limb_t *) + sizeof(size_t))) {
        return PX_FAILED;
    }
    for (size_t first = 0; first < count && !px_is_cancelled(summer->cancel);
         first += adder->batch) {
        shift_batch(summer, w, first, PX_MIN(count - first, adder->batch));
    }
    return PX_OK;
}

/* The sum of the low halves' multiples, plus the endomorphism of that of the high halves'. So the
 * copies need to reach only half as far. */
static bool sum_halves(px_horner *horner, px_windows w) {
    px_summer *summer = horner->summer;
    px_group *group = summer->group;
    const px_terms *whole = w.terms;
    px_terms half = *whole;
    half.scalar_limbs = px_limbs_for(group->split_bits + 1) - 1;
    const size_t limbs = px_record_limbs(&half);
    mp_limb_t *twisted = px_scratch_reserve(&summer->scratch[PX_FOR_TABLES],
                                            group->limbs + 2 * half.count * limbs, sizeof *twisted);
    if (!twisted) {
        return false;
    }
    mp_limb_t *low = twisted + group->limbs;
    for (size_t i = 0; i < half.count; i++) {
        mp_limb_t *k[] = {low + i * limbs, low + (half.count + i) * limbs};
        bool negative[2];
        k[0][limbs - 1] = k[1][limbs - 1] = 0;
        group->ops->split(group, k[0], k[1], negative, px_scalar_of(whole, i),
                          px_record_limbs(whole));
        for (int j = 0; j < 2; j++) {
            if (negative[j]) {
                mpn_neg(k[j], k[j], (mp_size_t)limbs);
            }
        }
    }
    w.terms = &half;
    half.records = low + half.count * limbs;
    px_horner high = {summer, twisted, 0, false};
    bool ok = px_pippenger(&high, &w);
    px_horner_end(&high);
    group->ops->twist(group, twisted, twisted);
    half.records = low;
    ok = ok && px_pippenger(horner, &w);
    px_horner_end(horner);
    group->ops->add(group, horner->sum, horner->sum, twisted);
    return ok;
}

bool px_sum_copies(px_horner *horner, const px_windows *w, bool split) {
    return split ? sum_halves(horner, *w) : px_pippenger(horner, w);
}
