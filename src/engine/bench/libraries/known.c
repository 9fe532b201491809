/* Every library that parexp knows, where the optional ones lead, and which the user has chosen. */
#include <string.h>

#include "base/cpu.h"
#include "bench/libraries/built_in.h"
#include "io/text.h"

#define NIST_CURVES "secp256r1 secp384r1 secp521r1"

const px_known_library px_known_libraries[] = {
    {.name = "gmp"},
    {.name = "openssl", .rsa = true},
    {.name = "libsecp256k1"},
    {"ipp", "single powers", PX_CPU_IFMA, "SM2", .bits = {1024, 16384}, .rsa = true},
    {"crypto_mb", "batches", PX_CPU_IFMA, NIST_CURVES " SM2", .bits = {1024, 4096},
     .least_terms = 4},
    {"aws-lc", "kP on P-256, P-384 and P-521", PX_CPU_ADX, .curves = NIST_CURVES},
    {"blst", "kP and MSM on BLS12-381", PX_CPU_ADX, .curves = "bls12-381"},
    {"flint", "very long operands", PX_CPU_FMA, .bits = {65536, SIZE_MAX}, .modmul = true},
    {"mcl", "kP and MSM on BLS12-381 and BN254", PX_CPU_ADX, .curves = "bls12-381 bn254"},
    {"openssl-latest", "RSA at 3072 and 4096 bits", PX_CPU_IFMA, .rsa = true},
    {"secp256k1-internal", "kP and MSM on secp256k1", .curves = "secp256k1"},
    {0},
};

unsigned px_library_bit(const char *name) {
    for (size_t i = 0; px_known_libraries[i].name; i++) {
        if (strcmp(name, px_known_libraries[i].name) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

static unsigned chosen = ~0U;

bool px_library_choose(const char *name, px_error *error) {
    char names[256] = "";
    unsigned bit = 0;
    for (size_t i = 0, used = 0; px_known_libraries[i].name; i++) {
        bit |= (unsigned)px_same_word(name, px_known_libraries[i].name) << i;
        used += snprintf(names + used, sizeof names - used, "%s, ", px_known_libraries[i].name);
    }
    chosen = (chosen == ~0U ? 0 : chosen) | bit;
    return bit || px_same_word(name, "none") ||
           px_bad_input(error, "unknown library '%.40s'; write %sor none", name, names);
}

bool px_library_is_chosen(const char *name) {
    return chosen & px_library_bit(name);
}

static bool leads(const px_known_library *library, const px_library_work *work) {
    const size_t bits = px_domain_bits(work->domain);
    PX_DOMAIN(standard);
    const bool fits = work->workload == &px_kp
                          ? library->curves && px_standard_curve(&standard, work->domain) &&
                                strstr(library->curves, standard.name)
                          : (work->workload == &px_modexp || library->modmul) &&
                                ((library->rsa && work->factors) ||
                                 (bits >= library->bits[0] && bits <= library->bits[1]));
    return fits && work->batch * work->terms >= library->least_terms;
}

bool px_library_is_missed(const px_known_library *library, const px_library_work *work) {
    return library->best_at && (library->features & ~px_cpu_features()) == 0 &&
           !px_library_find(library->name) && px_library_is_chosen(library->name) &&
           (!work || leads(library, work));
}
