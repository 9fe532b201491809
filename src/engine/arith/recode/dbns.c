/* The greedy double-base chain (Dimitrov, Imbert and Mishra 2005): k is a signed sum of terms
 * 2^a 3^b whose exponents never rise. */
#include <math.h>

#include "arith/recode/multiplier.h"

typedef struct {
    long twos, threes;
} term;

/* The term nearest to k within the bounds; of two equally near, the smaller. The search runs on
 * doubles, which are exact for small k. A near tie between large terms may go either way, and
 * both are right, since the remainder is computed exactly. */
static term nearest_term(const mpz_t k, term bound) {
    long scale = 0;
    const double target = mpz_get_d_2exp(&scale, k); /* in [1/2, 1) */
    term best = {0, 0};
    double best_value = 0;
    double power = 0.5; /* 3^threes = power * 2^power_scale, with power in [1/2, 1) */
    long power_scale = 1;
    for (long threes = 0; threes <= bound.threes && power_scale <= scale + 1; threes++) {
        const long below = scale - power_scale - (power > target);
        for (long wanted = below; wanted <= below + 1; wanted++) {
            const long twos = PX_MAX(0, PX_MIN(wanted, bound.twos));
            const double value = ldexp(power, (int)(twos + power_scale - scale));
            const double gain = fabs(target - best_value) - fabs(target - value);
            if (gain > 0 || (gain == 0 && value < best_value)) {
                best = (term){twos, threes};
                best_value = value;
            }
        }
        int shift = 0;
        power = frexp(3 * power, &shift);
        power_scale += shift;
    }
    return best;
}

/* r = 2^twos * 3^threes * r. */
static void scale_by(px_multiplier *m, mp_limb_t *r, long twos, long threes) {
    px_group *group = m->group;
    px_double_in_place(group, r, (size_t)twos);
    for (long i = 0; i < threes; i++) {
        group->ops->dbl(group, m->spare, r, 1);
        group->ops->add(group, r, r, m->spare);
    }
}

static term first_bound(const mpz_t k, mpz_t reach) {
    term bound = {(long)px_ceil_div(3 * px_bit_length(k), 5), 0};
    mpz_set_ui(reach, 0);
    mpz_setbit(reach, (mp_bitcnt_t)bound.twos);
    for (; mpz_cmp(reach, k) < 0; bound.threes++) {
        mpz_mul_ui(reach, reach, 3);
    }
    return bound;
}

void px_dbns_multiply(px_multiplier *m, mp_limb_t *r, const mp_limb_t *base, px_bits k) {
    mpz_ptr rest = m->numbers[0];
    mpz_ptr value = m->numbers[1];
    px_limbs_to_mpz(rest, k.limbs, px_limbs_for(k.length));
    term last = first_bound(rest, value);
    bool negative = false;
    for (bool first = true; mpz_sgn(rest) != 0; first = false) {
        const term next = nearest_term(rest, last);
        if (!first) {
            scale_by(m, r, last.twos - next.twos, last.threes - next.threes);
        }
        px_accumulate(m->group, r, base, negative, first, m->spare);
        mpz_ui_pow_ui(value, 3, (unsigned long)next.threes);
        mpz_mul_2exp(value, value, (mp_bitcnt_t)next.twos);
        mpz_sub(rest, rest, value);
        negative ^= mpz_sgn(rest) < 0;
        mpz_abs(rest, rest);
        last = next;
    }
    scale_by(m, r, last.twos, last.threes);
}
