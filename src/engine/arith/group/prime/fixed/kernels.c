/* The descriptors of the fixed-width kernels, and the choice of a field for a prime.
 *
 * The reduction follows from the prime, not from the curve's name. P-256 has Montgomery's with one
 * limb product a step, P-384 and secp256k1 fold twice, and P-521 takes one shift and one addition.
 * Any other prime takes Montgomery's.
 *
 * To give a prime its own reduction, write it in arithmetic.h from the carry chains of
 * arith/field/fixed/chains_portable.h, add a stanza to fields.h, and add the prime to
 * px_special_prime and to this file. For another processor, write its chains, include them as adx.c
 * does, and add a kernel. */
#include "arith/group/prime/fixed/fixed.h"
#include "arith/group/prime/ifma/ifma.h"
#include "base/cpu.h"

enum { MAX_BITS = PX_FIXED_MAX_LIMBS * GMP_NUMB_BITS };

static const px_kernel portable = {
    .name = "fixed",
    .summary = "fixed-width prime fields in C, with the NIST and secp256k1 reductions",
    .kinds = PX_PRIME_CURVE,
    .max_bits = MAX_BITS,
    .auto_min_bits = 1,
    .auto_max_bits = MAX_BITS};

static const px_kernel adx = {
    .name = "fixed-adx",
    .summary = "the same fields in BMI2 and ADX, inlined into the Jacobian formulas",
    .kinds = PX_PRIME_CURVE,
    .features = PX_CPU_ADX,
    .max_bits = MAX_BITS,
    .auto_min_bits = 2 * GMP_NUMB_BITS + 1,
    .auto_max_bits = MAX_BITS};

#if defined(PX_HAVE_IFMA)
const px_kernel px_fixed_ifma_kernel = {
    .name = "fixed-ifma",
    .own_coords = "complete",
    .summary = "complete coordinates in AVX-512 IFMA, on most standard curves; elsewhere fixed-adx",
    .kinds = PX_PRIME_CURVE,
    .features = PX_CPU_ADX | PX_CPU_IFMA,
    .max_bits = MAX_BITS,
    .auto_min_bits = 2 * GMP_NUMB_BITS + 1,
    .auto_max_bits = 521};
#endif

const px_kernel *const px_prime_curve_kernels[] = {
    &adx,
#if defined(PX_HAVE_IFMA)
    &px_fixed_ifma_kernel,
#endif
    &portable,
    NULL,
};

static px_special_prime recognise(const px_fp *f) {
    const mp_limb_t ones = GMP_NUMB_MAX;
    const struct {
        px_special_prime prime;
        size_t limbs;
        mp_limb_t p[PX_FIXED_MAX_LIMBS];
    } known[] = {
        {PX_P256, 4, {ones, 0xffffffff, 0, 0xffffffff00000001}},
        {PX_SECP256K1, 4, {0xfffffffefffffc2f, ones, ones, ones}},
        {PX_P384, 6, {0xffffffff, 0xffffffff00000000, ones - 1, ones, ones, ones}},
        {PX_P521, 9, {ones, ones, ones, ones, ones, ones, ones, ones, 511}},
    };
    for (size_t i = 0; i < PX_COUNT(known); i++) {
        if (known[i].limbs == f->limbs && mpn_cmp(known[i].p, f->p, (mp_size_t)f->limbs) == 0) {
            return known[i].prime;
        }
    }
    return PX_ANY_PRIME;
}

static const px_fixed_field *find(const px_fixed_field *const *list, const px_fp *f) {
    const px_special_prime prime = recognise(f);
    while (*list && ((*list)->limbs != f->limbs || (*list)->prime != prime)) {
        list++;
    }
    return *list;
}

void px_fixed_init(px_fp *f, const px_kernel *kernel) {
    f->fixed = kernel->features & PX_CPU_ADX ? find(px_fixed_adx_fields, f) : NULL;
    if (!f->fixed) {
        f->fixed = find(px_fixed_portable_fields, f);
    }
    f->ops = f->fixed->ops;
    const bool montgomery = f->fixed->prime == PX_ANY_PRIME || f->fixed->prime == PX_P256;
    const size_t r_bits = montgomery ? f->limbs * GMP_NUMB_BITS : 0;
    mp_limb_t scratch[3 * PX_FIXED_MAX_LIMBS + 3];
    px_power_of_two_mod(f->one, r_bits, f->p, f->limbs, scratch);
    px_power_of_two_mod(f->r_squared, 2 * r_bits, f->p, f->limbs, scratch);
}
