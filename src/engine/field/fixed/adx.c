#include "field/fixed/montgomery.h"

#if defined(__x86_64__)
#include "field/fixed/chains_adx.h"
#include "field/fixed/montgomery_template.h"

#define EACH_LENGTH(apply)                                                                         \
    apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) apply(8) apply(9)

EACH_LENGTH(DEFINE_LENGTH)

const px_field_ops px_fixed_adx_ops[] = {EACH_LENGTH(OPS_OF_LENGTH)};
#endif
