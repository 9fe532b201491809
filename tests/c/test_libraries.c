/* Each installed library against the reference, and the reference against known answers. */
#include <string.h>

#include "bench/libraries/library.h"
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

/* The batch runs twice, to show that a run leaves its inputs alone. */
static void check_instance(const px_instance *instance, const px_library_work *work) {
    px_rng rng = px_rng_make(7, 0);
    px_request requests[SLOTS];
    px_value found;
    px_value expected;
    px_value_init(&found);
    px_value_init(&expected);
    for (size_t slot = 0; slot < work->batch; slot++) {
        px_request_init(&requests[slot], work->domain);
        draw(&requests[slot], &rng, slot);
        if (work->fixed_base) {
            px_value_set(&requests[slot].base, work->fixed_base);
        }
        px_instance_load(instance, slot, &requests[slot]);
    }
    px_instance_run(instance, work->batch, 0);
    px_instance_run(instance, work->batch, 0);
    for (size_t slot = 0; slot < work->batch; slot++) {
        assert_true(px_instance_fetch(instance, slot, &found));
        px_reference(&expected, work->workload, &requests[slot], work->repeat);
        assert_true(px_value_equal(&found, &expected));
        px_request_clear(&requests[slot]);
    }
    px_value_clear(&found);
    px_value_clear(&expected);
}

/* `expected` lists the libraries that must take this work. */
static void check_work(const px_library_work *work, const char *expected) {
    for (size_t i = 0; px_library_at(i); i++) {
        const px_library *library = px_library_at(i);
        px_instance instance;
        const bool opened = px_instance_open(&instance, library, work);
        assert_int_equal(opened, strstr(expected, library->name) != NULL);
        if (opened) {
            assert_true(*instance.routine.name && *library->version);
            check_instance(&instance, work);
        }
        px_instance_close(&instance);
    }
}

/* A batch, a chain, and then distinct moduli or the generator as a fixed base. */
static void check_libraries(const px_workload *workload, const px_domain *domain,
                            const char *expected) {
    const size_t bits = px_scalar_bits(domain);
    check_work(&(px_library_work){workload, domain, SLOTS, 1, .exponent_bits = bits}, expected);
    check_work(&(px_library_work){workload, domain, 1, 3, .exponent_bits = bits}, expected);
    if (workload == &px_modexp) {
        check_work(&(px_library_work){workload, domain, 3, 1, bits, .distinct_moduli = true},
                   expected);
    } else if (domain->has_generator) {
        px_value generator;
        px_value_init(&generator);
        mpz_set(generator.x, domain->gx);
        mpz_set(generator.y, domain->gy);
        check_work(&(px_library_work){workload, domain, 3, 1, bits, .fixed_base = &generator},
                   expected);
        px_value_clear(&generator);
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
        check_libraries(&px_modexp, &domain, "gmp openssl");
        check_libraries(&px_modmul, &domain, "gmp openssl");
    }
    px_domain_clear(&domain);
}

static void check_curve_and_clear(px_domain *curve, const char *expected) {
    check_libraries(&px_kp, curve, expected);
    px_domain_clear(curve);
}

static void prime_curves(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"P-224", "openssl"},           {"P-256", "openssl"},
        {"P-521", "openssl"},           {"secp256k1", "openssl libsecp256k1"},
        {"brainpoolP256r1", "openssl"}, {"random:32", "openssl"},
        {"random:200", "openssl"}};
    px_domain curve;
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        named_curve(&curve, cases[i][0]);
        check_curve_and_clear(&curve, cases[i][1]);
    }
    named_curve(&curve, "secp256k1"); /* a standard name on another equation */
    mpz_set_ui(curve.b, 5);
    curve.has_generator = false;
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
    check_curve_and_clear(&curve, "openssl");
    named_curve(&curve, "B-233");
    check_curve_and_clear(&curve, "openssl");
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
    px_reference(&result, &px_modexp, &request, 2);
    assert_int_equal(mpz_get_ui(result.x), 607); /* 7^9 = 40353607 */
    px_reference(&result, &px_modmul, &request, 5);
    assert_int_equal(mpz_get_ui(result.x), 701); /* 7 * 3^5 = 1701 */
    px_value_clear(&result);
    px_request_clear(&request);
    px_domain_clear(&domain);
}

/* The examples of FIPS 180-4. The second needs a block of its own for the length. */
static void sha256_has_its_known_answers(void **state) {
    (void)state;
    static char cases[][2][72] = {
        {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"}};
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        px_sha256 hash;
        FILE *in = fmemopen(cases[i][0], strlen(cases[i][0]), "r");
        assert_true(px_sha256_of(&hash, in));
        assert_string_equal(hash.hex, cases[i][1]);
        fclose(in);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(residues), cmocka_unit_test(prime_curves),
                                       cmocka_unit_test(binary_curves),
                                       cmocka_unit_test(sha256_has_its_known_answers),
                                       cmocka_unit_test(the_reference_chains_its_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
