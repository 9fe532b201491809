/* What keeps state between calls, through long seeded histories with cancelled calls among them. */
#include "arith/lanes/comb.h"
#include "base/threads/pool.h"
#include "check.h"
#include "lanes/lane_batches.h"
#include "operands.h"
#include "prime_support.h"

#if defined(PX_SANITIZED)
enum { CALLS = 30 };
#else
enum { CALLS = 300 };
#endif

static size_t below(px_rng *rng, size_t bound) {
    return px_rng_next(rng) % bound;
}

static void assert_multiple(const px_value *found, const px_request *request) {
    px_value expected;
    px_value_init(&expected);
    if (request->domain->kind == PX_RESIDUES) {
        mpz_powm(expected.x, request->base.x, request->k, request->domain->modulus);
    } else {
        px_point_multiply(&expected, request->domain, &request->base, request->k);
    }
    assert_true(px_value_equal(found, &expected));
    px_value_clear(&expected);
}

static void cancel_now(void *cancel) {
    ((px_cancel *)cancel)->cancelled = true;
}

/* The first poll cancels the call, if it is `doomed`. */
static void start_call(px_cancel *cancel, bool doomed) {
    *cancel = (px_cancel){.poll = doomed ? cancel_now : NULL,
                          .context = cancel,
                          .owner = pthread_self(),
                          .next_poll = -1};
}

/* Results go to the bases of the batch's upper half. */
enum { MOST = PX_LANES_MAX_REQUESTS / 2 };

typedef void redraw(lane_batch *batch, size_t index, px_rng *rng);

/* Most requests stay from one call to the next, so the lanes see moduli that nearly repeat. */
static void run_history(lane_batch *batch, const px_domain *like, redraw *draw) {
    const px_request *requests[MOST];
    px_value *results[MOST];
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        px_rng rng = px_rng_make(1, 0);
        for (size_t i = 0; i < MOST; i++) {
            draw(batch, i, &rng);
            requests[i] = &batch->requests[i];
            results[i] = &batch->requests[MOST + i].base;
        }
        px_error error = {0};
        px_cancel cancel;
        px_lanes *lanes = px_lanes_create(*kernel, like, &cancel, &error);
        assert_ok(lanes, error);
        size_t checked = 0;
        for (size_t call = 0; call < CALLS; call++) {
            const size_t count = 1 + below(&rng, call % 4 ? (size_t)(*kernel)->width : MOST);
            const size_t changed = below(&rng, count);
            const bool doomed = call % 10 == 3;
            draw(batch, changed, &rng);
            if (doomed) {
                mpz_setbit(batch->requests[changed].k, 1 << 16);
            }
            start_call(&cancel, doomed);
            const uint64_t left_out = px_lanes_run(lanes, results, requests, count);
            assert_int_equal(px_is_cancelled(&cancel), doomed);
            mpz_clrbit(batch->requests[changed].k, 1 << 16);
            for (size_t i = 0; !doomed && i < count; i++) {
                if (!(left_out >> i & 1)) {
                    assert_multiple(results[i], requests[i]);
                    checked++;
                }
            }
        }
        assert_true(checked > CALLS / 2);
        px_free(lanes);
    }
}

enum { LONGEST_MODULUS = 21 * 52 };

/* A modulus of 52d - 2 bits is the longest that d digits hold. */
static void draw_power(lane_batch *batch, size_t index, px_rng *rng) {
    px_request *request = &batch->requests[index];
    const mpz_ptr modulus = batch->domains[index].modulus;
    patterned_number(modulus, 52 * (1 + below(rng, 21)) - below(rng, 4), rng, below(rng, 5));
    mpz_setbit(modulus, 0);
    if (below(rng, 3) == 0 && index > 0) {
        mpz_set(modulus, batch->domains[index - 1].modulus);
    }
    px_rng_below(request->base.x, rng, modulus);
    px_rng_exact_bits(request->k, rng, 1 + below(rng, 24));
}

static void lanes_keep_moduli(void **state) {
    px_domain like;
    px_domain_init(&like);
    mpz_setbit(like.modulus, LONGEST_MODULUS - 1);
    mpz_setbit(like.modulus, 0);
    run_history(*state, &like, draw_power);
    px_domain_clear(&like);
}

static void draw_multiple(lane_batch *batch, size_t index, px_rng *rng) {
    px_request *request = &batch->requests[index];
    request->domain = &batch->domains[0];
    px_point_random(&request->base, request->domain, rng);
    px_rng_exact_bits(request->k, rng, 1 + below(rng, 24));
}

static void lanes_keep_tables_of_points(void **state) {
    lane_batch *batch = *state;
    px_domain_clear(&batch->domains[0]);
    named_curve(&batch->domains[0], "secp112r1");
    run_history(batch, &batch->domains[0], draw_multiple);
}

/* Replaces the base by base^(2^times), or by 2^times times it. */
static void double_base(px_request *request, size_t times) {
    for (; times > 0; times--) {
        px_value_combine(&request->base, request->domain, &request->base, &request->base);
    }
}

static void check_comb(lane_batch *batch, const px_lanes_kernel *kernel, size_t spacing) {
    enum { BITS = 60, TEETH = 3 };
    const px_domain *domain = &batch->domains[0];
    const bool on_curve = domain->kind != PX_RESIDUES;
    const px_comb shape = px_comb_make(BITS, TEETH, spacing, false, on_curve);
    px_request *request = &batch->requests[0], *tooth = &batch->requests[1];
    px_cancel cancel = {0};
    px_poller poller = {&cancel, .interval = 5};
    px_lane_comb *comb = px_lane_comb_create(kernel, domain, &shape, &poller);
    assert_non_null(comb);
    tooth->domain = domain;
    px_value_set(&tooth->base, &request->base);
    px_value teeth[TEETH], *results[MOST];
    for (size_t block = 0; block < shape.blocks; block++) {
        for (size_t i = 0; i < TEETH; i++) {
            px_value_init(&teeth[i]);
            px_value_set(&teeth[i], &tooth->base);
            double_base(tooth, shape.spacing);
        }
        assert_true(comb->fill(comb, block, teeth));
        for (size_t i = 0; i < TEETH; i++) {
            px_value_clear(&teeth[i]);
        }
    }
    px_rng rng = px_rng_make(2, spacing);
    const size_t limbs = px_comb_scalar_limbs(&shape);
    mp_limb_t *scalars = px_alloc_limbs(MOST * limbs);
    for (size_t call = 0; call < CALLS / 6; call++) {
        const size_t count = 1 + below(&rng, call % 2 ? 4 : MOST);
        for (size_t i = 0; i < count; i++) {
            scalars[i * limbs] = px_rng_next(&rng) >> (64 - BITS) >> below(&rng, BITS);
            results[i] = &batch->requests[MOST + i].base;
        }
        start_call(&cancel, call % 3 == 0);
        const uint64_t left_out = comb->multiply(comb, results, scalars, count);
        for (size_t i = 0; !px_is_cancelled(&cancel) && i < count; i++) {
            mpz_set_ui(request->k, scalars[i * limbs]);
            assert_int_equal(left_out, 0);
            assert_multiple(results[i], request);
        }
    }
    px_free(scalars);
    px_free(comb);
}

static void combs_serve_again_after_a_cancelled_call(void **state) {
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(3, 0);
    draw_power(batch, 0, &rng);
    for (int kind = 0; kind < 2; kind++) {
        for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
            check_comb(batch, *kernel, 1);
            check_comb(batch, *kernel, 4);
        }
        px_domain_clear(&batch->domains[0]);
        named_curve(&batch->domains[0], "secp112r1");
        draw_multiple(batch, 0, &rng);
    }
}

/* The fields of one team share its counters, and each has mailboxes that it uses in turn. The
 * shorter modulus leaves some members of a fold idle. */
static void fields_take_turns_on_the_teams_of_a_pool(void **state) {
    (void)state;
    enum { MOST_FIELDS = 64 };
    px_field *fields[MOST_FIELDS];
    size_t count = 0;
    px_team_pool pool = {0};
    px_rng rng = px_rng_make(4, 0);
    mpz_t moduli[2], a, b;
    mpz_inits(moduli[0], moduli[1], a, b, NULL);
    patterned_number(moduli[0], 500, &rng, 1);
    patterned_number(moduli[1], 3100, &rng, 1);
    for (const px_kernel *const *each = px_parallel_kernels; *each; each++) {
        const px_kernel *kernel = usable_kernel((*each)->name);
        for (int threads = 2; kernel && kernel->takes_threads && threads <= 3; threads++) {
            for (size_t i = 0; (kernel->takes_threads & PX_TEAM_OF(threads)) && i < 2; i++) {
                px_error error = {0};
                const px_field_config config = {.team = px_pool_team(&pool, threads, &error)};
                assert_true(config.team && count < MOST_FIELDS);
                fields[count] = px_field_create(kernel, moduli[i], &config);
                assert_non_null(fields[count++]);
            }
        }
    }
    for (size_t call = 0; count > 0 && call < CALLS; call++) {
        const size_t i = below(&rng, count);
        px_rng_below(a, &rng, moduli[i % 2]);
        px_rng_below(b, &rng, moduli[i % 2]);
        check_field_on(fields[i], moduli[i % 2], a, b, 1 + below(&rng, 4));
        (call % 3 ? px_pool_pause : px_pool_rest)(&pool);
    }
    while (count > 0) {
        px_free(fields[--count]);
    }
    px_pool_clear(&pool);
    mpz_clears(moduli[0], moduli[1], a, b, NULL);
}

#define WITH_BATCH(test)                                                                           \
    cmocka_unit_test_setup_teardown(test, lane_batch_set_up, lane_batch_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_BATCH(lanes_keep_moduli),
        WITH_BATCH(lanes_keep_tables_of_points),
        WITH_BATCH(combs_serve_again_after_a_cancelled_call),
        cmocka_unit_test(fields_take_turns_on_the_teams_of_a_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
