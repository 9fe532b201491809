/* Long moduli of special form, which need no reduction under a weighted transform. */
#ifndef PX_SPECIAL_H
#define PX_SPECIAL_H

#include "base/limbs.h"

/* k * 2^n + c. */
typedef struct {
    size_t k, n;
    long c;
} px_special_form;

/* The form of a modulus of over 1024 bits whose k and c are odd, at most 2^24 in size, and without
 * a common factor. For any other, all is 0. */
px_special_form px_special_form_of(const mpz_t modulus);

#endif
