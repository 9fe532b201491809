/* The transforms on two lanes, in the compiler's vector extension. */
#include "arith/field/fft/product.h"

#define WIDTH 2
#define TARGET
#include "arith/field/fft/vector.h"

#define mul_add(a, b, c) ((c) + (a) * (b))
#define mul_sub(a, b, c) ((c) - (a) * (b))
#define shift_in(a, b) ((vector){(a)[1], (b)[0]})
#define widen(x) ((vector){(x)[0], (x)[1]})
#define narrow(x) ((packed_vector){(int32_t)(x)[0], (int32_t)(x)[1]})

PRIMITIVE void transpose(vector *v) {
    const vector first = {v[0][0], v[1][0]};
    v[1] = (vector){v[0][1], v[1][1]};
    v[0] = first;
}

#include "arith/field/fft/rows_template.h"

const px_fft_ops px_fft_portable = OPERATIONS;
