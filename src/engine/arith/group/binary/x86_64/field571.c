/* The field of K-571 and B-571. */
#define FORMULAS px_binary_571
#define EXPONENTS 571, 10, 5, 2, 0
#include "arith/group/binary/x86_64/fixed_template.h"
