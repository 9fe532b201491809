/* Which optional peer leads where. Their adapters are in optional/, and `make peers` builds them.
 */
#include <string.h>

#include "base/cpu.h"
#include "bench/libraries/built_in.h"

static bool on_nist_curve(const px_peer_work *work) {
    px_domain standard;
    px_domain_init(&standard);
    const bool nist =
        px_standard_curve(&standard, work->domain) &&
        (strcmp(standard.name, "secp256r1") == 0 || strcmp(standard.name, "secp384r1") == 0 ||
         strcmp(standard.name, "secp521r1") == 0);
    px_domain_clear(&standard);
    return nist;
}

static bool is_power_up_to(const px_peer_work *work, size_t most_bits) {
    const size_t bits = px_domain_bits(work->domain);
    return work->workload == &px_modexp && bits >= 1024 && bits <= most_bits;
}

static bool ipp_leads(const px_peer_work *work) {
    return is_power_up_to(work, 16384);
}

static bool crypto_mb_leads(const px_peer_work *work) {
    return work->batch * PX_MAX(work->terms, 1) >= 4 &&
           (is_power_up_to(work, 4096) || on_nist_curve(work));
}

static bool blst_leads(const px_peer_work *work) {
    px_domain standard;
    px_domain_init(&standard);
    const bool leads =
        px_standard_curve(&standard, work->domain) && strcmp(standard.name, "bls12-381") == 0;
    px_domain_clear(&standard);
    return leads;
}

static bool flint_leads(const px_peer_work *work) {
    return work->workload != &px_kp && px_domain_bits(work->domain) >= 65536;
}

const px_optional_peer px_optional_peers[] = {
    {"ipp", "single powers", PX_CPU_IFMA, ipp_leads},
    {"crypto_mb", "batches", PX_CPU_IFMA, crypto_mb_leads},
    {"aws-lc", "kP on P-256, P-384 and P-521", PX_CPU_ADX, on_nist_curve},
    {"blst", "kP and sums on BLS12-381", PX_CPU_ADX, blst_leads},
    {"flint", "very long operands", PX_CPU_FMA, flint_leads},
    {0},
};

const px_optional_peer *px_missing_peer(const px_peer_work *work, size_t index) {
    const unsigned features = px_cpu_features();
    for (const px_optional_peer *peer = px_optional_peers; peer->name; peer++) {
        if ((peer->features & ~features) == 0 && !px_peer_find(peer->name) &&
            px_library_is_chosen(peer->name) && (!work || peer->leads(work)) && index-- == 0) {
            return peer;
        }
    }
    return NULL;
}
