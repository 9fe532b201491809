#include "field/fixed/chains_portable.h"
#include "field/fixed/montgomery_template.h"

#define EACH_LENGTH(apply) apply(1) apply(2) apply(3) apply(4)

EACH_LENGTH(DEFINE_LENGTH)

const px_field_ops px_fixed_portable_ops[] = {EACH_LENGTH(OPS_OF_LENGTH)};
