#include <string.h>

#include "arith/recode/comb.h"
#include "ops/msm/algorithms/parts.h"

enum { DOUBLINGS_PER_POLL = 64 };

void *px_scratch_reserve(px_scratch *scratch, size_t count, size_t size) {
    if (!scratch->memory || count > scratch->bytes / size) {
        px_free(scratch->memory);
        scratch->memory = count < SIZE_MAX / size
                              ? px_alloc_entries(px_ceil_div(count * size, sizeof(mp_limb_t)))
                              : NULL;
        scratch->bytes = scratch->memory ? count * size : 0;
    }
    return scratch->memory;
}

void px_scratch_trim(px_scratch *scratch, size_t bytes) {
    if (scratch->bytes >= bytes) {
        px_free(scratch->memory);
        *scratch = (px_scratch){0};
    }
}

void px_summer_trim(px_summer *summer, size_t bytes) {
    for (size_t i = 0; i < PX_SUM_SCRATCHES; i++) {
        px_scratch_trim(&summer->scratch[i], bytes);
    }
}

static void double_down_to(px_horner *horner, size_t position) {
    px_double_polling(horner->summer->group, horner->sum, horner->position - position,
                      &(px_poller){horner->summer->cancel, DOUBLINGS_PER_POLL, 0});
}

void px_horner_add(px_horner *horner, const mp_limb_t *element, size_t position) {
    px_group *group = horner->summer->group;
    if (horner->filled) {
        double_down_to(horner, position);
        group->ops->add_prepared(group, horner->sum, horner->sum, element);
    } else {
        memcpy(horner->sum, element, group->limbs * sizeof *element);
    }
    horner->filled = true;
    horner->position = position;
}

px_status px_load_rows(px_summer *summer, mp_limb_t *rows, const px_terms *terms) {
    px_adder *adder = summer->adder;
    const size_t limbs = px_rows_per_value(adder) * adder->row_limbs;
    const size_t stride = px_record_limbs(terms);
    for (size_t first = 0; first < terms->count && !px_cancel_poll(summer->cancel);
         first += adder->batch) {
        const size_t count = PX_MIN(terms->count - first, adder->batch);
        const bool check = first < terms->unchecked.to && first + count > terms->unchecked.from;
        if (!adder->ops->load(adder, rows + first * limbs, terms->records + first * stride, stride,
                              count, check)) {
            return PX_BAD_INPUT;
        }
    }
    return PX_OK;
}

px_status px_sum_rows(px_horner *horner, px_windows *w, const px_msm_method *method) {
    const size_t bits = w->terms->high - w->terms->low;
    if (bits == 0 || px_is_cancelled(horner->summer->cancel)) {
        return PX_OK;
    }
    w->count = px_ceil_div(bits, (size_t)method->window);
    w->is_signed = horner->summer->adder->ops->negate != NULL;
    w->largest_digit = px_largest_digit((int)px_ceil_div(bits, w->count), w->is_signed);
    return (method->algorithm == PX_PIPPENGER ? px_pippenger : px_batched_straus)(horner, w)
               ? PX_OK
               : PX_FAILED;
}

static px_status sum_in_batches(px_horner *horner, const px_terms *terms,
                                const px_msm_method *method) {
    px_summer *summer = horner->summer;
    const size_t limbs = px_rows_per_value(summer->adder) * summer->adder->row_limbs;
    mp_limb_t *rows =
        px_scratch_reserve(&summer->scratch[PX_FOR_ROWS], terms->count, limbs * sizeof *rows);
    const px_status status = rows ? px_load_rows(summer, rows, terms) : PX_FAILED;
    return status == PX_OK ? px_sum_rows(horner, &(px_windows){terms, .rows = rows}, method)
                           : status;
}

/* The bits of the longest scalar. */
static size_t longest_scalar(const px_terms *terms) {
    for (size_t limb = terms->scalar_limbs; limb-- > 0;) {
        mp_limb_t any = 0;
        for (size_t i = 0; i < terms->count; i++) {
            any |= px_scalar_of(terms, i)[limb];
        }
        if (any) {
            return (limb + 1) * GMP_NUMB_BITS - (size_t)__builtin_clzll(any);
        }
    }
    return 0;
}

px_status px_msm_tile(px_summer *summer, mp_limb_t *sum, const px_terms *terms,
                      const px_msm_method *method) {
    px_horner horner = {summer, sum, 0, false};
    px_terms trimmed = *terms;
    trimmed.high =
        method->span ? method->span : longest_scalar(terms) + (summer->group->ops->neg != NULL);
    trimmed.high = PX_MIN(trimmed.high, terms->high);
    trimmed.low = PX_MIN(trimmed.low, trimmed.high);
    const px_status status = terms->count == 0                ? PX_OK
                             : method->algorithm == PX_STRAUS ? px_straus(&horner, &trimmed, method)
                             : method->span ? px_sum_copies(&horner, &trimmed, method)
                                            : sum_in_batches(&horner, &trimmed, method);
    if (horner.filled) {
        double_down_to(&horner, 0);
    } else {
        summer->group->ops->identity(summer->group, sum);
    }
    return status;
}
