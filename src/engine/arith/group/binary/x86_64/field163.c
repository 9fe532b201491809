/* The field of K-163 and B-163. */
#define FORMULAS px_binary_163
#define EXPONENTS 163, 7, 6, 3, 0
#include "arith/group/binary/x86_64/fixed_template.h"
