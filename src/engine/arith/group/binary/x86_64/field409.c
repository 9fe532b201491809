/* The field of K-409 and B-409. */
#define FORMULAS px_binary_409
#define EXPONENTS 409, 87, 0
#include "arith/group/binary/x86_64/fixed_template.h"
