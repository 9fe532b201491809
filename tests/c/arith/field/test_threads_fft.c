/* The kernels on floating-point transforms against GMP's integers, alone and on teams. */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "arith/field/fft/ring.h"
#include "arith/field/kernels.h"
#include "base/cpu.h"
#include "base/limits.h"
#include "check.h"
#include "operands.h"

#if defined(PX_SANITIZED)
enum { THINNING = 8 };
#else
enum { THINNING = 1 };
#endif

static const struct {
    const px_kernel *alone, *on_team;
    size_t width;
} sets[] = {
    {&px_fft_portable_kernel, &px_parallel_fft_portable_kernel, 2},
#if defined(__x86_64__)
    {&px_fft_fma_kernel, &px_parallel_fft_fma_kernel, 4},
    {&px_fft_avx512_kernel, &px_parallel_fft_avx512_kernel, 8},
#endif
};

/* One kernel on one team, with numbers to work on. */
typedef struct {
    const px_kernel *kernel;
    px_field_config config;
    size_t width;
    px_rng rng;
    mpz_t m, a, b, expected;
    px_field *field;
    mp_limb_t *x, *y, *value; /* the field's own */
} subject;

static void on_every_set(int threads, void (*check)(subject *s)) {
    px_error error = {0};
    px_team *team = threads > 1 ? px_team_create(threads, 0, &error) : NULL;
    assert_ok(team || threads == 1, error);
    for (size_t i = 0; i < PX_COUNT(sets); i++) {
        subject s = {team ? sets[i].on_team : sets[i].alone,
                     {team, 0},
                     sets[i].width,
                     .rng = px_rng_make(i, (uint64_t)threads)};
        mpz_inits(s.m, s.a, s.b, s.expected, NULL);
        if (!(s.kernel->features & ~px_cpu_features())) {
            check(&s);
        }
        px_free(s.field);
        mpz_clears(s.m, s.a, s.b, s.expected, NULL);
    }
    px_team_destroy(team);
}

static void open_field(subject *s) {
    px_free(s->field);
    s->field = px_field_create(s->kernel, s->m, &s->config);
    assert_non_null(s->field);
    s->x = px_own(s->field, px_alloc_limbs(s->field->limbs));
    s->y = px_own(s->field, px_alloc_limbs(s->field->limbs));
    s->value = px_own(s->field, px_alloc_limbs(s->field->value_limbs));
}

static void encode(subject *s, mp_limb_t *r, const mpz_t x) {
    px_limbs_from_mpz(s->value, s->field->value_limbs, x);
    s->field->ops->encode(s->field, r, s->value);
}

static void expect(subject *s, const mp_limb_t *element) {
    mpz_t actual;
    s->field->ops->decode(s->field, s->value, element);
    mpz_mod(s->expected, s->expected, s->m);
    if (mpz_cmp(mpz_roinit_n(actual, s->value, (mp_size_t)mpz_size(s->m)), s->expected) != 0) {
        fail_msg("%s is wrong for a modulus of %zu bits", s->kernel->name, px_bit_length(s->m));
    }
}

/* Enough squarings of 1 to make the field turn to Montgomery's reduction. */
static void warm(subject *s) {
    mpz_set_ui(s->expected, 1);
    encode(s, s->y, s->expected);
    s->field->ops->mul(s->field, s->y, s->y, NULL,
                       60 + (size_t)sqrt((double)px_bit_length(s->m)) / 2);
    expect(s, s->y);
}

/* Only the exact path takes memory from GMP, so this counts its uses. */
static size_t allocations;

static void *counted_allocation(size_t bytes) {
    allocations++;
    return malloc(bytes);
}

/* Checks a square and a product. Returns how many of the two were done again exactly. */
static size_t check_products(subject *s) {
    size_t redone = 0;
    for (int square = 0; square <= 1; square++) {
        encode(s, s->x, s->a);
        encode(s, s->y, s->b);
        const size_t before = allocations;
        if (square) {
            s->field->ops->mul(s->field, s->y, s->x, NULL, 1);
        } else {
            s->field->ops->mul(s->field, s->y, s->x, s->y, 1);
        }
        redone += allocations > before;
        mpz_mul(s->expected, s->a, square ? s->a : s->b);
        expect(s, s->y);
    }
    return redone;
}

static void draw_operands(subject *s) {
    px_rng_below(s->a, &s->rng, s->m);
    px_rng_below(s->b, &s->rng, s->m);
}

/* Wrong arithmetic would hide behind the exact path, so random operands must never need it. */
static void check_without_redoing(subject *s, bool warming) {
    open_field(s);
    draw_operands(s);
    assert_int_equal(check_products(s), 0);
    if (warming) {
        warm(s);
        assert_int_equal(check_products(s), 0);
    }
}

static void set_special(mpz_t m, px_special_form form) {
    mpz_set_ui(m, form.k);
    mpz_mul_2exp(m, m, form.n);
    (form.c > 0 ? mpz_add_ui : mpz_sub_ui)(m, m, (unsigned long)labs(form.c));
}

/* Each length is tried full, where it rounds worst, and the next one nearly empty. */
static void check_lengths(subject *s) {
    const size_t longest = getenv("PAREXP_TEST_FULL") ? PX_MAX_BITS : 70000 / THINNING;
    for (size_t bits = 2; bits < longest;) {
        const size_t full = px_fft_general_shape(s->width, bits + 2).form.n - 2;
        px_rng_exact_bits(s->m, &s->rng, px_rng_next(&s->rng) % 2 ? bits : full);
        check_without_redoing(s, bits < 30000 || px_rng_next(&s->rng) % 4 == 0);
        bits = full + 1 + (longest < PX_MAX_BITS ? full / 16 : 0);
    }
    px_rng_exact_bits(s->m, &s->rng, PX_MAX_BITS / THINNING);
    check_without_redoing(s, false);
}

static void every_length(void **state) {
    (void)state;
    on_every_set(1, check_lengths);
}

static void check_special_forms(subject *s) {
    static const size_t ks[] = {1, 1, 3, 27, 1023, 9999, 16777215};
    static const long cs[] = {1, -1, 1, -1, 3, -5, 27, -999, 16777215};
    for (size_t i = 0; i < 63 / THINNING; i++) {
        const px_special_form form = {ks[i % 7], 1030 + px_rng_next(&s->rng) % 20000, cs[i % 9]};
        set_special(s->m, form);
        check_without_redoing(s, i % 8 == 0);
        mpz_sub_ui(s->a, s->m, 1);
        patterned_number(s->b, form.n - 1, &s->rng, (unsigned)i);
        check_field_on(s->field, s->m, s->a, s->b, 2);
    }
    for (long c = -1; c <= 1; c += 2) {
        set_special(s->m, (px_special_form){c > 0 ? 27 : 1, (PX_MAX_BITS - 5) / THINNING, c});
        check_without_redoing(s, false);
        set_special(s->m, (px_special_form){1, 16384, c});
        check_without_redoing(s, false);
    }
}

static void special_forms(void **state) {
    (void)state;
    on_every_set(1, check_special_forms);
}

static void forms_are_recognised(void **state) {
    (void)state;
    static const px_special_form forms[] = {{1, 1279, -1}, {27, 4096, 1}, {9, 2047, -16777213}};
    static const px_special_form others[] = {
        {1, 521, -1}, {3, 4096, 3}, {1, 4096, 2}, {16777217, 4096, 1}, {1, 4096, 16777217}};
    mpz_t m;
    mpz_init(m);
    for (size_t i = 0; i < PX_COUNT(forms); i++) {
        set_special(m, forms[i]);
        const px_special_form found = px_special_form_of(m);
        assert_memory_equal(&found, &forms[i], sizeof found);
        mpz_combit(m, 1000);
        assert_int_equal(px_special_form_of(m).k, 0);
    }
    for (size_t i = 0; i < PX_COUNT(others); i++) {
        set_special(m, others[i]);
        assert_int_equal(px_special_form_of(m).k, 0);
    }
    mpz_clear(m);
}

enum { CONSTANT, ALTERNATING, MIRRORED, RANDOM_SIGNS, DIGIT_PATTERNS };

/* Every digit is this many 64ths of the largest. Equal digits make the largest coefficients, which
 * have no fraction left to show an error. Mirrored ones put all the error into one coefficient. */
static void set_digits(mpz_t x, const px_fft_shape *shape, int pattern, unsigned long size) {
    const size_t count = shape->chunks * shape->rows - 2;
    mpz_set_ui(x, 0);
    for (size_t j = count, above = 0; j-- > 0;) {
        const size_t at = shape->start[j / shape->rows] + px_fft_row_start(shape, j % shape->rows);
        const size_t bits = above ? above - at : 1;
        px_rng rng = px_rng_make(size, pattern == MIRRORED ? PX_MIN(j, count - 1 - j) : j);
        const bool minus = pattern == ALTERNATING ? j % 2 : pattern && px_rng_next(&rng) % 2;
        mpz_mul_2exp(x, x, bits);
        (minus ? mpz_sub_ui : mpz_add_ui)(x, x, (size << bits) / 129);
        above = at;
    }
}

/* Sweeps from the worst digits down to harmless ones. `factor` turns an element into its value. */
static void check_worst_digits(subject *s, const px_fft_shape *shape, const mpz_t factor) {
    size_t redone = 0, tried = 0;
    for (int pattern = 0; pattern < DIGIT_PATTERNS; pattern++) {
        for (unsigned long size = 64; size > 0; size = size * (THINNING > 1 ? 1 : 3) / 4) {
            /* Chains count towards Montgomery's reduction, so Barrett's needs a new field. */
            if (mpz_cmp_ui(factor, 1) == 0) {
                open_field(s);
            }
            set_digits(s->a, shape, pattern, size);
            mpz_mul(s->a, s->a, factor);
            mpz_mod(s->a, s->a, s->m);
            mpz_set(s->b, s->a);
            const size_t now = check_products(s);
            assert_true(now > 0 || size < 64 || pattern != CONSTANT);
            redone += now;
            tried += 2;
            if (size == 64) { /* the chain goes on after each product that is redone */
                check_field_on(s->field, s->m, s->a, s->b, 3);
            }
        }
    }
    assert_in_range(redone, 1, tried - 1);
}

static void check_redoing(subject *s) {
    mpz_t factor;
    mpz_init_set_ui(factor, 1);
    px_fft_shape shape = px_fft_general_shape(s->width, 16384);
    px_rng_exact_bits(s->m, &s->rng, shape.form.n - 2);
    check_worst_digits(s, &shape, factor);

    mpz_setbit(factor, shape.form.n);
    mpz_neg(factor, factor);
    assert_true(mpz_invert(factor, factor, s->m));
    warm(s);
    check_worst_digits(s, &shape, factor);

    /* The last exponent that a length takes leaves its bound the least room. */
    for (px_special_form form = {27, 0, -1}; form.c <= 1; form.c += 2) {
        px_fft_shape next;
        form.n = 6000;
        assert_true(px_fft_special_shape(&next, s->width, form, 1e9));
        for (shape = next; next.rows == shape.rows; form.n += 16) {
            shape = next;
            assert_true(px_fft_special_shape(&next, s->width, form, 1e9));
        }
        set_special(s->m, shape.form);
        open_field(s);
        mpz_set_ui(factor, form.k);
        check_worst_digits(s, &shape, factor);
    }
    mpz_clear(factor);
}

static void doubtful_products_are_redone_exactly(void **state) {
    (void)state;
    on_every_set(1, check_redoing);
}

/* A marked element reaches a field that has not sought the inverse, as from another rank. */
static void check_exchange(subject *s) {
    mp_limb_t *sent = px_alloc_limbs(4096);
    px_rng_exact_bits(s->m, &s->rng, 9000);
    draw_operands(s);
    for (int use = 0; use < 3; use++) {
        open_field(s);
        warm(s);
        encode(s, s->x, s->a);
        s->field->ops->mul(s->field, sent, s->x, NULL, 1);
        open_field(s);
        encode(s, s->y, s->b);
        mpz_mul(s->expected, s->a, s->a);
        for (int i = 0; i < use; i++) {
            mpz_mul(s->expected, s->expected, s->b);
        }
        if (use > 0) {
            s->field->ops->mul(s->field, sent, sent, s->y, (size_t)use);
        }
        expect(s, sent);
    }
    px_free(sent);
}

/* 2^n + 1 has the factor 2^(n/3) + 1, so this modulus has no inverse and keeps Barrett's method. */
static void check_shared_factor(subject *s) {
    const size_t n = px_fft_general_shape(s->width, 8400).form.n;
    assert_int_equal(n % 3, 0);
    set_special(s->a, (px_special_form){1, n / 3, 1});
    px_rng_exact_bits(s->m, &s->rng, 8390 - n / 3);
    mpz_mul(s->m, s->m, s->a);
    check_without_redoing(s, true);
}

static void check_patterns(subject *s) {
    for (unsigned pattern = 0; pattern < OPERAND_PATTERNS; pattern++) {
        patterned_number(s->m, 1 + 2999 * pattern, &s->rng, pattern);
        mpz_mul_2exp(s->m, s->m, pattern % 2 * 2000);
        check_kernel_on(s->kernel, &s->config, s->m, &s->rng, 12);
    }
}

static void unusual_moduli_and_elements(void **state) {
    (void)state;
    on_every_set(1, check_exchange);
    on_every_set(1, check_shared_factor);
    on_every_set(1, check_patterns);
}

/* At the shorter lengths some members have no rows. */
static void check_on_team(subject *s) {
    for (size_t bits = 1500; bits < 50000 / THINNING; bits *= 5) {
        px_rng_exact_bits(s->m, &s->rng, bits);
        check_without_redoing(s, bits < 10000);
        set_special(s->m, (px_special_form){27, bits, bits % 7 ? 1 : -1});
        check_without_redoing(s, false);
    }
}

static void teams(void **state) {
    (void)state;
    for (int threads = 2; threads <= 9; threads += threads - 1) {
        on_every_set(threads, check_on_team);
    }
    on_every_set(2, check_redoing);
}

static void check_rounding_modes(subject *s) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < PX_COUNT(modes); i++) {
        assert_int_equal(fesetround(modes[i]), 0);
        px_rng_exact_bits(s->m, &s->rng, 8400);
        check_without_redoing(s, true);
        set_special(s->m, (px_special_form){27, 8400, 1});
        check_without_redoing(s, false);
        assert_int_equal(fegetround(), modes[i]);
        fesetround(FE_TONEAREST);
    }
}

static void the_rounding_mode_does_not_matter(void **state) {
    (void)state;
    on_every_set(1, check_rounding_modes);
}

int main(void) {
    mp_set_memory_functions(counted_allocation, NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length),
        cmocka_unit_test(special_forms),
        cmocka_unit_test(forms_are_recognised),
        cmocka_unit_test(doubtful_products_are_redone_exactly),
        cmocka_unit_test(unusual_moduli_and_elements),
        cmocka_unit_test(teams),
        cmocka_unit_test(the_rounding_mode_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
