/* The state of the fold kernel, for fold.c and fold_unrolled.c. */
#ifndef PX_IFMA_FOLD_H
#define PX_IFMA_FOLD_H

#include "arith/field/x86_64/ifma/fold_rows.h"
#include "base/threads/exchange.h"

/* One thread's columns, and the rows that fold them. Without a team, one share has them all. */
typedef struct {
    px_range lower, upper;
    px_power_table table;
    mp_limb_t *windows, *product, *element;
} px_ifma_share;

typedef struct {
    px_field field;
    px_table_shape shape;
    px_exchange exchange; /* only with a team */
    px_team_call call;
    px_ifma_share shares[];
} px_ifma_fold_field;

/* The operations compiled for this very shape, or `usual` if it is not a common one. */
const px_field_ops *px_ifma_fold_unrolled(const px_table_shape *shape, const px_field_ops *usual);

#endif
