/* The fold kernel with constant lengths, for the usual sizes of keys. The loops' bounds and
 * branches are then gone, which counts while the columns are short. */
#define PX_EACH_COLUMN PX_V8_UNROLLED
#include "arith/field/x86_64/ifma/fold.h"

PX_IFMA_INLINE void run_chain(size_t bits, bool square, const px_field *field, mp_limb_t *r,
                              const mp_limb_t *a, const mp_limb_t *b, size_t times) {
    const px_ifma_share *all = ((const px_ifma_fold_field *)field)->shares;
    const px_table_shape shape = px_table_shape_for(bits, 1);
    px_power_table table = px_table_for(&shape, shape.kept, shape.product_digits);
    table.words = all->table.words;
    mp_limb_t *windows = all->windows;
    mp_limb_t *product = all->product;
    for (; times > 0; times--, a = r) {
        px_make_windows(windows, a, shape.digits);
        px_product p = px_product_of(b, a, windows, shape.digits, shape.kept / PX_V8_LANES);
        p.square = square;
        px_product_columns(&p, product, (px_range){0, p.x_blocks}, false);
        PX_FORGET_MEMORY();
        px_fold_columns(shape, table, r, product, true);
        PX_FORGET_MEMORY();
    }
}

#define DEFINE_LENGTH(bits)                                                                        \
    static PX_IFMA void mul_##bits(px_field *field, mp_limb_t *r, const mp_limb_t *a,              \
                                   const mp_limb_t *b, size_t times) {                             \
        b ? run_chain(bits, false, field, r, a, b, times)                                          \
          : run_chain(bits, true, field, r, a, NULL, times);                                       \
    }

#define ROW_OF_LENGTH(bits) {bits, {px_ifma_encode, px_ifma_decode, mul_##bits}},

/* A sanitized build checks one length, since each takes it long to compile. */
#if defined(PX_SANITIZED)
#define EACH_LENGTH(apply) apply(512)
#else
#define EACH_LENGTH(apply) apply(512) apply(1024) apply(1536) apply(2048) apply(3072) apply(4096)
#endif

EACH_LENGTH(DEFINE_LENGTH)

const px_field_ops *px_ifma_fold_unrolled(const px_table_shape *shape, const px_field_ops *usual) {
    static const struct {
        size_t bits;
        px_field_ops ops;
    } lengths[] = {EACH_LENGTH(ROW_OF_LENGTH)};
    for (size_t i = 0; i < PX_COUNT(lengths); i++) {
        const px_table_shape s = px_table_shape_for(lengths[i].bits, 1);
        if (s.stride == shape->stride && s.digits == shape->digits && s.kept == shape->kept &&
            s.product_digits == shape->product_digits && s.row_vectors == shape->row_vectors) {
            return &lengths[i].ops;
        }
    }
    return usual;
}
