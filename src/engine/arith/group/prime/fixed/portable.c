/* The fields of the kernel `fixed`. The formulas call them through pointers. */
#include "arith/field/fixed/chains_portable.h"
#include "arith/group/prime/fixed/fields.h"

#define NAME any1
#define LIMBS 1
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define NAME any2
#define LIMBS 2
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

const px_fixed_field *const px_fixed_portable_fields[] = {SHARED_FIELDS, &any1_field, &any2_field,
                                                          NULL};
