/* The notation of the point formulas, over a field `f` in scope. FN(name) picks the field's
 * functions: those of fp.h, unless a fixed-width field has defined FN to inline its own. */
#ifndef PX_PRIME_NOTATION_H
#define PX_PRIME_NOTATION_H

#include "arith/group/prime/prime.h"

#ifndef FN
#define FN(name) px_fp_##name
#endif

#define ELEMENT FN(element)

/* A part of a formula: one body with its caller, so that both share registers. */
#define PX_FORMULA static inline __attribute__((always_inline))

#define MUL(r, a, b) FN(mul)(f, r, a, b)
#define SQR(r, a) FN(sqr)(f, r, a)
#define ADD(r, a, b) FN(add)(f, r, a, b)
#define SUB(r, a, b) FN(sub)(f, r, a, b)
#define HALF(r, a) FN(half)(f, r, a)
#define MUL_SUB_MUL(r, a, b, c, d) FN(mul_sub_mul)(f, r, a, b, c, d)
#define MUL_SUB_SQR(r, a, b, c) FN(mul_sub_sqr)(f, r, a, b, c)
#define COPY(r, a) memmove(r, a, FN(limbs)(f) * sizeof(mp_limb_t))
#define IS_ZERO(a) px_fp_all_zero(a, FN(limbs)(f))

#define COORDINATE(point, index) ((point) + FN(limbs)(f) * (index))
#define X(point) (point)
#define Y(point) COORDINATE(point, 1)
#define Z(point) COORDINATE(point, 2)

static inline bool px_fp_all_zero(const mp_limb_t *a, size_t limbs) {
    return __builtin_expect(a[0] == 0, 0) && mpn_zero_p(a, (mp_size_t)limbs);
}

#endif
