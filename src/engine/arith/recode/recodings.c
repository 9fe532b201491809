/* The table of recodings. */
#include <string.h>

#include "arith/recode/multiplier.h"

static void ladder_multiply(px_multiplier *multiplier, mp_limb_t *r, const mp_limb_t *base,
                            px_bits k) {
    multiplier->group->ops->ladder(multiplier->group, r, base, k.limbs, k.length);
}

const px_recoding px_recodings[] = {
    {.name = "binary",
     .summary = "one addition per set bit",
     .density = 0.5,
     .only_window = 1,
     .digits = px_window_digits},
    {.name = "window",
     .summary = "sliding windows over a table of odd multiples",
     .automatic = true,
     .min_window = 1,
     .digits = px_window_digits},
    {.name = "naf",
     .summary = "non-adjacent form",
     .is_signed = true,
     .density = 1.0 / 3,
     .only_window = 2,
     .digits = px_wnaf_digits},
    {.name = "wnaf",
     .summary = "width-w non-adjacent form",
     .is_signed = true,
     .automatic = true,
     .min_window = 2,
     .digits = px_wnaf_digits},
    {.name = "mof",
     .summary = "mutual opposite form (Okeya et al. 2004)",
     .is_signed = true,
     .density = 0.5,
     .only_window = 1,
     .digits = px_wmof_digits},
    {.name = "wmof",
     .summary = "width-w mutual opposite form",
     .is_signed = true,
     .min_window = 2,
     .digits = px_wmof_digits},
    {.name = "complementary",
     .summary = "one subtraction per clear bit",
     .is_signed = true,
     .density = 0.5,
     .digits = px_complementary_digits},
    {.name = "jsf",
     .summary = "joint sparse form of the scalar's halves (Solinas 2001)",
     .is_signed = true,
     .density = 0.25,
     .multiply = px_jsf_multiply},
    /* 0.23 terms and 0.25 triplings per bit; a tripling is a doubling and an addition. */
    {.name = "dbns",
     .summary = "greedy double-base chain (Dimitrov, Imbert and Mishra 2005)",
     .is_signed = true,
     .max_bits = PX_MAX_CURVE_BITS + 1,
     .density = 0.48,
     .doublings = 0.85,
     .multiply = px_dbns_multiply},
    {.name = "ladder",
     .summary = "x-only Montgomery ladder with y recovery",
     .ladder = true,
     .automatic = true,
     .density = 1,
     .multiply = ladder_multiply},
    {.name = "glv",
     .summary =
         "wNAF of two half-length scalars, on curves with an endomorphism, such as secp256k1",
     .is_signed = true,
     .splits = true,
     .automatic = true,
     .min_window = 2,
     .digits = px_wnaf_digits},
    {0},
};

const px_recoding *px_recoding_find(const char *name) {
    for (const px_recoding *recoding = px_recodings; recoding->name; recoding++) {
        if (strcmp(recoding->name, name) == 0) {
            return recoding;
        }
    }
    return NULL;
}

bool px_recoding_fits(const px_recoding *recoding, const px_group *group) {
    const px_group_ops *ops = group->ops;
    return (!recoding->is_signed || ops->neg) && (!recoding->ladder || ops->ladder) &&
           (!recoding->splits || (ops->split && group->split_bits));
}
