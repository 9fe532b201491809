/* The kernels on AVX-512 IFMA. Their portable twins build on any processor. */
#ifndef PX_IFMA_KERNELS_H
#define PX_IFMA_KERNELS_H

#include "arith/field/field.h"

#if defined(__x86_64__) || defined(PX_IFMA_TWIN)
#define PX_HAVE_IFMA
#endif

extern const px_kernel px_barrett_ifma_kernel;
extern const px_kernel px_fold_ifma_kernel;
extern const px_kernel px_ntt_ifma_kernel;
extern const px_kernel px_parallel_fold_ifma_kernel;
extern const px_kernel px_parallel_ntt_ifma_kernel;

#endif
