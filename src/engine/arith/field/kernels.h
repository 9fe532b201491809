/* The kernels and blocks that the tables list, and what their constructors share. */
#ifndef PX_KERNELS_H
#define PX_KERNELS_H

#include "arith/field/blocks.h"
#include "arith/field/field.h"

/* The kernels on AVX-512 IFMA have portable twins, which build on any processor. */
#if defined(__x86_64__) || defined(PX_IFMA_TWIN)
#define PX_HAVE_IFMA
#endif

extern const px_kernel px_plain_kernel;
extern const px_kernel px_barrett_kernel;
extern const px_kernel px_montgomery_kernel;
extern const px_kernel px_fft_portable_kernel, px_parallel_fft_portable_kernel;
/* On x86-64 only. */
extern const px_kernel px_montgomery_adx_kernel;
extern const px_kernel px_fold_kernel;
extern const px_kernel px_parallel_fold_kernel;
extern const px_kernel px_barrett_ifma_kernel;
extern const px_kernel px_montgomery_ifma_kernel;
extern const px_kernel px_fold_ifma_kernel;
extern const px_kernel px_parallel_fold_ifma_kernel;
extern const px_kernel px_fft_fma_kernel, px_parallel_fft_fma_kernel;
extern const px_kernel px_fft_avx512_kernel, px_parallel_fft_avx512_kernel;
extern const px_blocks px_adx_blocks;

/* Allocates `size` bytes of state that start with a field whose elements have `limbs` limbs. Its
 * `own` limbs are aligned to a cache line, its `scratch` follows them, and its modulus ends with a
 * zero limb. All else is zero. NULL if memory is short. */
void *px_field_alloc(size_t size, const px_field_ops *ops, const mpz_t modulus, size_t limbs,
                     size_t own_limbs, size_t scratch_limbs);

/* Montgomery's form with R = B^n, for an odd modulus of at least 3. A short one takes its
 * operations from the table `fixed`, and a longer one is built on the blocks. */
px_field *px_montgomery_create(const px_field_ops *fixed, const px_blocks *blocks,
                               const mpz_t modulus);

/* Any modulus >= 1 on a kernel that needs an odd one. */
px_field *px_even_create(const px_kernel *kernel, const mpz_t modulus,
                         const px_field_config *config);

#endif
