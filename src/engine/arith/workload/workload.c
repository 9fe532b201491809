#include "arith/workload/workload.h"

void px_reference(px_value *answer, const px_workload *workload, const px_request *request,
                  size_t repeat) {
    PX_REQUEST(next, request->domain);
    mpz_set(next.k, request->k);
    px_value_set(answer, &request->base);
    for (size_t i = 0; i < repeat; i++) {
        px_value_set(&next.base, answer);
        workload->reference(answer, &next);
    }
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
