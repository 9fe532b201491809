/* The recodings' digits, against published examples and mean weights. */
#include <math.h>
#include <stdlib.h>

#include "base/rng.h"
#include "bench/count.h"
#include "check.h"
#include "integers.h"

/* `expected` is written from the top digit down, with '-' for -1. */
static void check_digits(const char *name, mp_limb_t k, const char *expected) {
    const mp_limb_t limbs[3] = {k};
    const size_t length = strlen(expected);
    px_digit digits[70];
    char text[70] = "";
    memset(text, '0', length);
    const px_bits bits = {limbs, 64 - (size_t)__builtin_clzll(k)};
    const px_recoding *recoding = px_recoding_find(name);
    const size_t count = recoding->digits(digits, bits, recoding->only_window);
    for (size_t i = 0; i < count; i++) {
        assert_true(digits[i].position < length && abs(digits[i].value) == 1);
        text[length - 1 - digits[i].position] = digits[i].value > 0 ? '1' : '-';
    }
    assert_string_equal(text, expected);
}

static void test_published_examples(void **state) {
    (void)state;
    check_digits("binary", 958, "1110111110");
    check_digits("naf", 958, "1000-0000-0");
    check_digits("mof", 958, "100-10000-0");
}

static void test_wide_digits_are_odd_small_and_apart(void **state) {
    (void)state;
    px_rng rng = px_rng_make(1, 0);
    for (int trial = 0; trial < 2000; trial++) {
        const int window = 2 + trial % (PX_MAX_WINDOW - 1);
        const mp_limb_t limbs[5] = {px_rng_next(&rng),
                                    trial % 3 ? px_rng_next(&rng) : ~(mp_limb_t)0,
                                    px_rng_next(&rng) | (mp_limb_t)1 << 63};
        const px_bits k = {limbs, 192};
        px_digit digits[200];
        const size_t weight = px_wmof_digits(digits, k, window);
        assert_int_equal(px_wnaf_digits(digits, k, window), weight);
        for (size_t i = 0; i < weight; i++) {
            assert_true(digits[i].value % 2 != 0 && abs(digits[i].value) < 1 << (window - 1));
            assert_true(i == 0 || digits[i].position >= digits[i - 1].position + (unsigned)window);
        }
    }
}

static px_counts count_multiply(const char *name, int window, const mp_limb_t *k, size_t bits) {
    px_counts counts = {0};
    px_observed_group counting;
    px_count_group(&counting, &integers, &counts);
    px_multiplier multiplier;
    assert_true(
        px_multiplier_init(&multiplier, &counting.group, px_recoding_find(name), bits, window));
    const mp_limb_t one[INTEGER_LIMBS] = {1};
    mp_limb_t r[INTEGER_LIMBS];
    px_multiplier_take(&multiplier, k, px_limbs_for(bits));
    px_multiply(&multiplier, r, one, 0, PX_MAX(bits, integers.split_bits), 0, window);
    assert_memory_equal(r, k, px_limbs_for(bits) * sizeof *r);
    px_multiplier_clear(&multiplier);
    return counts;
}

/* The planner's densities must be those of the real digits. */
static void test_mean_costs_are_the_planners(void **state) {
    (void)state;
    enum { BITS = 256, TRIALS = 100 };
    for (const px_recoding *recoding = px_recodings; recoding->name; recoding++) {
        const int window = recoding->min_window ? 4 : 0;
        px_rng rng = px_rng_make(2, 0);
        double additions = 0;
        double doublings = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            const mp_limb_t k[4] = {px_rng_next(&rng), px_rng_next(&rng), px_rng_next(&rng),
                                    px_rng_next(&rng) | (mp_limb_t)1 << 63};
            const px_counts counts = count_multiply(recoding->name, window, k, BITS);
            additions +=
                (double)(counts.additions + 1 - px_table_entries(recoding, window)) / TRIALS;
            doublings += (double)counts.doublings / TRIALS;
        }
        const px_query query = {.recoding = recoding};
        const double positions = recoding->splits ? BITS / 2 : BITS;
        const double share = recoding->doublings > 0 ? recoding->doublings : 1;
        if (fabs(additions / positions / px_density(&query, window) - 1) > 0.06 ||
            (!recoding->splits && fabs(doublings / BITS / share - 1) > 0.03)) {
            fail_msg("%s: %.1f additions, %.1f doublings", recoding->name, additions, doublings);
        }
    }
}

static void test_double_base_and_joint_examples(void **state) {
    (void)state;
    /* 958 = 2^5 3^3 + 2^5 3 - 2: five doublings, three triplings and two additions. */
    const px_counts chain = count_multiply("dbns", 0, (const mp_limb_t[]){958}, 10);
    assert_int_equal(chain.doublings, 5 + 3);
    assert_int_equal(chain.additions, 2 + 3);
    /* JSF(53, 102) has five non-zero columns of seven; the table takes two additions. */
    const px_counts joint = count_multiply("jsf", 0, (const mp_limb_t[]){53 + (102 << 7)}, 14);
    assert_int_equal(joint.doublings, 7 + 6);
    assert_int_equal(joint.additions, 2 + 4);
}

static void test_every_small_scalar(void **state) {
    (void)state;
    for (const px_recoding *recoding = px_recodings; recoding->name; recoding++) {
        for (mp_limb_t k = 0; k < 1100; k++) {
            count_multiply(recoding->name, recoding->min_window ? 3 : 0, &k, 11);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_published_examples),
        cmocka_unit_test(test_wide_digits_are_odd_small_and_apart),
        cmocka_unit_test(test_mean_costs_are_the_planners),
        cmocka_unit_test(test_double_base_and_joint_examples),
        cmocka_unit_test(test_every_small_scalar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
