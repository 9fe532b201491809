/* The formulas for any modulus, on either kind of px_words. Only these count their operations. */
#include "arith/group/binary/binary.h"

#define TARGET
#define INLINE static
#define PRODUCT static
#define FORMULAS px_binary_general
#define EXPONENTS 0

typedef struct {
    px_gf2m_element limbs;
} element;

typedef struct {
    mp_limb_t limbs[2 * PX_GF2M_LIMBS];
} wide;

static void get(const px_gf2m *f, element *r, const mp_limb_t *limbs, size_t index) {
    px_gf2m_copy(f, r->limbs, limbs + index * f->limbs);
}

static void put(const px_gf2m *f, mp_limb_t *limbs, size_t index, const element *a) {
    px_gf2m_copy(f, limbs + index * f->limbs, a->limbs);
}

static void add(const px_gf2m *f, element *r, const element *a, const element *b) {
    px_gf2m_add(f, r->limbs, a->limbs, b->limbs);
}

/* Montgomery's reduction of a polynomial needs no final subtraction. */
static void canonical(const px_gf2m *f, element *r) {
    (void)f;
    (void)r;
}

static bool is_zero(const px_gf2m *f, const element *a) {
    return mpn_zero_p(a->limbs, (mp_size_t)f->value_limbs);
}

static void clear(const px_gf2m *f, wide *w) {
    memset(w->limbs, 0, (2 * f->value_limbs + 1) * sizeof *w->limbs);
}

static void add_product(const px_gf2m *f, wide *w, const element *a, const element *b) {
    if (f->counts) {
        f->counts->products++;
    }
    f->words->add_product(w->limbs, a->limbs, b->limbs, f->value_limbs);
}

static void add_square(const px_gf2m *f, wide *w, const element *a) {
    if (f->counts) {
        f->counts->squarings++;
    }
    f->words->add_square(w->limbs, a->limbs, f->value_limbs);
}

static void reduce(const px_gf2m *f, element *r, wide *w) {
    f->words->clear_low(w->limbs, f->modulus, f->modulus_inverse, f->value_limbs);
    px_gf2m_copy(f, r->limbs, w->limbs + f->value_limbs);
}

#include "arith/group/binary/formulas_template.h"
