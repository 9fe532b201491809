/* Each installed peer against the reference, and the reference against known answers. */
#include <string.h>

#include "bench/peer.h"
#include "check.h"
#include "curve_samples.h"

#ifdef PX_HAVE_OPENSSL
#include <openssl/opensslconf.h>
#endif

enum { SLOTS = 5 };

/* An ordinary request, then k = 0, k = 1, a trivial base, and the largest usual k. */
static void draw(px_request *request, px_rng *rng, size_t slot) {
    const px_domain *domain = request->domain;
    mpz_srcptr bound = mpz_sgn(domain->order) ? domain->order : domain->modulus;
    px_rng_below(request->k, rng, bound);
    if (slot == 1 || slot == 2) {
        mpz_set_ui(request->k, slot - 1);
        mpz_mod(request->k, request->k, bound);
    } else if (slot == 4) {
        mpz_sub_ui(request->k, bound, 1);
    }
    if (slot == 3) {
        request->base.infinity = domain->kind != PX_RESIDUES;
    } else if (domain->kind == PX_RESIDUES) {
        px_rng_below(request->base.x, rng, domain->modulus);
    } else {
        px_point_random(&request->base, domain, rng);
    }
}

/* Each slot runs twice over, to show that a run leaves its inputs alone. */
static void check_state(const px_peer *peer, px_peer_state *state, px_workload workload,
                        const px_domain *domain) {
    px_rng rng = px_rng_make(7, 0);
    px_request requests[SLOTS];
    px_value found;
    px_value expected;
    px_value_init(&found);
    px_value_init(&expected);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        px_request_init(&requests[slot], domain);
        draw(&requests[slot], &rng, slot);
        peer->load(state, slot, &requests[slot]);
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const size_t repeat = slot == 0 ? 3 : 1;
        peer->run(state, slot, 2);
        peer->run(state, slot, repeat);
        assert_true(peer->fetch(state, slot, &found));
        px_reference(&expected, workload, &requests[slot], repeat);
        assert_true(px_value_equal(&found, &expected));
        px_request_clear(&requests[slot]);
    }
    px_value_clear(&found);
    px_value_clear(&expected);
}

/* `expected` lists the peers that must take this work, with a ! after the constant-time ones. */
static void check_peers(px_workload workload, const px_domain *domain, const char *expected) {
    for (const px_peer *const *peer = px_peers; *peer; peer++) {
        const char *routine = "";
        bool constant_time = false;
        px_peer_state *state = (*peer)->open(workload, domain, SLOTS, &routine, &constant_time);
        const char *listed = strstr(expected, (*peer)->name);
        assert_int_equal(state != NULL, listed != NULL);
        if (state && listed) {
            assert_true(*routine && *(*peer)->version());
            assert_int_equal(constant_time, listed[strlen((*peer)->name)] == '!');
            check_state(*peer, state, workload, domain);
            (*peer)->close(state);
        }
    }
}

static void residues(void **state) {
    (void)state;
    static const size_t sizes[] = {2, 64, 65, 521, 1024};
    px_rng rng = px_rng_make(8, 0);
    px_domain domain;
    px_domain_init(&domain);
    for (size_t i = 0; i <= 2 * PX_COUNT(sizes); i++) {
        px_rng_exact_bits(domain.modulus, &rng, i == 0 ? 1 : sizes[(i - 1) / 2]);
        (i % 2 ? mpz_clrbit : mpz_setbit)(domain.modulus, 0);
        check_peers(PX_MODEXP, &domain, "gmp openssl");
        check_peers(PX_MODMUL, &domain, "gmp openssl");
    }
    px_domain_clear(&domain);
}

static void check_curve_and_clear(px_domain *curve, const char *expected) {
    check_peers(PX_KP, curve, expected);
    px_domain_clear(curve);
}

static void prime_curves(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"P-224", "openssl!"},           {"P-256", "openssl!"},
        {"P-521", "openssl!"},           {"secp256k1", "openssl! libsecp256k1"},
        {"brainpoolP256r1", "openssl!"}, {"random:32", "openssl"},
        {"random:200", "openssl"}};
    px_domain curve;
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        named_curve(&curve, cases[i][0]);
        check_curve_and_clear(&curve, cases[i][1]);
    }
    named_curve(&curve, "secp256k1"); /* a standard name on another equation */
    mpz_set_ui(curve.b, 5);
    mpz_set_ui(curve.order, 0);
    mpz_set_ui(curve.cofactor, 0);
    check_curve_and_clear(&curve, "openssl");
}

static void binary_curves(void **state) {
    (void)state;
#ifdef OPENSSL_NO_EC2M
    skip();
#endif
    px_domain curve;
    named_curve(&curve, "K-163");
    check_curve_and_clear(&curve, "openssl!");
    named_curve(&curve, "B-233");
    check_curve_and_clear(&curve, "openssl!");
    sample_binary_curve(&curve, 127, false, -1);
    check_curve_and_clear(&curve, "openssl");
    sample_binary_curve(&curve, 127, true, -1); /* OpenSSL takes at most five terms */
    check_curve_and_clear(&curve, "");
}

static void the_reference_chains_its_results(void **state) {
    (void)state;
    px_domain domain;
    px_request request;
    px_value result;
    sample_small_curve(&domain, PX_RESIDUES, 1000, 0, 0);
    px_request_init(&request, &domain);
    px_value_init(&result);
    mpz_set_ui(request.base.x, 7);
    mpz_set_ui(request.k, 3);
    px_reference(&result, PX_MODEXP, &request, 2);
    assert_int_equal(mpz_get_ui(result.x), 607); /* 7^9 = 40353607 */
    px_reference(&result, PX_MODMUL, &request, 5);
    assert_int_equal(mpz_get_ui(result.x), 701); /* 7 * 3^5 = 1701 */
    px_value_clear(&result);
    px_request_clear(&request);
    px_domain_clear(&domain);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(residues), cmocka_unit_test(prime_curves),
                                       cmocka_unit_test(binary_curves),
                                       cmocka_unit_test(the_reference_chains_its_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
