/* The state of the fold kernel on one thread, for fold.c and fold_unrolled.c. */
#ifndef PX_IFMA_FOLD_H
#define PX_IFMA_FOLD_H

#include "arith/field/x86_64/ifma/fold_rows.h"

typedef struct {
    px_ifma_frame frame;
    px_table_shape shape;
    px_power_table table;
    mp_limb_t *windows, *product;
} px_ifma_fold_field;

/* The operations compiled for this very shape, or NULL if it is not a common one. */
const px_field_ops *px_ifma_fold_unrolled(const px_table_shape *shape);

#endif
