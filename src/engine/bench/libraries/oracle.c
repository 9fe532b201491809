#include "bench/libraries/oracle.h"

#include "arith/curve/curve.h"

void px_oracle_open(px_oracle *oracle, const px_workload *workload, const px_domain *domain,
                    size_t repeat) {
    const px_library_work work = {workload, domain, 1, repeat,
                                  .exponent_bits = px_scalar_bits(domain)};
    *oracle = (px_oracle){.workload = workload, .repeat = repeat};
    /* The later a library is listed, the fewer curves it has and the faster it is on them. */
    for (size_t i = PX_MAX_LIBRARIES; workload == &px_kp && !oracle->library.state && i-- > 0;) {
        const px_library *library = px_library_at(i);
        if (library && library->origin == PX_BUILT_IN) {
            px_instance_open(&oracle->library, library, &work);
        }
    }
}

void px_oracle_close(px_oracle *oracle) {
    px_instance_close(&oracle->library);
}

void px_oracle_answer(const px_oracle *oracle, px_value *result, const px_request *request) {
    if (oracle->library.state) {
        px_instance_load(&oracle->library, 0, request);
        px_instance_run(&oracle->library, 1, 0);
        if (px_instance_fetch(&oracle->library, 0, result)) {
            return;
        }
    }
    px_reference(result, oracle->workload, request, oracle->repeat);
}

bool px_result_agrees(const px_value *result, const px_value *expected, bool x_only) {
    return x_only ? mpz_cmp(result->x, expected->x) == 0 : px_value_equal(result, expected);
}
