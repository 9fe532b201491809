/* The table of workloads. The command line, the readers, `bench` and `count` all read it. */
#include "workload/workload.h"

/* One row each: the name of the px_workload_spec that its file defines. New rows go last. */
#define WORKLOADS(ROW)                                                                             \
    ROW(px_modexp)                                                                                 \
    ROW(px_kp)                                                                                     \
    ROW(px_modmul)

#define DECLARE(spec) extern const px_workload_spec spec;
#define LIST(spec) &(spec),

WORKLOADS(DECLARE)

const px_workload_spec *px_workload_at(px_workload workload) {
    static const px_workload_spec *const specs[] = {WORKLOADS(LIST) NULL};
    return specs[workload];
}

const char *px_workload_name(px_workload workload) {
    return px_workload_at(workload)->name;
}

bool px_request_check(px_workload workload, const px_request *request, px_error *error) {
    return px_workload_at(workload)->check(request, error);
}

void px_reference(px_value *answer, px_workload workload, const px_request *request,
                  size_t repeat) {
    px_request next;
    px_request_init(&next, request->domain);
    mpz_set(next.k, request->k);
    px_value_set(answer, &request->base);
    for (size_t i = 0; i < repeat; i++) {
        px_value_set(&next.base, answer);
        px_workload_at(workload)->reference(answer, &next);
    }
    px_request_clear(&next);
}

bool px_check_length(const char *what, const mpz_t x, size_t most_bits, px_error *error) {
    return mpz_size(x) <= most_bits / GMP_NUMB_BITS || px_bit_length(x) <= most_bits ||
           px_bad_input(error, "the %s has %zu bits, and the limit is %zu", what, px_bit_length(x),
                        most_bits);
}

bool px_check_modulus(const px_request *request, px_error *error) {
    const mpz_srcptr modulus = request->domain->modulus;
    return (mpz_sgn(modulus) > 0 || px_bad_input(error, "the modulus must be at least 1")) &&
           px_check_length("modulus", modulus, PX_MAX_BITS, error);
}
