/* Terms with copies. Copy j of a term is 2^(j * span) times its point, so the digits at the
 * positions p, span + p, 2 * span + p and so on all go into the buckets of p. Fewer sets of buckets
 * are then summed, which pays for wider windows (Brickell, Gordon, McCurley and Wilson 1992).
 *
 * With the endomorphism, the upper half of the copies are the images of the lower half, and cost no
 * doublings. So even terms that are not prepared can afford a second copy. */
#include "ops/msm/algorithms/parts.h"

/* Gives a batch of terms so many copies. A point that reaches infinity drops out. */
static void shift_batch(px_summer *summer, const px_windows *w, size_t copies, size_t first,
                        size_t count) {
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
    const size_t steps = (copies - 1) * w->span;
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

static px_status make_copies(px_summer *summer, const px_windows *w, bool split) {
    px_adder *adder = summer->adder;
    const size_t count = w->terms->count;
    const size_t limbs = px_rows_per_value(adder) * adder->row_limbs;
    const size_t shifted = w->copies >> split;
    const bool has_room =
        px_scratch_reserve(&summer->scratch[PX_FOR_POOL], 2 * adder->batch,
                           adder->row_limbs * sizeof(mp_limb_t)) &&
        px_scratch_reserve(&summer->scratch[PX_FOR_SLOTS], adder->batch,
                           sizeof(px_addition) + sizeof(mp_limb_t *) + sizeof(size_t));
    const px_status status = has_room ? px_load_rows(summer, w->rows, w->terms) : PX_FAILED;
    for (size_t first = 0; status == PX_OK && first < count && !px_cancel_poll(summer->cancel);
         first += adder->batch) {
        const size_t some = PX_MIN(count - first, adder->batch);
        shift_batch(summer, w, shifted, first, some);
        for (size_t copy = 0; split && copy < shifted; copy++) {
            mp_limb_t *rows = w->rows + (copy * count + first) * limbs;
            adder->ops->twist(adder, rows + shifted * count * limbs, rows, some);
        }
        for (size_t i = first; i < first + some; i++) {
            w->finite[i] <<= split; /* in a subgroup of odd order, all are finite or none */
        }
    }
    return status;
}

/* Replaces each k0 + k1 lambda by k0 + k1 2^reach, in two's complement. */
static bool split_scalars(px_summer *summer, px_terms *terms, size_t reach) {
    const size_t limbs = px_limbs_for(2 * reach), skipped = reach / GMP_NUMB_BITS;
    mp_limb_t *high =
        px_scratch_reserve(&summer->scratch[PX_FOR_TABLES], terms->count + 1, limbs * sizeof *high);
    if (!high) {
        return false;
    }
    memset(high, 0, (terms->count + 1) * limbs * sizeof *high);
    for (size_t i = 0; i < terms->count; i++) {
        mp_limb_t *k = high + (i + 1) * limbs;
        bool negative[2];
        summer->group->ops->split(summer->group, k, high, negative, px_scalar_of(terms, i),
                                  terms->scalar_limbs + !terms->flat_limbs);
        if (negative[0]) {
            mpn_neg(k, k, (mp_size_t)limbs);
        }
        (negative[1] ? mpn_submul_1 : mpn_addmul_1)(k + skipped, high, (mp_size_t)(limbs - skipped),
                                                    (mp_limb_t)1 << reach % GMP_NUMB_BITS);
    }
    terms->records = high + limbs;
    terms->flat_limbs = 0;
    terms->scalar_limbs = limbs - 1;
    return true;
}

px_status px_sum_copies(px_horner *horner, const px_terms *given, const px_msm_method *method) {
    px_summer *summer = horner->summer;
    px_terms terms = *given;
    px_windows w = {&terms, .copies = px_copies_of(method), method->span};
    const size_t limbs = w.copies * px_rows_per_value(summer->adder) * summer->adder->row_limbs;
    w.rows = px_scratch_reserve(method->copies ? terms.held : &summer->scratch[PX_FOR_ROWS],
                                terms.count, limbs * sizeof *w.rows + sizeof *w.finite);
    if (!w.rows) {
        return PX_FAILED;
    }
    w.finite = (size_t *)(w.rows + terms.count * limbs);
    const px_status status = terms.flat_limbs ? make_copies(summer, &w, method->split) : PX_OK;
    if (status != PX_OK || (terms.flat_limbs && method->copies)) {
        return status;
    }
    return !method->split || split_scalars(summer, &terms, w.copies / 2 * w.span)
               ? px_sum_rows(horner, &w, method)
               : PX_FAILED;
}
