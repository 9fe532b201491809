/* The lanes' arithmetic at the edges of the bounds that its headers state. */
#include "arith/lanes/field.h"
#include "arith/lanes/moduli.h"
#include "arith/lanes/numbers.h"
#include "check.h"
#include "lane_batches.h"
#include "operands.h"
#include "prime_support.h"
#include "tabled.h"

typedef struct {
    mpz_t at[PX_MAX_WIDTH];
} lane_integers;

static void init_integers(lane_integers *a, size_t count) {
    for (size_t i = 0; i < count * PX_MAX_WIDTH; i++) {
        mpz_init(a[i / PX_MAX_WIDTH].at[i % PX_MAX_WIDTH]);
    }
}

static void clear_integers(lane_integers *a, size_t count) {
    for (size_t i = 0; i < count * PX_MAX_WIDTH; i++) {
        mpz_clear(a[i / PX_MAX_WIDTH].at[i % PX_MAX_WIDTH]);
    }
}

static void write_digits(px_word *r, size_t width, size_t digits, const lane_integers *a) {
    for (size_t i = 0; i < width * digits; i++) {
        r[i] = px_bits_at(a->at[i % width], i / width * PX_DIGIT_BITS, PX_DIGIT_BITS);
    }
}

static void read_digits(mpz_t r, const px_word *a, size_t width, size_t digits, size_t lane) {
    mpz_set_ui(r, 0);
    for (size_t i = digits; i-- > 0;) {
        assert_true(a[i * width + lane] <= PX_DIGIT_MASK);
        mpz_mul_2exp(r, r, PX_DIGIT_BITS);
        mpz_add_ui(r, r, a[i * width + lane]);
    }
}

/* r has `bits` bits, in runs of ones and zeros that are `run` digits long. */
static void striped_number(mpz_t r, size_t bits, size_t run, bool ones_first) {
    mpz_set_ui(r, 0);
    for (size_t i = 0; i < bits; i++) {
        if (i == 0 || i == bits - 1 || i / (run * PX_DIGIT_BITS) % 2 != ones_first) {
            mpz_setbit(r, i);
        }
    }
}

/* All ones fill the columns of a schoolbook product. Stripes as wide as Karatsuba's parts or as a
 * block make the terms that are added and subtracted as unequal as they can be. */
static void check_fullest_columns(px_lane_ring *ring, size_t bits, px_rng *rng) {
    enum { M, A, B };
    const size_t width = ring->arithmetic->width;
    const size_t digits = px_ceil_div(bits, PX_DIGIT_BITS);
    const size_t runs[] = {digits, digits / 2, digits / 4, digits / 8, 10, 5};
    lane_integers x[3];
    mpz_srcptr moduli[PX_MAX_WIDTH];
    init_integers(x, 3);
    for (size_t i = 0; i < 3 * width; i++) {
        const size_t run = i % width ? runs[px_rng_next(rng) % PX_COUNT(runs)] : digits;
        striped_number(x[i / width].at[i % width], bits, run,
                       run == digits || px_rng_next(rng) % 2);
        moduli[i % width] = x[M].at[i % width];
    }
    mpz_clrbit(x[M].at[1], 1); /* distinct moduli take no table */
    px_lane_ring_set(ring, moduli);
    const size_t n = ring->moduli.digits;
    px_word *a = px_alloc_limbs(3 * n * width);
    assert_non_null(a);
    px_word *const operands[] = {[A] = a, [B] = a + n * width};
    px_word *r = a + 2 * n * width;
    write_digits(operands[A], width, n, &x[A]);
    write_digits(operands[B], width, n, &x[B]);
    mpz_t got;
    mpz_init(got);
    for (int second = A; second <= B; second++) {
        px_lane_ring_mul(ring, r, a, operands[second]);
        for (size_t lane = 0; lane < width; lane++) {
            read_digits(got, r, width, n, lane);
            mpz_submul_ui(got, moduli[lane], 2);
            assert_true(mpz_sgn(got) < 0);
            mpz_mul_2exp(got, got, n * PX_DIGIT_BITS);
            mpz_submul(got, x[A].at[lane], x[second].at[lane]);
            assert_true(mpz_divisible_p(got, moduli[lane]));
        }
    }
    mpz_clear(got);
    px_free(a);
    clear_integers(x, 3);
}

static void columns_hold_the_fullest_products(void **state) {
    (void)state;
    px_rng rng = px_rng_make(1, 0);
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        const px_lane_arithmetic *arithmetic = (*kernel)->arithmetic;
        px_lane_ring *ring = px_alloc(1, sizeof *ring);
        assert_true(px_lane_ring_init(ring, ring, arithmetic, PX_LANES_MAX_MODULUS_BITS));
        const unsigned mode = arithmetic->enter();
        for (size_t digits = 10; digits <= 320; digits += full_lane_tests() ? 1 : 10) {
            const size_t bits = PX_MIN(digits * PX_DIGIT_BITS - 2, PX_LANES_MAX_MODULUS_BITS);
            check_fullest_columns(ring, bits, &rng);
        }
        arithmetic->leave(mode);
        px_free(ring);
    }
}

static void shared_tables_hold_the_fullest_products(void **state) {
    (void)state;
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        const px_lane_arithmetic *arithmetic = (*kernel)->arithmetic;
        check_tabled(arithmetic->tabled_shared, arithmetic->width, false,
                     full_lane_tests() ? 1000 : 30);
    }
}

static void every_length_is_within_the_column_bound(void **state) {
    (void)state;
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        for (size_t bits = 1; bits <= PX_LANES_MAX_MODULUS_BITS; bits++) {
            px_lane_moduli m = {.distinct = true};
            px_choose_product(&m, (*kernel)->arithmetic, bits);
            const int levels = PX_MAX(m.square_levels, m.product_levels);
            assert_true(m.digits * PX_DIGIT_BITS >= bits + 2);
            assert_in_range(px_column_bound(m.digits, m.montgomery->block, levels), 1, 2048);
        }
    }
}

typedef enum {
    MUL,
    SQR,
    MUL_SUB,
    SQR_SUB,
    MUL_SUB_SQR,
    ADD,
    SUB,
    TRIPLE,
    TWICE,
    OPERATIONS
} operation;

/* The largest three operands of each operation and its result, in hundredths of the unit. */
static const unsigned long limits[OPERATIONS][4] = {
    [MUL] = {1599, 1490, 0, 1590},        [SQR] = {1545, 0, 0, 1592},
    [MUL_SUB] = {200, 774, 1199, 200},    [SQR_SUB] = {393, 599, 600, 200},
    [MUL_SUB_SQR] = {375, 650, 393, 353}, [ADD] = {799, 800, 0, 1599},
    [SUB] = {1399, 200, 0, 1599},         [TRIPLE] = {333, 200, 0, 1599},
    [TWICE] = {599, 200, 0, 1598}};

static void apply(const px_lane_field *f, operation op, px_lane_element *x) {
    switch (op) {
    case MUL:
        px_lane_mul(f, x, x, x + 1);
        break;
    case SQR:
        px_lane_sqr(f, x, x);
        break;
    case MUL_SUB:
        px_lane_mul_sub(f, x, x, x + 1, x + 2);
        break;
    case SQR_SUB:
        px_lane_sqr_sub(f, x, x, x + 1, x + 2);
        break;
    case MUL_SUB_SQR:
        px_lane_mul_sub_sqr(f, x, x, x + 1, x + 2);
        break;
    case ADD:
        px_lane_add(f, x, x, x + 1);
        break;
    case SUB:
        px_lane_sub(f, x, x, x + 1);
        break;
    case TRIPLE:
        px_lane_triple_sum(f, x, x, x + 1);
        break;
    default:
        px_lane_twice_difference(f, x, x, x + 1);
        break;
    }
}

/* Takes the operation's value from its result r, scaled by R if it is a product. */
static void subtract_expected(mpz_t r, operation op, const mpz_t a, const mpz_t b, const mpz_t c,
                              size_t r_bits) {
    if (op >= ADD) {
        const unsigned long times = op == TRIPLE ? 3 : op == TWICE ? 2 : 1;
        mpz_submul_ui(r, a, times);
        (op == SUB || op == TWICE ? mpz_addmul_ui : mpz_submul_ui)(r, b, times);
        return;
    }
    mpz_addmul_ui(r, b, op == SQR_SUB);
    mpz_addmul_ui(r, c, op == SQR_SUB || op == MUL_SUB);
    mpz_mul_2exp(r, r, r_bits);
    mpz_submul(r, a, op == SQR || op == SQR_SUB ? a : b);
    if (op == MUL_SUB_SQR) {
        mpz_addmul(r, c, c);
    }
}

/* r is the limit, 0, or a patterned number below the limit. */
static void extreme_operand(mpz_t r, const mpz_t unit, unsigned long hundredths, px_rng *rng) {
    mpz_t limit;
    mpz_init(limit);
    mpz_mul_ui(limit, unit, hundredths);
    mpz_fdiv_q_ui(limit, limit, 100);
    const unsigned kind = px_rng_next(rng) % (2 * OPERAND_PATTERNS);
    if (hundredths && kind < OPERAND_PATTERNS) {
        patterned_number(r, px_bit_length(limit) - 1, rng, kind);
    } else {
        mpz_mul_ui(r, limit, kind % 2);
    }
    mpz_clear(limit);
}

static void check_field(const px_lane_arithmetic *arithmetic, const mpz_t p, px_rng *rng) {
    px_lane_field field;
    px_lane_field_init(&field, arithmetic, p);
    const size_t width = arithmetic->width;
    const size_t r_bits = field.digits * PX_DIGIT_BITS;
    lane_integers x[3];
    mpz_t unit, got, excess;
    init_integers(x, 3);
    mpz_inits(unit, got, excess, NULL);
    mpz_mul_2exp(unit, p, r_bits - 4 - px_bit_length(p));
    const unsigned mode = arithmetic->enter();
    for (size_t round = 0; round < (full_lane_tests() ? 9000 : 270); round++) {
        const operation op = (operation)(round % OPERATIONS);
        px_lane_element elements[3];
        for (size_t i = 0; i < 3; i++) {
            for (size_t lane = 0; lane < width; lane++) {
                extreme_operand(x[i].at[lane], unit, limits[op][i], rng);
            }
            write_digits(elements[i].words, width, field.digits, &x[i]);
        }
        apply(&field, op, elements);
        for (size_t lane = 0; lane < width; lane++) {
            read_digits(got, elements[0].words, width, field.digits, lane);
            mpz_mul_ui(excess, got, 100);
            mpz_submul_ui(excess, unit, limits[op][3]);
            assert_true(mpz_sgn(excess) <= 0);
            subtract_expected(got, op, x[0].at[lane], x[1].at[lane], x[2].at[lane], r_bits);
            assert_true(mpz_divisible_p(got, p));
        }
    }
    arithmetic->leave(mode);
    mpz_clears(unit, got, excess, NULL);
    clear_integers(x, 3);
}

/* These operations need only an odd modulus. Near a power of two, U is R/16 or R/32. */
static void field_results_stay_within_their_bounds(void **state) {
    (void)state;
    const char *const names[] = {"P-256", "P-384", "P-521", "secp256k1"};
    const size_t sizes[] = {3, 204, 256, 360, 412, 516, 568};
    px_rng rng = px_rng_make(2, 0);
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        for (size_t i = 0; i < PX_COUNT(names); i++) {
            px_domain curve;
            named_curve(&curve, names[i]);
            check_field((*kernel)->arithmetic, curve.modulus, &rng);
            px_domain_clear(&curve);
        }
        mpz_t p;
        mpz_init(p);
        for (size_t i = 0; i < 2 * PX_COUNT(sizes); i++) {
            striped_number(p, sizes[i / 2], PX_MAX_FIELD_DIGITS, i % 2);
            check_field((*kernel)->arithmetic, p, &rng);
        }
        mpz_clear(p);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_hold_the_fullest_products),
        cmocka_unit_test(shared_tables_hold_the_fullest_products),
        cmocka_unit_test(every_length_is_within_the_column_bound),
        cmocka_unit_test(field_results_stay_within_their_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
