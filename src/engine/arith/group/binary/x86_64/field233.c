/* The field of K-233 and B-233. */
#define FORMULAS px_binary_233
#define EXPONENTS 233, 74, 0
#include "arith/group/binary/x86_64/fixed_template.h"
