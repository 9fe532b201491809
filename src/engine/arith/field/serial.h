/* The kernels and blocks that the tables list, and what px_field_create builds on them. */
#ifndef PX_SERIAL_H
#define PX_SERIAL_H

#include "arith/field/blocks.h"
#include "arith/field/field.h"

extern const px_kernel px_plain_kernel;
extern const px_kernel px_barrett_kernel;
extern const px_kernel px_montgomery_kernel;
#if defined(__x86_64__)
extern const px_kernel px_montgomery_adx_kernel;
extern const px_kernel px_fold_kernel;
extern const px_kernel px_parallel_fold_kernel;
extern const px_kernel px_ntt_fma_kernel;
extern const px_kernel px_parallel_ntt_fma_kernel;
extern const px_blocks px_adx_blocks;
#endif

/* Montgomery's form with R = B^n, on the given blocks. The modulus is odd and at least 3. */
px_field *px_montgomery_create(const px_blocks *blocks, const mpz_t modulus, px_error *error);

/* Members of px_field_ops. The first suits a kernel whose `mul` squares if b is NULL, and the
 * second one whose state is a single px_alloc. */
void px_sqr_by_mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, size_t times);
void px_free_field(px_field *field);

/* Any modulus >= 1 on a kernel that needs an odd one. */
px_field *px_even_create(const px_kernel *kernel, const mpz_t modulus,
                         const px_field_config *config, px_error *error);

#endif
