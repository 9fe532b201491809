/* The fields of the kernel `fixed`. The formulas call them through pointers. */
#include "arith/field/fixed/chains_portable.h"
#include "arith/group/prime/fixed/fields.h"

#define LIMBS 1
#include "arith/group/prime/fixed/instance.h"

#define LIMBS 2
#include "arith/group/prime/fixed/instance.h"

const px_fixed_field *const px_fixed_portable_fields[] = {SHARED_FIELDS, &any_1_field, &any_2_field,
                                                          NULL};
