/* An element is X, Y, Z and W of digit 0, then of digit 1, and so on. Every element is prepared.
 * Coordinates are projective, so they pass to and from the scalar group with no change of
 * encoding: a common factor leaves the point the same. */
#include "arith/group/prime/ifma/ifma.h"

#if defined(PX_HAVE_IFMA)
#include "arith/group/prime/ifma/formulas.h"
#include "arith/group/prime/prime.h"

enum { MAX_LIMBS = 9 };

typedef struct {
    px_a_shape a;
    const prime_shape *shape;
    void (*dbl)(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times);
    void (*add)(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q);
} vector_curve;

typedef struct {
    px_group group;
    px_group_ops ops;
    const vector_curve *curve;
    px_group *scalar;
    curve_constants constants;
} vector_group;

/* For any prime of so many digits. */
#define DENSE(digits) .used = {(1U << (digits)) - 1, (2U << (digits)) - 2}

/* A name, the formulas and their a, and the rest of a prime_shape. The first that fits a curve is
 * taken. */
// clang-format off
#define CURVES(ROW) \
    ROW(p256,    minus_3, PX_A_MINUS_3, 256,  5,  6,  6,  7, .used[FREE] = 0x1A) \
    ROW(any256,  minus_3, PX_A_MINUS_3, 256,  5,  6,  4,  7, DENSE(5)) \
    ROW(p384,    minus_3, PX_A_MINUS_3, 384,  8,  8,  0,  7, .used[PLAIN] = 0x87, .negative = 0x6) \
    ROW(any400,  minus_3, PX_A_MINUS_3, 400,  8,  8,  6,  7, DENSE(8)) \
    ROW(any512,  minus_3, PX_A_MINUS_3, 512, 10, 11,  9,  7, DENSE(10)) \
    ROW(p521,    minus_3, PX_A_MINUS_3, 521, 11, 11, 11,  7, .used[FREE] = 0x400) \
    ROW(k256,    zero,    PX_A_ZERO,    256,  6,  0,  0, 64 << 8, .used = {0}) \
    ROW(zero260, zero,    PX_A_ZERO,    260,  6,  6,  4, 64, DENSE(5)) \
    ROW(zero394, zero,    PX_A_ZERO,    394,  8,  8,  6, 64, DENSE(8))
// clang-format on

#define DEFINE_CURVE(name, formulas, a, ...)                                                       \
    static PX_IFMA __attribute__((noinline, nonnull)) void times_##name(                           \
        const prime_constants *prime, px_v8 *r, const px_v8 *x, const px_v8 *y);                   \
    static const prime_shape name = {times_##name, __VA_ARGS__};                                   \
    static PX_IFMA void times_##name(const prime_constants *prime, px_v8 *r, const px_v8 *x,       \
                                     const px_v8 *y) {                                             \
        multiply(&(name), prime, r, x, y);                                                         \
    }                                                                                              \
    static PX_IFMA void dbl_##name(px_group *group, mp_limb_t *r, const mp_limb_t *p,              \
                                   size_t times) {                                                 \
        number point;                                                                              \
        get_point(&(name), point, p);                                                              \
        for (; times > 0; times--) {                                                               \
            double_##formulas(&(name), &((vector_group *)group)->constants, point);                \
        }                                                                                          \
        put_point(&(name), r, point);                                                              \
    }                                                                                              \
    static PX_IFMA void add_##name(px_group *group, mp_limb_t *r, const mp_limb_t *p,              \
                                   const mp_limb_t *q) {                                           \
        number point;                                                                              \
        get_point(&(name), point, p);                                                              \
        add_##formulas(&(name), &((vector_group *)group)->constants, point, q);                    \
        put_point(&(name), r, point);                                                              \
    }
#define LIST_CURVE(name, formulas, a, ...) {a, &(name), dbl_##name, add_##name},

PX_IFMA_INLINE void get_point(const prime_shape *shape, px_v8 *r, const mp_limb_t *p) {
    EACH_DIGIT(i) {
        r[i] = load_point(p, i);
    }
}

PX_IFMA_INLINE void put_point(const prime_shape *shape, mp_limb_t *r, const px_v8 *p) {
    EACH_DIGIT(i) {
        px_v8_store_half(r + COORDINATES * i, p[i]);
    }
}

CURVES(DEFINE_CURVE)

/* Sets a row to the digits of x, and returns whether the shape allows them. x is used up. */
static bool set_row(prime_constants *prime, const prime_shape *shape, size_t row, mpz_t x) {
    for (size_t j = 0; j <= MAX_DIGITS; j++) {
        const bool negative = shape->negative >> j & 1;
        const mp_limb_t low = mpz_getlimbn(x, 0);
        prime->rows[row][j] = (negative ? -low : low) & PX_DIGIT_MAX;
        if (prime->rows[row][j] && !(shape->used[row] >> j & 1)) {
            return false;
        }
        (negative ? mpz_cdiv_q_2exp : mpz_fdiv_q_2exp)(x, x, PX_DIGIT_BITS);
    }
    return true;
}

/* False if p does not have the shape. */
static bool set_prime(prime_constants *prime, const prime_shape *shape, const px_fp *f) {
    mpz_t p;
    PX_INTEGERS(x);
    mpz_roinit_n(p, f->p, (mp_size_t)f->limbs);
    mpz_mul_ui(x, p, shape->bias);
    px_digits_split(prime->bias, shape->digits, mpz_limbs_read(x), mpz_size(x));
    prime->inverse = f->minus_inverse & PX_DIGIT_MAX;
    bool fits = px_bit_length(p) <= shape->bits;
    if (shape->rounds == 0) {
        mpz_ui_pow_ui(x, 2, 5UL * PX_DIGIT_BITS);
        mpz_mod(x, x, p);
        prime->rows[PLAIN][0] = mpz_get_ui(x);
        fits = px_bit_length(p) == shape->bits && px_bit_length(x) <= 40;
    } else {
        mpz_mul_ui(x, p, prime->inverse);
        mpz_add_ui(x, x, 1);
        fits = fits && (shape->free_rounds == 0 || set_row(prime, shape, FREE, x));
        mpz_set(x, p);
        fits = fits && (shape->free_rounds == shape->rounds ? prime->inverse == 1
                                                            : set_row(prime, shape, PLAIN, x));
    }
    return fits;
}

/* The formulas are complete only where no point has order 2. */
static const vector_curve *find_curve(prime_constants *prime, const px_domain *domain,
                                      const px_prime_curve *scalar) {
    static const vector_curve curves[] = {CURVES(LIST_CURVE)};
    if (mpz_even_p(domain->order) || (mpz_even_p(domain->cofactor) && !px_in_subgroup(domain)) ||
        (scalar->shape == PX_A_ZERO && mpz_cmp_ui(domain->b, MAX_SMALL_B) > 0)) {
        return NULL;
    }
    for (size_t i = 0; i < PX_COUNT(curves); i++) {
        if (curves[i].a == scalar->shape && set_prime(prime, curves[i].shape, &scalar->field)) {
            return &curves[i];
        }
    }
    return NULL;
}

static const px_fp *field_of(const vector_group *self) {
    return &px_prime_curve_of(self->scalar)->field;
}

static void identity(px_group *group, mp_limb_t *r) {
    mpn_zero(r, group->limbs);
    r[Y] = 1;
}

static PX_IFMA void negate(px_group *group, mp_limb_t *r, const mp_limb_t *p) {
    for (size_t i = 0; i < group->limbs / COORDINATES; i++) {
        const px_v8 signs = px_v8_of(1, -1, 1, 1, 0, 0, 0, 0);
        px_v8_store_half(r + COORDINATES * i, px_v8_times(load_point(p, i), signs));
    }
}

/* r = p times a constant, lane by lane. */
static PX_IFMA void scale(const vector_group *self, mp_limb_t *r, const mp_limb_t *p,
                          const mp_limb_t *constant) {
    const prime_shape *shape = self->curve->shape;
    number point;
    get_point(shape, point, p);
    shape->times(&self->constants.prime, point, point, (const px_v8 *)constant);
    put_point(shape, r, point);
}

static void twist(px_group *group, mp_limb_t *r, const mp_limb_t *p) {
    const vector_group *self = (const vector_group *)group;
    scale(self, r, p, *self->constants.for_twist);
}

/* r = a point of the scalar group. */
static void import_point(vector_group *self, mp_limb_t *r, const mp_limb_t *point) {
    const size_t n = field_of(self)->limbs;
    const size_t count = self->curve->shape->digits;
    if (mpn_zero_p(point + Z * n, n)) {
        identity(&self->group, r);
        return;
    }
    for (size_t coordinate = X; coordinate <= W; coordinate++) {
        mp_limb_t digits[MAX_DIGITS];
        px_digits_split(digits, count, point + PX_MIN(coordinate, Z) * n, n);
        for (size_t i = 0; i < count; i++) {
            r[COORDINATES * i + coordinate] = digits[i];
        }
    }
    scale(self, r, r, *self->constants.for_import);
}

/* point = p, in the scalar group. */
static void export_point(const vector_group *self, mp_limb_t *point, const mp_limb_t *p) {
    const px_fp *f = field_of(self);
    const size_t count = self->curve->shape->digits;
    for (size_t coordinate = X; coordinate <= Z; coordinate++) {
        int64_t digits[MAX_DIGITS];
        for (size_t i = 0; i < count; i++) {
            digits[i] = (int64_t)(p[COORDINATES * i + coordinate] + self->constants.prime.bias[i]);
        }
        mp_limb_t value[MAX_LIMBS];
        mp_limb_t quotient[MAX_LIMBS];
        const size_t limbs = px_join_signed(value, digits, count, PX_DIGIT_BITS);
        mpn_tdiv_qr(quotient, point + coordinate * f->limbs, 0, value, limbs, f->p, f->limbs);
    }
}

static void load(px_group *group, mp_limb_t *r, const mp_limb_t *flat) {
    vector_group *self = (vector_group *)group;
    mp_limb_t point[3 * MAX_LIMBS];
    self->scalar->ops->load(self->scalar, point, flat);
    import_point(self, r, point);
}

static void store(px_group *group, mp_limb_t *flat, const mp_limb_t *p) {
    const vector_group *self = (const vector_group *)group;
    mp_limb_t point[3 * MAX_LIMBS];
    export_point(self, point, p);
    self->scalar->ops->store(self->scalar, flat, point);
}

static void ladder(px_group *group, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                   size_t bits) {
    vector_group *self = (vector_group *)group;
    mp_limb_t point[3 * MAX_LIMBS];
    export_point(self, point, base);
    self->scalar->ops->prepare(self->scalar, point, 1);
    self->scalar->ops->ladder(self->scalar, point, point, k, bits);
    import_point(self, r, point);
}

/* Lane i of the vector number becomes (plain[i] + of_x[i] * x) * R mod p, for an element x of the
 * scalar group's field. */
static void set_lanes(mp_limb_t (*r)[PX_V8_LANES], const vector_group *self, const mp_limb_t *x,
                      const unsigned *plain, const unsigned *of_x) {
    const px_fp *f = field_of(self);
    const prime_shape *shape = self->curve->shape;
    mp_limb_t decoded[MAX_LIMBS];
    px_fp_decode(f, decoded, x);
    mpz_t view;
    PX_INTEGERS(value);
    for (size_t lane = 0; lane < PX_V8_LANES; lane++) {
        mpz_set_ui(value, plain[lane]);
        mpz_addmul_ui(value, mpz_roinit_n(view, decoded, (mp_size_t)f->limbs), of_x[lane]);
        mpz_mul_2exp(value, value, PX_DIGIT_BITS * shape->rounds);
        mpz_mod(value, value, mpz_roinit_n(view, f->p, (mp_size_t)f->limbs));
        mp_limb_t digits[MAX_DIGITS];
        px_digits_split(digits, shape->digits, mpz_limbs_read(value), mpz_size(value));
        for (size_t i = 0; i < shape->digits; i++) {
            r[i][lane] = digits[i];
        }
    }
}

bool px_prime_ifma_takes(const px_domain *domain, px_group *scalar) {
    prime_constants unused;
    return find_curve(&unused, domain, px_prime_curve_of(scalar)) != NULL;
}

px_group *px_prime_ifma_create(const px_domain *domain, px_group *scalar) {
    vector_group *self = px_alloc(1, sizeof *self);
    if (!px_own(self, scalar)) {
        return NULL;
    }
    const px_prime_curve *plain = px_prime_curve_of(scalar);
    curve_constants *constants = &self->constants;
    const vector_curve *curve = self->curve = find_curve(&constants->prime, domain, plain);
    if (!curve) {
        px_free(self);
        return NULL;
    }
    self->scalar = scalar;
    self->ops = (px_group_ops){.identity = identity,
                               .load = load,
                               .store = store,
                               .dbl = curve->dbl,
                               .add = curve->add,
                               .add_prepared = curve->add,
                               .neg = negate,
                               .ladder = ladder,
                               .twist = scalar->lattice ? twist : NULL};
    self->group = (px_group){
        .ops = &self->ops, .limbs = COORDINATES * curve->shape->digits, .coords = scalar->coords};
    px_group_use_lattice(&self->group, &self->ops, scalar->lattice);
    mp_limb_t b[MAX_LIMBS];
    px_fp_half(&plain->field, b, plain->b4);
    px_fp_half(&plain->field, b, b);
    constants->b = mpz_getlimbn(domain->b, 0);
    set_lanes(constants->for_addition, self, b, (unsigned[]){0, 0, 3, 3, 3, 1, 0, 0},
              (unsigned[]){3, 3, 0, 0, 0, 0, 1, 1});
    set_lanes(constants->for_import, self, b, (unsigned[8]){1, 1, 1}, (unsigned[8]){[W] = 1});
    set_lanes(constants->for_twist, self, plain->beta, (unsigned[8]){0, 1, 1},
              (unsigned[8]){[X] = 1});
    return &self->group;
}
#endif
