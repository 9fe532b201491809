/* kP in the lanes, against the affine reference code. */
#include "check.h"
#include "curve_samples.h"
#include "lane_batches.h"
#include "operands.h"

static void set_request(lane_batch *batch, size_t i, const px_domain *curve, size_t scalar_bits,
                        px_rng *rng) {
    px_request *request = &batch->requests[i];
    request->domain = curve;
    px_point_random(&request->base, curve, rng);
    patterned_number(request->k, scalar_bits, rng, i % OPERAND_PATTERNS);
}

static void check_named_curve(lane_batch *batch, const char *name, size_t count) {
    px_rng rng = px_rng_make(1, 0);
    px_domain curve;
    named_curve(&curve, name);
    assert_int_equal(px_lanes_portable.takes(&curve), curve.kind == PX_PRIME_CURVE);
    if (curve.kind == PX_PRIME_CURVE) {
        for (size_t i = 0; i < count; i++) {
            set_request(batch, i, &curve, i == 2 ? 70 : px_scalar_bits(&curve), &rng);
        }
        assert_int_equal(check_lanes(batch, count, &curve), 0);
    }
    px_domain_clear(&curve);
}

static void named_curves(void **state) {
    const char *const names[] = {"P-256", "P-384",           "P-521",    "secp256k1",
                                 "bn254", "brainpoolP320r1", "sect163k1"};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        check_named_curve(*state, names[i], 5);
    }
    for (const px_named_curve *named = px_named_curves; full_lane_tests() && named->name; named++) {
        check_named_curve(*state, named->name, PX_LANES_MAX_REQUESTS);
    }
}

/* The bounds are tightest when the prime fills its digits, and the factor U/p largest just after.
 */
static void the_ends_of_every_length_with_every_kind_of_a(void **state) {
    const size_t sizes[] = {61, 204, 205, 256, 257, 360, 361, 412, 413, 516, 517, 521, 568};
    lane_batch *batch = *state;
    px_domain *curve = &batch->domains[0];
    px_rng rng = px_rng_make(2, 0);
    curve->kind = PX_PRIME_CURVE;
    for (size_t size = 0; size < PX_COUNT(sizes); size++) {
        mpz_set_ui(curve->modulus, 0);
        mpz_setbit(curve->modulus, sizes[size]);
        mpz_sub_ui(curve->modulus, curve->modulus, 1);
        while (!mpz_probab_prime_p(curve->modulus, 1)) {
            mpz_sub_ui(curve->modulus, curve->modulus, 4);
        }
        for (int a = 0; a >= -6; a -= 3) {
            mpz_set_si(curve->a, a);
            mpz_mod(curve->a, curve->a, curve->modulus);
            px_rng_below(curve->b, &rng, curve->modulus);
            for (size_t i = 0; i < 4; i++) {
                set_request(batch, i, curve, full_lane_tests() ? 2000 : 50, &rng);
            }
            assert_int_equal(check_lanes(batch, 4, curve), 0);
        }
    }
    mpz_mul_2exp(curve->modulus, curve->modulus, 1);
    mpz_setbit(curve->modulus, 0);
    assert_false(px_lanes_portable.takes(curve));
}

static void every_count_with_scalars_of_unequal_lengths(void **state) {
    px_rng rng = px_rng_make(3, 0);
    px_domain curve;
    named_curve(&curve, "P-256");
    for (size_t count = 1; count <= PX_LANES_MAX_REQUESTS; count += count < 10 ? 1 : 9) {
        for (size_t i = 0; i < count; i++) {
            const size_t longest = i == count / 2 ? 8 * count : 1 + count / 2;
            set_request(*state, i, &curve, 1 + px_rng_next(&rng) % longest, &rng);
        }
        assert_int_equal(check_lanes(*state, count, &curve), 0);
    }
    px_domain_clear(&curve);
}

/* Only the exceptional request may be left out, and it must be if its result is infinity. With a
 * prime order n, the last addition of n meets opposite points, and that of some n + 2i equal ones.
 */
static void an_exceptional_request_in_each_position(void **state) {
    enum { COUNT = 10, POINTS = 1001323 /* of the curve below */ };
    enum { AT_INFINITY, ZERO, OTHER_CURVE, ORDER, KINDS = ORDER + 17 };
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(4, 0);
    px_domain curve, other;
    sample_small_curve(&curve, PX_PRIME_CURVE, 1000003, -3, 96);
    named_curve(&other, "secp160r1");
    for (size_t at = 0; at < COUNT; at++) {
        size_t equal_points = 0;
        for (int kind = 0; kind < KINDS; kind++) {
            for (size_t i = 0; i < COUNT; i++) {
                set_request(batch, i, i == at && kind == OTHER_CURVE ? &other : &curve, 19, &rng);
            }
            px_request *request = &batch->requests[at];
            request->base.infinity = kind == AT_INFINITY;
            if (kind == ZERO || kind >= ORDER) {
                const int near = kind - ORDER;
                mpz_set_si(request->k, kind == ZERO ? 0 : POINTS + (near % 2 ? near + 1 : -near));
            }
            const uint64_t left_out = check_lanes(batch, COUNT, &curve);
            assert_true(left_out == UINT64_C(1) << at || (kind > ORDER && left_out == 0));
            equal_points += kind > ORDER && left_out;
        }
        assert_int_not_equal(equal_points, 0);
    }
    px_domain_clear(&curve);
    px_domain_clear(&other);
}

/* Scalars near the order, 0 and the endomorphism's eigenvalue have a half that is short or 0. On
 * the small curve, the sums meet equal and opposite points too. */
static void split_scalars(void **state) {
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(7, 0);
    px_domain curve;
    named_curve(&curve, "bls12-381");
    curve.subgroup = PX_SUBGROUP_ASSUME;
    for (size_t i = 0; i < 12; i++) {
        set_request(batch, i, &curve, 255 - 4 * i, &rng);
    }
    mpz_set(batch->requests[1].k, curve.order);
    mpz_sub_ui(batch->requests[2].k, curve.order, 1);
    mpz_add_ui(batch->requests[3].k, curve.order, 1);
    mpz_set_str(batch->requests[4].k, "ac45a4010001a40200000000ffffffff", 16);
    mpz_mul(batch->requests[5].k, batch->requests[4].k, batch->requests[4].k);
    mpz_set_ui(batch->requests[6].k, 1);
    assert_int_equal(check_lanes(batch, 12, &curve), 1 << 1);
    px_domain_clear(&curve);

    sample_small_curve(&curve, PX_PRIME_CURVE, 7207, 0, 1);
    mpz_set_ui(curve.order, 601);
    mpz_set_ui(curve.cofactor, 12);
    curve.subgroup = PX_SUBGROUP_ASSUME;
    size_t left_out = 0;
    for (size_t k = 0; k < 1024; k += 64) {
        for (size_t i = 0; i < 64; i++) {
            set_request(batch, i, &curve, 1, &rng);
            mpz_set_ui(batch->requests[i].k, k + i);
        }
        left_out += (size_t)__builtin_popcountll(check_lanes(batch, 64, &curve));
    }
    assert_in_range(left_out, 2, 200);
    px_domain_clear(&curve);
}

/* These curves have points of order 2 and 3, and points with x = 0. */
static void every_point_of_tiny_curves(void **state) {
    const long curves[][3] = {{5, 1, 1}, {23, 1, 0}, {101, 0, 1}, {127, -3, 4}, {131, 2, 9}};
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(5, 0);
    size_t computed = 0;
    for (size_t c = 0; c < PX_COUNT(curves); c++) {
        px_domain curve;
        sample_points points;
        sample_small_curve(&curve, PX_PRIME_CURVE, (unsigned long)curves[c][0], curves[c][1],
                           curves[c][2]);
        sample_all_points(&points, &curve);
        for (size_t point = 0; point < points.count; point += 3) {
            for (size_t i = 0; i < 16; i++) {
                batch->requests[i].domain = &curve;
                px_value_set(&batch->requests[i].base, &points.at[(point + i) % points.count]);
                mpz_set_ui(batch->requests[i].k, px_rng_next(&rng) >> (63 - point % 32));
            }
            computed += 16 - (size_t)__builtin_popcountll(check_lanes(batch, 16, &curve));
        }
        sample_points_clear(&points);
        px_domain_clear(&curve);
    }
    assert_true(computed > 600);
}

static void a_long_run_stops_when_cancelled(void **state) {
    px_rng rng = px_rng_make(6, 0);
    px_domain curve;
    named_curve(&curve, "P-521");
    for (size_t i = 0; i < 3; i++) {
        set_request(*state, i, &curve, 60, &rng);
    }
    check_lanes_stop(*state, 3);
    px_domain_clear(&curve);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_curves),
        cmocka_unit_test(the_ends_of_every_length_with_every_kind_of_a),
        cmocka_unit_test(every_count_with_scalars_of_unequal_lengths),
        cmocka_unit_test(an_exceptional_request_in_each_position),
        cmocka_unit_test(split_scalars),
        cmocka_unit_test(every_point_of_tiny_curves),
        cmocka_unit_test(a_long_run_stops_when_cancelled),
    };
    return cmocka_run_group_tests(tests, lane_batch_set_up, lane_batch_tear_down);
}
