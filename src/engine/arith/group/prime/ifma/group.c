/* An element is X, Y, Z and W of digit 0, then of digit 1, and so on. Every element is prepared.
 * Coordinates are projective, so they pass to and from the scalar group with no change of
 * encoding: a common factor leaves the point the same. */
#include "arith/group/prime/ifma/ifma.h"

#if defined(PX_HAVE_IFMA)
#include "arith/curve/curve.h"
#include "arith/group/prime/ifma/formulas.h"
#include "arith/group/prime/prime.h"

enum { MAX_LIMBS = 9 };

typedef struct {
    const char *name;
    size_t bits;
    const prime_shape *shape;
    step *times;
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

#define POWER(bits) ((int64_t)1 << (bits))

static const prime_shape secp256r1 = {5, 6, 0, {0, POWER(44), 0, POWER(36), POWER(48) - POWER(16)}};
static const prime_shape secp384r1 = {
    8, 8, 32, {POWER(32), -POWER(44), -POWER(24), [7] = POWER(20)}};
static const prime_shape secp521r1 = {11, 11, 0, {[10] = 2}};

#define DEFINE_CURVE(name)                                                                         \
    static PX_IFMA __attribute__((noinline)) void times_##name(                                    \
        const curve_constants *curve, px_v8 *r, const px_v8 *a, const px_v8 *b) {                  \
        multiply_sums(&(name), curve, r, a, b);                                                    \
    }                                                                                              \
    static PX_IFMA void dbl_##name(px_group *group, mp_limb_t *r, const mp_limb_t *p,              \
                                   size_t times) {                                                 \
        for (; times > 0; times--, p = r) {                                                        \
            double_point(&(name), times_##name, &((vector_group *)group)->constants, r, p);        \
        }                                                                                          \
    }                                                                                              \
    static PX_IFMA void add_##name(px_group *group, mp_limb_t *r, const mp_limb_t *p,              \
                                   const mp_limb_t *q) {                                           \
        add_points(&(name), times_##name, &((vector_group *)group)->constants, r, p, q);           \
    }
#define CURVE(name, bits)                                                                          \
    { #name, bits, &(name), times_##name, dbl_##name, add_##name }

DEFINE_CURVE(secp256r1)
DEFINE_CURVE(secp384r1)
DEFINE_CURVE(secp521r1)

static const vector_curve *curve_of_length(size_t bits) {
    static const vector_curve curves[] = {CURVE(secp256r1, 256), CURVE(secp384r1, 384),
                                          CURVE(secp521r1, 521)};
    for (size_t i = 0; i < PX_COUNT(curves); i++) {
        if (curves[i].bits == bits) {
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

static void negate(px_group *group, mp_limb_t *r, const mp_limb_t *p) {
    for (size_t i = 0; i < group->limbs; i++) {
        r[i] = i % COORDINATES == Y ? -p[i] : p[i];
    }
}

/* r = a point of the scalar group. */
static PX_IFMA void import_point(vector_group *self, mp_limb_t *r, const mp_limb_t *point) {
    const size_t n = field_of(self)->limbs;
    const size_t count = self->curve->shape->digits;
    if (mpn_zero_p(point + Z * n, n)) {
        identity(&self->group, r);
        return;
    }
    mp_limb_t digits[3][MAX_DIGITS];
    for (size_t i = 0; i < 3; i++) {
        px_digits_split(digits[i], count, point + i * n, n);
    }
    number a, b;
    for (size_t i = 0; i < count; i++) {
        a[i] = px_v8_of(digits[X][i], digits[Y][i], digits[Z][i], digits[Z][i], 0, 0, 0, 0);
        b[i] = px_v8_load(self->constants.for_import[i]);
    }
    self->curve->times(&self->constants, a, a, b);
    for (size_t i = 0; i < count; i++) {
        px_v8_store_half(r + COORDINATES * i, a[i]);
    }
}

/* point = p, in the scalar group. */
static void export_point(const vector_group *self, mp_limb_t *point, const mp_limb_t *p) {
    const px_fp *f = field_of(self);
    const size_t count = self->curve->shape->digits;
    for (size_t coordinate = X; coordinate <= Z; coordinate++) {
        int64_t digits[MAX_DIGITS];
        for (size_t i = 0; i < count; i++) {
            digits[i] = (int64_t)(p[COORDINATES * i + coordinate] + self->constants.bias[i]);
        }
        mp_limb_t value[MAX_LIMBS];
        mp_limb_t quotient[2];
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

/* The formulas are complete only on a curve of odd order, which a curve's own word cannot prove. */
bool px_prime_ifma_takes(const px_domain *domain) {
    const vector_curve *curve = curve_of_length(px_domain_bits(domain));
    if (!curve) {
        return false;
    }
    px_domain named;
    px_error unused = {0};
    px_domain_init(&named);
    const bool same =
        px_curve_lookup(&named, curve->name, 1, &unused) && px_domain_compare(&named, domain) == 0;
    px_domain_clear(&named);
    return same;
}

/* Lane i of the vector number becomes (plain[i] + of_b[i] * b) * R mod p. */
static void set_lanes(mp_limb_t (*r)[PX_V8_LANES], const px_domain *domain,
                      const prime_shape *shape, const unsigned *plain, const unsigned *of_b) {
    mpz_t value;
    mpz_init(value);
    for (size_t lane = 0; lane < PX_V8_LANES; lane++) {
        mpz_set_ui(value, plain[lane]);
        mpz_addmul_ui(value, domain->b, of_b[lane]);
        mpz_mul_2exp(value, value, PX_DIGIT_BITS * shape->rounds);
        mpz_mod(value, value, domain->modulus);
        mp_limb_t digits[MAX_DIGITS];
        px_digits_split(digits, shape->digits, mpz_limbs_read(value), mpz_size(value));
        for (size_t i = 0; i < shape->digits; i++) {
            r[i][lane] = digits[i];
        }
    }
    mpz_clear(value);
}

px_group *px_prime_ifma_create(const px_domain *domain, px_group *scalar) {
    vector_group *self = px_alloc(1, sizeof *self);
    if (!px_own(self, scalar)) {
        return NULL;
    }
    const vector_curve *curve = curve_of_length(px_domain_bits(domain));
    const prime_shape *shape = curve->shape;
    self->curve = curve;
    self->scalar = scalar;
    self->ops = (px_group_ops){.identity = identity,
                               .load = load,
                               .store = store,
                               .dbl = curve->dbl,
                               .add = curve->add,
                               .add_prepared = curve->add,
                               .neg = negate,
                               .ladder = ladder};
    self->group = (px_group){
        .ops = &self->ops, .limbs = COORDINATES * shape->digits, .coords = scalar->coords};
    const px_fp *f = field_of(self);
    mp_limb_t bias[MAX_LIMBS + 1];
    bias[f->limbs] = mpn_mul_1(bias, f->p, f->limbs, BIAS_MULTIPLE);
    px_digits_split(self->constants.bias, shape->digits, bias, f->limbs + 1);
    set_lanes(self->constants.for_addition, domain, shape, (unsigned[]){0, 0, 3, 3, 3, 1, 0, 0},
              (unsigned[]){3, 3, 0, 0, 0, 0, 1, 1});
    set_lanes(self->constants.for_import, domain, shape, (unsigned[]){1, 1, 1, 0, 0, 0, 0, 0},
              (unsigned[]){0, 0, 0, 1, 0, 0, 0, 0});
    return &self->group;
}
#endif
