/* Which optional library leads where. Their adapters are in optional/, and `make peers` builds
 * them.
 */
#include <string.h>

#include "base/cpu.h"
#include "bench/libraries/built_in.h"

static bool is_on(const px_library_work *work, const char *curve) {
    px_domain standard;
    px_domain_init(&standard);
    const bool same =
        px_standard_curve(&standard, work->domain) && strcmp(standard.name, curve) == 0;
    px_domain_clear(&standard);
    return same;
}

static bool on_nist_curve(const px_library_work *work) {
    return is_on(work, "secp256r1") || is_on(work, "secp384r1") || is_on(work, "secp521r1");
}

static bool is_power_up_to(const px_library_work *work, size_t most_bits) {
    const size_t bits = px_domain_bits(work->domain);
    return work->workload == &px_modexp && bits >= 1024 && bits <= most_bits;
}

static bool ipp_leads(const px_library_work *work) {
    return is_power_up_to(work, 16384);
}

static bool crypto_mb_leads(const px_library_work *work) {
    return work->batch * PX_MAX(work->terms, 1) >= 4 &&
           (is_power_up_to(work, 4096) || on_nist_curve(work));
}

static bool blst_leads(const px_library_work *work) {
    return is_on(work, "bls12-381");
}

static bool flint_leads(const px_library_work *work) {
    return work->workload != &px_kp && px_domain_bits(work->domain) >= 65536;
}

const px_optional_library px_optional_libraries[] = {
    {"ipp", "single powers", PX_CPU_IFMA, ipp_leads},
    {"crypto_mb", "batches", PX_CPU_IFMA, crypto_mb_leads},
    {"aws-lc", "kP on P-256, P-384 and P-521", PX_CPU_ADX, on_nist_curve},
    {"blst", "kP and MSM on BLS12-381", PX_CPU_ADX, blst_leads},
    {"flint", "very long operands", PX_CPU_FMA, flint_leads},
    {0},
};

const px_optional_library *px_missing_library(const px_library_work *work, size_t index) {
    const unsigned features = px_cpu_features();
    for (const px_optional_library *library = px_optional_libraries; library->name; library++) {
        if ((library->features & ~features) == 0 && !px_library_find(library->name) &&
            px_library_is_chosen(library->name) && (!work || library->leads(work)) &&
            index-- == 0) {
            return library;
        }
    }
    return NULL;
}
