#include "lane_batches.h"

#include <stdlib.h>

#include "arith/curve/curve.h"
#include "base/cpu.h"
#include "check.h"

int lane_batch_set_up(void **state) {
    lane_batch *batch = px_alloc(1, sizeof *batch);
    assert_non_null(batch);
    for (size_t i = 0; i < PX_LANES_MAX_REQUESTS; i++) {
        px_domain_init(&batch->domains[i]);
        px_request_init(&batch->requests[i], &batch->domains[i]);
    }
    *state = batch;
    return 0;
}

int lane_batch_tear_down(void **state) {
    lane_batch *batch = *state;
    for (size_t i = 0; i < PX_LANES_MAX_REQUESTS; i++) {
        px_request_clear(&batch->requests[i]);
        px_domain_clear(&batch->domains[i]);
    }
    px_free(batch);
    return 0;
}

const px_lanes_kernel *const *usable_lanes(void) {
    static px_lanes_kernel twin;
    static const px_lanes_kernel *usable[8] = {&px_lanes_portable, &twin};
    twin = px_lanes_portable;
    twin.name = "the native twin";
    twin.arithmetic = &native_twin;
    size_t count = 2;
    for (const px_lanes_kernel *const *kernel = px_lanes_kernels; *kernel; kernel++) {
        if (((*kernel)->features & ~px_cpu_features()) == 0) {
            usable[count++] = *kernel;
        }
    }
    return usable;
}

bool full_lane_tests(void) {
    const char *full = getenv("PAREXP_TEST_FULL");
    return full && *full == '1';
}

static void reference_answer(px_value *r, const px_request *request) {
    if (request->domain->kind == PX_RESIDUES) {
        mpz_powm(r->x, request->base.x, request->k, request->domain->modulus);
    } else {
        px_point_multiply(r, request->domain, &request->base, request->k);
    }
}

static size_t allocations;
static void *(*gmp_allocate)(size_t size);
static void *(*gmp_reallocate)(void *memory, size_t old_size, size_t size);

static void *counted_allocate(size_t size) {
    allocations++;
    return gmp_allocate(size);
}

static void *counted_reallocate(void *memory, size_t old_size, size_t size) {
    allocations++;
    return gmp_reallocate(memory, old_size, size);
}

static uint64_t check_run(const px_lanes_kernel *kernel, px_lanes *lanes, const lane_batch *batch,
                          size_t count, const px_value *expected, bool in_place) {
    px_request copies[PX_LANES_MAX_REQUESTS];
    const px_request *requests[PX_LANES_MAX_REQUESTS] = {0};
    px_value *results[PX_LANES_MAX_REQUESTS] = {0};
    for (size_t i = 0; i < count; i++) {
        px_request_init(&copies[i], batch->requests[i].domain);
        px_value_set(&copies[i].base, &batch->requests[i].base);
        mpz_set(copies[i].k, batch->requests[i].k);
        mpz_realloc2(copies[i].base.x, px_domain_bits(copies[i].domain));
        mpz_realloc2(copies[i].base.y, px_domain_bits(copies[i].domain));
        requests[i] = in_place ? &copies[i] : &batch->requests[i];
        results[i] = &copies[i].base;
    }
    mp_get_memory_functions(&gmp_allocate, &gmp_reallocate, NULL);
    mp_set_memory_functions(counted_allocate, counted_reallocate, NULL);
    allocations = 0;
    const uint64_t left_out = px_lanes_run(lanes, results, requests, count);
    mp_set_memory_functions(gmp_allocate, gmp_reallocate, NULL);
    assert_int_equal(allocations, 0);
    assert_true(count == 64 || left_out >> count == 0);
    for (size_t i = 0; i < count; i++) {
        const px_request *request = &batch->requests[i];
        if (!px_value_equal(results[i], left_out >> i & 1 ? &request->base : &expected[i])) {
            gmp_fprintf(stderr, "modulus %Zx\nbase %Zx\nk %Zx\n", request->domain->modulus,
                        request->base.x, request->k);
            fail_msg("%s is wrong in request %zu of %zu", kernel->name, i, count);
        }
        px_request_clear(&copies[i]);
    }
    return left_out;
}

uint64_t check_lanes(const lane_batch *batch, size_t count, const px_domain *like) {
    px_value expected[PX_LANES_MAX_REQUESTS];
    for (size_t i = 0; i < count; i++) {
        px_value_init(&expected[i]);
        reference_answer(&expected[i], &batch->requests[i]);
    }
    uint64_t left_out = 0;
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        px_error error = {0};
        px_lanes *lanes = px_lanes_create(*kernel, like, NULL, &error);
        assert_ok(lanes, error);
        left_out |= check_run(*kernel, lanes, batch, count, expected, false);
        left_out |= check_run(*kernel, lanes, batch, count, expected, true);
        px_free(lanes);
    }
    for (size_t i = 0; i < count; i++) {
        px_value_clear(&expected[i]);
    }
    return left_out;
}

static void cancel_now(void *cancel) {
    ((px_cancel *)cancel)->cancelled = true;
}

void check_lanes_stop(lane_batch *batch, size_t count) {
    const px_request *requests[PX_LANES_MAX_REQUESTS] = {0};
    px_value *results[PX_LANES_MAX_REQUESTS] = {0};
    for (size_t i = 0; i < count; i++) {
        mpz_setbit(batch->requests[i].k, 1 << 26);
        requests[i] = &batch->requests[i];
        results[i] = &batch->requests[count + i].base;
    }
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        px_error error = {0};
        px_cancel cancel = {
            .poll = cancel_now, .context = &cancel, .owner = pthread_self(), .next_poll = -1};
        px_lanes *lanes = px_lanes_create(*kernel, batch->requests[0].domain, &cancel, &error);
        assert_ok(lanes, error);
        px_lanes_run(lanes, results, requests, count);
        assert_true(px_is_cancelled(&cancel));
        px_free(lanes);
    }
}
