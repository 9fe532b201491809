/* Jacobian coordinates over any field. */
#include "arith/group/prime/jacobian_formulas.h"

const px_prime_system px_prime_jacobian = {
    .name = "jacobian",
    .coordinates = 3,
    .weighted = true,
    .formulas = {FN(jacobian_dbl), FN(jacobian_add), FN(jacobian_add_prepared)}};
