/* Prime fields of a fixed width: the kernels `fixed` and `fixed-adx`. */
#ifndef PX_PRIME_FIXED_H
#define PX_PRIME_FIXED_H

#include "arith/field/fixed/inline.h"
#include "arith/group/prime/prime.h"

/* The primes with a reduction of their own. */
typedef enum { PX_ANY_PRIME, PX_P256, PX_P384, PX_P521, PX_SECP256K1 } px_special_prime;

struct px_fixed_field {
    size_t limbs;
    px_special_prime prime;
    px_fp_ops ops;
    px_point_formulas jacobian; /* with this field inlined; all NULL if there are none */
};

/* Each list ends with NULL. The portable one has every width. */
extern const px_fixed_field *const px_fixed_portable_fields[];
extern const px_fixed_field *const px_fixed_adx_fields[];

/* Sets `fixed`, `ops`, `one` and `r_squared` of f. The kernel is in px_prime_curve_kernels. */
void px_fixed_init(px_fp *f, const px_kernel *kernel);

#endif
