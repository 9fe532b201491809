#include "arith/field/fixed/chains_adx.h"
#include "arith/field/fixed/montgomery_template.h"

PX_EACH_FIXED_LENGTH(DEFINE_LENGTH)

const px_field_ops px_fixed_adx_ops[] = {PX_EACH_FIXED_LENGTH(OPS_OF_LENGTH)};
