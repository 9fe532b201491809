#include "bench/libraries/library.h"

void px_oracle_open(px_instance *oracle, const px_workload *workload, const px_domain *domain,
                    size_t repeat) {
    const px_library_work work = {workload, domain, 1, repeat,
                                  .exponent_bits = px_scalar_bits(domain)};
    *oracle = (px_instance){0};
    /* The later a library is listed, the fewer curves it has and the faster it is on them. */
    for (size_t i = PX_MAX_LIBRARIES; workload == &px_kp && !oracle->state && i-- > 0;) {
        const px_library *library = px_library_at(i);
        if (library && library->origin == PX_BUILT_IN) {
            px_instance_open(oracle, library, &work);
        }
    }
}

void px_oracle_answer(px_value *result, const px_instance *oracle, const px_workload *workload,
                      const px_request *request, size_t repeat) {
    if (oracle->state) {
        px_instance_load(oracle, 0, request);
        px_instance_run(oracle, 1, 0);
        if (px_instance_fetch(oracle, 0, result)) {
            return;
        }
    }
    px_reference(result, workload, request, repeat);
}
