/* The fields of the kernel `fixed-adx`, each inlined into the Jacobian formulas. */
#include "arith/group/prime/fixed/fixed.h"

#ifdef __x86_64__

#define INLINE_FORMULAS
#include "arith/field/fixed/chains_adx.h"
#include "arith/group/prime/fixed/fields.h"

const px_fixed_field *const px_fixed_adx_fields[] = {SHARED_FIELDS, NULL};

#else

const px_fixed_field *const px_fixed_adx_fields[] = {NULL};

#endif
