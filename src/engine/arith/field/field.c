/* The table of one-thread kernels for residues.
 *
 * To add a kernel, fill in a px_kernel, which also says where `auto` tries it, and list it below.
 * test_kernels.c then checks it against GMP at every length up to 272 limbs, with
 * carry-heavy and aliased operands, even moduli and long chains. A kernel for IFMA uses only the
 * operations of x86_64/ifma/vector.h, so that test_ifma_twin.c can run it on any processor.
 * A kernel on doubles must stay exact under -ffast-math, which test_fast_math.c checks. */
#include "arith/field/field.h"

#include "arith/field/kernels.h"
#include "base/limits.h"

const px_kernel *const px_serial_kernels[] = {
    &px_plain_kernel,
    &px_barrett_kernel,
    &px_montgomery_kernel,
    &px_fft_portable_kernel,
#if defined(__x86_64__)
    &px_montgomery_adx_kernel,
    &px_fold_kernel,
    &px_barrett_ifma_kernel,
    &px_montgomery_ifma_kernel,
    &px_fold_ifma_kernel,
    &px_fft_fma_kernel,
    &px_fft_avx512_kernel,
#endif
    NULL,
};

bool px_kernel_worth_timing(const px_kernel *kernel, px_kind kind, size_t bits, unsigned features) {
    const bool runs = (kernel->kinds & kind) && !(kernel->features & ~features) &&
                      (!kernel->max_bits || bits <= kernel->max_bits);
    const size_t below = kernel->ahead_from_bits;
    const bool superseded = kind == PX_RESIDUES && (kernel->superseded_by.features & features) &&
                            bits > kernel->superseded_by.above_bits && (!below || bits < below);
    return runs && !superseded && bits >= kernel->auto_min_bits && bits <= kernel->auto_max_bits;
}

px_field *px_field_create(const px_kernel *kernel, const mpz_t modulus,
                          const px_field_config *config) {
    static const px_field_config serial = {0};
    config = kernel->takes_threads ? config : &serial;
    if (kernel->odd_only && (mpz_even_p(modulus) || mpz_cmp_ui(modulus, 1) == 0)) {
        return px_even_create(kernel, modulus, config);
    }
    return kernel->create(modulus, config);
}

void *px_field_alloc(size_t size, const px_field_ops *ops, const mpz_t modulus, size_t limbs,
                     size_t own_limbs, size_t scratch_limbs) {
    const size_t n = mpz_size(modulus);
    const size_t header = px_ceil_div(size, PX_CACHE_LINE) * PX_CACHE_LINE / sizeof(mp_limb_t);
    px_field *field = px_alloc(header + own_limbs + scratch_limbs + n + 1, sizeof(mp_limb_t));
    if (field) {
        mp_limb_t *own = (mp_limb_t *)field + header;
        *field = (px_field){ops, limbs, n, own + own_limbs + scratch_limbs, own + own_limbs, own};
        px_limbs_from_mpz(field->modulus, n, modulus);
    }
    return field;
}
