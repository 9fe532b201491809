/* The kernel `fixed-ifma`: one point across the lanes of a vector. */
#ifndef PX_PRIME_IFMA_H
#define PX_PRIME_IFMA_H

#include "arith/field/kernels.h"
#include "arith/group/group.h"

extern const px_kernel px_fixed_ifma_kernel;

/* Whether the curve has no point of order 2, and a = -3 in its group `scalar` or a = 0 and b <= 7.
 */
bool px_prime_ifma_takes(const px_domain *domain, px_group *scalar);

/* The group on vectors. It takes over `scalar`, even on failure, which is the same curve's group
 * in `complete` coordinates and serves it for inversions and the ladder. */
px_group *px_prime_ifma_create(const px_domain *domain, px_group *scalar);

#endif
