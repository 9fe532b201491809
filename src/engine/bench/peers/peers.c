#include "bench/peers/peers.h"

#include "curve/curve.h"

const px_peer *const px_peers[] = {
    &px_gmp_peer,
#ifdef PX_HAVE_OPENSSL
    &px_openssl_peer,
#endif
#ifdef PX_HAVE_SECP256K1
    &px_secp256k1_peer,
#endif
    NULL,
};

void px_reference(px_value *result, px_workload workload, const px_request *request,
                  size_t repeat) {
    const px_domain *domain = request->domain;
    px_value_set(result, &request->base);
    if (workload == PX_MODMUL) {
        mpz_t power;
        mpz_init(power);
        mpz_powm_ui(power, request->k, repeat, domain->modulus);
        mpz_mul(result->x, result->x, power);
        mpz_mod(result->x, result->x, domain->modulus);
        mpz_clear(power);
        return;
    }
    for (size_t i = 0; i < repeat; i++) {
        if (workload == PX_KP) {
            px_point_multiply(result, domain, result, request->k);
        } else {
            mpz_powm(result->x, result->x, request->k, domain->modulus);
        }
    }
}
