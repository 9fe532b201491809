/* Names, validation, SEC 1 octets, random points and the reference arithmetic. */
#include <string.h>

#include "arith/curve/equation.h"
#include "check.h"
#include "curve_samples.h"
#include "io/curve/point.h"

static void assert_refused(bool accepted, const px_error *error, const char *cause) {
    assert_false(accepted);
    assert_int_equal(error->status, PX_BAD_INPUT);
    if (!strstr(error->message, cause)) {
        fail_msg("'%s' lacks '%s'", error->message, cause);
    }
}

static void assert_invalid(px_domain *curve, const char *cause) {
    px_error error = {0};
    assert_refused(px_curve_validate(curve, &error), &error, cause);
    px_domain_clear(curve);
}

static void assert_valid(px_domain *curve, unsigned long cofactor) {
    px_error error = {0};
    assert_ok(px_curve_validate(curve, &error), error);
    assert_int_equal(mpz_get_ui(curve->cofactor), cofactor);
    assert_int_equal(mpz_sgn(curve->order), cofactor != 0);
    px_domain_clear(curve);
}

/* Validation checks order * G = O, and here derives the cofactor afresh. */
static void named_curves_are_valid(void **state) {
    (void)state;
    size_t count = 0;
    for (const px_named_curve *named = px_named_curves; named->name; named++, count++) {
        px_domain curve;
        for (const char *const *alias = named->aliases; *alias; alias++) {
            named_curve(&curve, *alias);
            assert_string_equal(curve.name, named->name);
            px_domain_clear(&curve);
        }
        named_curve(&curve, named->name);
        const unsigned long cofactor = mpz_get_ui(curve.cofactor);
        mpz_set_ui(curve.cofactor, 0);
        assert_valid(&curve, cofactor);
    }
    assert_int_equal(count, 50);
}

static void bad_names_get_a_remedy(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"P-255", "Other curves, with similar names, are P-256"},
        {"secp224k2", "Other curves, with similar names, are secp224k1"},
        {"prime239v1", "--curve-file"},
        {"X25519", "Montgomery form"},
        {"ed-448", "Edwards form"},
        {"random", "random:BITS"},
        {"random:", "32 to 4096"},
        {"random:31", "32 to 4096"},
        {"random:4097", "32 to 4096"},
        {"random:64x", "not '64x'"},
        {"random:-64", "not '-64'"},
        {"random:18446744073709551680", "32 to 4096"},
    };
    px_domain curve;
    px_domain_init(&curve);
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        px_error error = {0};
        assert_refused(px_curve_lookup(&curve, cases[i][0], 0, &error), &error, cases[i][1]);
    }
    px_domain_clear(&curve);
}

static void random_curves_follow_size_and_seed(void **state) {
    (void)state;
    for (size_t bits = 32; bits <= 522; bits += 49) {
        char name[PX_NAME_SIZE];
        px_domain curve;
        px_domain other;
        px_error error = {0};
        (void)snprintf(name, sizeof name, "random:%zu", bits);
        named_curve(&curve, name);
        named_curve(&other, "K-163");
        assert_string_equal(curve.name, name);
        assert_int_equal(px_domain_bits(&curve), bits);
        assert_true(curve.has_generator);
        assert_true(px_curve_lookup(&other, name, 1, &error));
        assert_int_equal(px_domain_compare(&curve, &other), 0);
        assert_true(px_curve_lookup(&other, name, 2, &error));
        assert_int_not_equal(px_domain_compare(&curve, &other), 0);
        assert_valid(&curve, 0);
        assert_valid(&other, 0);
    }
}

static void bad_equations_are_refused(void **state) {
    (void)state;
    static const struct {
        px_kind kind;
        long modulus, a, b;
        const char *cause;
    } cases[] = {
        {PX_PRIME_CURVE, 0, 1, 1, "too small"},
        {PX_PRIME_CURVE, 3, 1, 1, "too small"},
        {PX_PRIME_CURVE, 561, 1, 1, "composite"},
        {PX_PRIME_CURVE, 3215031751, 1, 1, "composite"},
        {PX_PRIME_CURVE, 97, 0, 97, "singular"},
        {PX_PRIME_CURVE, 97, -3, 2, "singular"},
        {PX_BINARY_CURVE, 0, 1, 1, "too small"},
        {PX_BINARY_CURVE, 3, 1, 1, "too small"},
        {PX_BINARY_CURVE, 0x15, 1, 1, "reducible"},
        {PX_BINARY_CURVE, 0x7f, 1, 1, "reducible"}, /* both cubics, so it divides t^64 - t */
        {PX_BINARY_CURVE, 0x12, 1, 1, "reducible"},
        {PX_BINARY_CURVE, 0x13, -1, 1, "negative"},
        {PX_BINARY_CURVE, 0x13, 1, 0x26, "singular"},
    };
    px_domain curve;
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        sample_small_curve(&curve, cases[i].kind, cases[i].modulus, cases[i].a, cases[i].b);
        assert_invalid(&curve, cases[i].cause);
    }
    sample_small_curve(&curve, PX_PRIME_CURVE, 1, 1, 1);
    mpz_setbit(curve.modulus, PX_MAX_CURVE_BITS);
    assert_invalid(&curve, "at most 16384");
}

static void wrong_group_data_is_refused(void **state) {
    (void)state;
    static const char *const names[] = {"secp160r1", "K-163"};
    for (size_t i = 0; i < 2 * PX_COUNT(names); i++) {
        const char *name = names[i / 2];
        px_domain curve;
        named_curve(&curve, name);
        curve.has_generator = i % 2;
        mpz_add_ui(curve.order, curve.order, 2);
        assert_invalid(&curve, i % 2 ? "the order is wrong" : "the order or the cofactor is wrong");
        named_curve(&curve, name);
        curve.has_generator = i % 2;
        assert_valid(&curve, mpz_get_ui(curve.cofactor));
        named_curve(&curve, name);
        mpz_add_ui(curve.cofactor, curve.cofactor, i % 2 + 1);
        assert_invalid(&curve, "the cofactor is wrong");
        named_curve(&curve, name);
        mpz_mul_si(curve.order, curve.order, i % 2 ? -1 : 3);
        assert_invalid(&curve, i % 2 ? "negative" : "the order is wrong");
        named_curve(&curve, name);
        mpz_combit(curve.gy, i % 2 ? 0 : 200);
        assert_invalid(&curve, i % 2 ? "the generator: the point is not on" : "y is out of range");
    }
}

/* True claims that do not pin down the number of points are accepted, and left unused. */
static void unproven_orders_are_dropped(void **state) {
    (void)state;
    px_domain curve;
    named_curve(&curve, "K-163");
    mpz_mul_ui(curve.order, curve.order, 2);
    mpz_set_ui(curve.cofactor, 1);
    assert_valid(&curve, 0);

    named_curve(&curve, "K-163");
    mpz_swap(curve.order, curve.cofactor);
    mpz_set_ui(curve.gx, 0);
    mpz_set_ui(curve.gy, 1);
    assert_valid(&curve, 0);
}

static bool decode(px_value *point, const px_domain *curve, const unsigned char *octets,
                   size_t length, px_error *error) {
    char text[400] = "";
    for (size_t i = 0; i < length; i++) {
        sprintf(text + 2 * i, "%02x", octets[i]);
    }
    return px_point_parse(point, curve, text, false, error);
}

static size_t encode(unsigned char *octets, const px_domain *curve, const px_value *point,
                     int form) {
    const size_t width = px_ceil_div(px_domain_bits(curve), 8);
    memset(octets, 0, 1 + 2 * width);
    if (point->infinity) {
        return 1;
    }
    octets[0] = form + (form != 4 && px_curve_y_bit(curve, point->x, point->y));
    mpz_export(octets + 1, NULL, 1, width, 1, 0, point->x);
    mpz_export(octets + 1 + width, NULL, 1, width, 1, 0, point->y);
    return 1 + (form == 2 ? 1 : 2) * width;
}

static void check_round_trips(const px_domain *curve, const px_value *point) {
    unsigned char octets[160];
    px_value decoded;
    px_value_init(&decoded);
    for (int form = 2; form <= 6; form += 2) {
        px_error error = {0};
        const size_t length = encode(octets, curve, point, form);
        assert_ok(decode(&decoded, curve, octets, length, &error), error);
        assert_true(px_value_equal(&decoded, point));
    }
    px_value_clear(&decoded);
}

/* Lagrange's theorem, associativity and decoding on every point, and the count in validation. */
static void check_tiny_curve(px_domain *curve) {
    sample_points points;
    px_value left;
    px_value right;
    mpz_t size;
    sample_all_points(&points, curve);
    px_value_init(&left);
    px_value_init(&right);
    mpz_init_set_si(size, -1 - (long)points.count);
    for (size_t i = 0; i < points.count; i++) {
        const px_value *p = &points.at[i];
        const px_value *q = &points.at[(7 * i + 1) % points.count];
        const px_value *r = &points.at[(i * i + 2) % points.count];
        check_round_trips(curve, p);
        px_point_multiply(&left, curve, p, size);
        px_point_add(&left, curve, &left, p);
        assert_true(left.infinity);
        px_point_add(&left, curve, p, q);
        px_point_add(&left, curve, &left, r);
        px_point_add(&right, curve, q, r);
        px_point_add(&right, curve, p, &right);
        assert_true(px_value_equal(&left, &right));
    }
    unsigned long prime = 2;
    while (points.count % prime) {
        prime++;
    }
    px_error error = {0};
    mpz_set_ui(curve->order, prime);
    assert_ok(px_curve_validate(curve, &error), error);
    assert_true(mpz_sgn(curve->cofactor) == 0 ||
                mpz_cmp_ui(curve->cofactor, points.count / prime) == 0);
    mpz_set_ui(curve->order, points.count + 1);
    assert_invalid(curve, "the order is wrong");
    mpz_clear(size);
    px_value_clear(&left);
    px_value_clear(&right);
    sample_points_clear(&points);
}

static void every_point_of_tiny_curves(void **state) {
    (void)state;
    static const long curves[][4] = {{PX_PRIME_CURVE, 5, 2, 0},     {PX_PRIME_CURVE, 7, 0, 4},
                                     {PX_PRIME_CURVE, 17, 16, 0},   {PX_PRIME_CURVE, 97, 2, 3},
                                     {PX_PRIME_CURVE, 113, 110, 9}, {PX_BINARY_CURVE, 0x7, 2, 1},
                                     {PX_BINARY_CURVE, 0x13, 8, 9}, {PX_BINARY_CURVE, 0x19, 1, 14},
                                     {PX_BINARY_CURVE, 0x43, 0, 5}, {PX_BINARY_CURVE, 0x83, 1, 1}};
    for (size_t i = 0; i < PX_COUNT(curves); i++) {
        px_domain curve;
        sample_small_curve(&curve, curves[i][0], curves[i][1], curves[i][2], curves[i][3]);
        check_tiny_curve(&curve);
    }
}

static void random_points_lie_in_the_main_subgroup(void **state) {
    (void)state;
    static const char *const names[] = {"P-224", "brainpoolP160r1", "B-163", "K-233"};
    px_rng rng = px_rng_make(6, 0);
    px_value point;
    px_value_init(&point);
    for (size_t i = 0; i < 4 * PX_COUNT(names); i++) {
        px_domain curve;
        named_curve(&curve, names[i / 4]);
        px_point_random(&point, &curve, &rng);
        assert_false(point.infinity);
        assert_int_not_equal(mpz_cmp(point.x, curve.gx), 0);
        check_round_trips(&curve, &point);
        px_point_multiply(&point, &curve, &point, curve.order);
        assert_true(point.infinity);
        px_domain_clear(&curve);
    }
    px_value_clear(&point);
}

/* On y^2 = x^3 + 2x + 3 over GF(97), which has (3, 6) and (96, 0) but nothing with x = 2. */
static void bad_octets_are_refused(void **state) {
    (void)state;
    static const struct {
        size_t length;
        unsigned char octets[4];
        const char *cause;
    } cases[] = {
        {0, {0}, "is not a point"},
        {2, {0, 0}, "has 1 octet on"},
        {2, {1, 3}, "not 01"},
        {3, {5, 3, 6}, "not 05"},
        {3, {8, 3, 6}, "not 08"},
        {3, {2, 3, 6}, "has 2 octets"},
        {2, {4, 3}, "has 3 octets"},
        {2, {2, 2}, "not on the curve"},
        {2, {3, 96}, "not on the curve"},
        {2, {2, 100}, "x is out of range"},
        {3, {4, 3, 103}, "y is out of range"},
        {3, {4, 3, 7}, "not on the curve"},
        {3, {7, 3, 6}, "does not match"},
    };
    px_domain curve;
    px_value point;
    sample_small_curve(&curve, PX_PRIME_CURVE, 97, 2, 3);
    px_value_init(&point);
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        px_error error = {0};
        assert_refused(decode(&point, &curve, cases[i].octets, cases[i].length, &error), &error,
                       cases[i].cause);
    }
    px_value_clear(&point);
    px_domain_clear(&curve);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_curves_are_valid),
        cmocka_unit_test(bad_names_get_a_remedy),
        cmocka_unit_test(random_curves_follow_size_and_seed),
        cmocka_unit_test(bad_equations_are_refused),
        cmocka_unit_test(wrong_group_data_is_refused),
        cmocka_unit_test(unproven_orders_are_dropped),
        cmocka_unit_test(every_point_of_tiny_curves),
        cmocka_unit_test(random_points_lie_in_the_main_subgroup),
        cmocka_unit_test(bad_octets_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
