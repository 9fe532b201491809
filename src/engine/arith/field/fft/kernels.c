/* The kernels on floating-point transforms. See product.h for their methods.
 *
 * An element is packed digits and a mark. A marked element stands for its value divided by a
 * factor F, which is 1/k for a special form and otherwise -R. A special form marks every element.
 * Other moduli start with Barrett's reduction on unmarked ones, since the inverse that Montgomery's
 * needs takes as long as hundreds of products. It is found once that many have been asked for,
 * and from then on chains mark their operands. A product that may be wrong is done again by GMP. */
#include <math.h>
#include <string.h>

#include "arith/field/fft/product.h"
#include "arith/field/kernels.h"
#include "base/cpu.h"
#include "base/floats.h"

enum { MARK_LIMBS = PX_CACHE_LINE / sizeof(mp_limb_t) };

typedef struct {
    px_field field;
    px_fft_multiplier *multiplier;
    const px_fft_ring *ring; /* the first */
    bool special;
    size_t shift;            /* from the modulus up to M */
    size_t until_sought;     /* products before the inverse is sought; 0 once it has been */
    mpz_t shifted;           /* M */
    mpz_t unmarker;          /* 1/F modulo M, or 0 while there is none */
    mp_limb_t *entry, *exit; /* the elements F^2 and 2^shift, both unmarked */
    mp_limb_t *operands[2];
} fft_field;

static mp_limb_t *mark(const fft_field *self, const mp_limb_t *element) {
    return (mp_limb_t *)element + self->field.limbs - MARK_LIMBS;
}

/* Of |x|. */
static void split(const fft_field *self, mp_limb_t *r, const mpz_t x) {
    px_fft_split(self->ring, r, mpz_limbs_read(x), mpz_size(x));
}

/* Makes x a view of the digits' value, which lies in `room`. */
static mpz_srcptr join(const fft_field *self, mpz_t x, mp_limb_t *room, const mp_limb_t *a) {
    const mp_size_t limbs = (mp_size_t)px_fft_joined_limbs(&self->ring->shape);
    px_fft_join(self->ring, room, a);
    const bool negative = room[limbs - 1] >> (GMP_NUMB_BITS - 1);
    if (negative) {
        mpn_neg(room, room, limbs);
    }
    return mpz_roinit_n(x, room, negative ? -limbs : limbs);
}

static void multiply_exactly(fft_field *self, px_fft_method method, mp_limb_t *r,
                             const mp_limb_t *a, const mp_limb_t *b) {
    mpz_t view;
    PX_INTEGERS(product);
    mpz_set(product, join(self, view, self->field.scratch, a));
    mpz_mul(product, product, b ? join(self, view, self->field.scratch, b) : product);
    if (method != PX_FFT_BARRETT) {
        mpz_mul(product, product, self->unmarker);
    }
    mpz_mod(product, product, self->shifted);
    split(self, r, product);
}

/* On the digits alone. Dividing, each product is also divided by F. */
static void multiply(fft_field *self, bool dividing, mp_limb_t *r, const mp_limb_t *a,
                     const mp_limb_t *b, size_t times) {
    const px_fft_method method = self->special ? PX_FFT_SPECIAL
                                 : dividing    ? PX_FFT_MONTGOMERY
                                               : PX_FFT_BARRETT;
    for (; times > 0; times--, a = r) {
        const size_t done = px_fft_multiply(self->multiplier, method, r, a, b, times);
        if (done == times) {
            return;
        }
        times -= done;
        multiply_exactly(self, method, r, done ? r : a, b);
    }
}

static px_fft_summary prepare(fft_field *self, size_t ring, double *spectrum, const mpz_t x) {
    split(self, self->field.scratch, x);
    return px_fft_prepare(self->multiplier, ring, spectrum, self->field.scratch, mpz_sgn(x) < 0);
}

/* A modulus that shares a factor with R keeps Barrett's reduction. */
static void seek_inverse(fft_field *self) {
    PX_INTEGERS(radix, inverse);
    mpz_set_ui(radix, 1);
    mpz_setbit(radix, self->ring->shape.form.n);
    if (mpz_invert(inverse, self->shifted, radix)) {
        mpz_mul(self->unmarker, inverse, self->shifted);
        mpz_tdiv_q_2exp(self->unmarker, self->unmarker, self->ring->shape.form.n); /* over R */
        mpz_neg(inverse, inverse);
        PX_DEFAULT_FLOATS();
        prepare(self, 0, self->multiplier->inverse, inverse);
    }
    self->until_sought = 0;
}

/* A marked element may come from another rank, which has found the inverse. */
static void count_products(fft_field *self, size_t times, bool marked) {
    if (self->until_sought > times && !marked) {
        self->until_sought -= times;
    } else if (self->until_sought > 0) {
        seek_inverse(self);
    }
}

static const mp_limb_t *marked(fft_field *self, mp_limb_t *room, const mp_limb_t *a) {
    if (!a || *mark(self, a)) {
        return a;
    }
    multiply(self, true, room, a, self->entry, 1);
    *mark(self, room) = true;
    return room;
}

static void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times) {
    fft_field *self = (fft_field *)field;
    count_products(self, times, *mark(self, a) || (b && *mark(self, b)));
    if (mpz_sgn(self->unmarker) && (!b || times > 1)) {
        a = marked(self, self->operands[0], a);
        b = marked(self, self->operands[1], b);
    }
    const bool first = *mark(self, a), second = *mark(self, b ? b : a);
    multiply(self, first && second, r, a, b, times);
    memset(mark(self, r), 0, MARK_LIMBS * sizeof *r);
    *mark(self, r) = first || second;
}

static void encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    fft_field *self = (fft_field *)field;
    mp_limb_t *digits = self->operands[0];
    px_fft_split(self->ring, digits, x, field->value_limbs);
    *mark(self, digits) = false;
    mpn_copyi(r, self->special ? marked(self, digits, digits) : digits, (mp_size_t)field->limbs);
}

/* Multiplying by 2^shift modulo M reduces modulo the modulus, but for a last short division. */
static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    fft_field *self = (fft_field *)field;
    const mp_size_t n = (mp_size_t)field->value_limbs;
    count_products(self, 0, *mark(self, a));
    multiply(self, *mark(self, a), self->operands[0], a, self->exit, 1);
    mpz_t view;
    const bool negative = mpz_sgn(join(self, view, field->scratch, self->operands[0])) < 0;
    mp_limb_t *value = field->scratch + self->shift / GMP_NUMB_BITS;
    const mp_size_t limbs = field->scratch + px_fft_joined_limbs(&self->ring->shape) - value;
    if (self->shift % GMP_NUMB_BITS) {
        mpn_rshift(value, value, limbs, self->shift % GMP_NUMB_BITS);
    }
    mpn_tdiv_qr(self->operands[0], x, 0, value, limbs, field->modulus, n);
    if (negative && !mpn_zero_p(x, n)) {
        mpn_sub_n(x, field->modulus, x, n);
    }
}

static void set_constants(fft_field *self, const mpz_t modulus) {
    px_fft_multiplier *multiplier = self->multiplier;
    const px_fft_shape *shape = &self->ring->shape;
    PX_INTEGERS(x, square);
    mpz_setbit(x, self->shift);
    split(self, self->exit, x);
    mpz_mul_2exp(self->shifted, modulus, self->shift);
    if (self->special) {
        mpz_set_ui(self->unmarker, shape->form.k);
        mpz_set_ui(square, shape->form.k * shape->form.k);
        mpz_invert(square, square, modulus);
    } else {
        mpz_setbit(square, 2 * shape->form.n);
        mpz_setbit(square, shape->form.n + 1);
        mpz_setbit(square, 0);
        mpz_tdiv_qr(x, square, square, self->shifted);
        mpz_neg(x, x);
        for (size_t ring = 0; ring < 2; ring++) {
            multiplier->modulus_residues =
                prepare(self, ring, multiplier->modulus[ring], self->shifted);
            prepare(self, ring, multiplier->reciprocal[ring], x);
        }
        long exponent = 0;
        const double fraction = mpz_get_d_2exp(&exponent, self->shifted);
        multiplier->top_share = 4 / fraction / self->ring->rows[0].base;
        self->until_sought = (size_t)sqrt((double)shape->form.n) / 2;
    }
    split(self, self->entry, square);
}

static void clear(void *memory) {
    fft_field *self = memory;
    mpz_clears(self->shifted, self->unmarker, NULL);
}

static px_field *build(const px_fft_ops *ops, const mpz_t modulus, px_team *team) {
    static const px_field_ops field_ops = {encode, decode, mul};
    PX_DEFAULT_FLOATS();
    px_fft_shape shape = px_fft_general_shape(ops->width, px_bit_length(modulus) + 2);
    const px_special_form form = px_special_form_of(modulus);
    /* A square takes two transforms instead of seven, but the arrays are longer. */
    const bool special =
        form.k && px_fft_special_shape(&shape, ops->width, form, 3.4 * px_fft_cost(&shape));
    const size_t limbs = ops->width * ops->width * shape.rows + MARK_LIMBS;
    fft_field *self = px_field_alloc(sizeof *self, &field_ops, modulus, limbs, 4 * limbs, limbs);
    if (!self) {
        return NULL;
    }
    mpz_inits(self->shifted, self->unmarker, NULL);
    px_on_free(self, clear);
    self->multiplier = px_own(self, px_fft_multiplier_create(ops, &shape, special, team));
    if (!px_if_complete(self)) {
        return NULL;
    }
    self->ring = self->multiplier->rings[0];
    self->special = special;
    self->shift = special ? 0 : shape.form.n - 2 - px_bit_length(modulus);
    self->entry = self->field.own;
    self->exit = self->entry + limbs;
    self->operands[0] = self->exit + limbs;
    self->operands[1] = self->operands[0] + limbs;
    set_constants(self, modulus);
    return &self->field;
}

#define COMMON(set, needs) .kinds = PX_RESIDUES, .features = (needs), .create = create_##set
#define THREADED .takes_threads = PX_TWO_OR_MORE, .threads = "2 or more"
#define AUTO(from, better)                                                                         \
    .auto_min_bits = (from), .auto_max_bits = PX_MAX_BITS, .superseded_by = {(better), 0}
#define DEFINE_KERNELS(set, name, needs, words, serial_from, threaded_from, better, ahead_from)    \
    static px_field *create_##set(const mpz_t modulus, const px_field_config *config) {            \
        return build(&px_fft_##set, modulus, config->team);                                        \
    }                                                                                              \
    const px_kernel px_fft_##set##_kernel = {                                                      \
        name,                                                                                      \
        "floating-point transforms, with every product checked" words,                             \
        COMMON(set, needs),                                                                        \
        AUTO(serial_from, better),                                                                 \
        .ahead_from_bits = (ahead_from),                                                           \
        .likes_special_forms = true};                                                              \
    const px_kernel px_parallel_fft_##set##_kernel = {"parallel-" name,                            \
                                                      name " with each transform shared out",      \
                                                      COMMON(set, needs),                          \
                                                      THREADED,                                    \
                                                      AUTO(threaded_from, better),                 \
                                                      .ahead_from_bits = (ahead_from)};
#define SYNONYM(name, of, ...)                                                                     \
    &(px_kernel) {                                                                                 \
        name, "another name for " of, .synonym = true, __VA_ARGS__                                 \
    }

DEFINE_KERNELS(portable, "fft", 0, "", 2816, 16384, PX_CPU_FMA, 0)
#if defined(__x86_64__)
DEFINE_KERNELS(fma, "fft-fma", PX_CPU_FMA, " (x86-64 AVX2 and FMA)", 3328, 24576, PX_CPU_AVX512, 0)
DEFINE_KERNELS(avx512, "fft-avx512", PX_CPU_AVX512, " (x86-64 AVX-512)", 3072, 32768, PX_CPU_IFMA,
               6400)
#endif

const px_kernel *const px_synonym_kernels[] = {
#if defined(__x86_64__)
    SYNONYM("ntt-fma", "fft-fma", COMMON(fma, PX_CPU_FMA)),
    SYNONYM("ntt-ifma", "fft-avx512", COMMON(avx512, PX_CPU_AVX512)),
    SYNONYM("parallel-ntt-fma", "parallel-fft-fma", COMMON(fma, PX_CPU_FMA), THREADED),
    SYNONYM("parallel-ntt-ifma", "parallel-fft-avx512", COMMON(avx512, PX_CPU_AVX512), THREADED),
#endif
    NULL,
};
