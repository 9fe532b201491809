/* The field of K-283 and B-283. */
#define FORMULAS px_binary_283
#define EXPONENTS 283, 12, 7, 5, 0
#include "arith/group/binary/x86_64/fixed_template.h"
