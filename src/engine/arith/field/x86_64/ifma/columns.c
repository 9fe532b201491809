#include "arith/field/x86_64/ifma/columns.h"

/* Each branch is compiled for its own kind of product. */
PX_IFMA void px_ifma_product(const px_product *product, mp_limb_t *r, px_range columns,
                             bool spill) {
    px_product p = *product;
    if (p.square) {
        p.square = true;
        px_product_columns(&p, r, columns, spill);
    } else {
        p.square = false;
        px_product_columns(&p, r, columns, spill);
    }
}
