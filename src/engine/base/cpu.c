#include "base/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>

static unsigned probe(void) {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    unsigned features = 0;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_BMI2) && (ebx & bit_ADX)) {
        features |= PX_CPU_ADX;
    }
    if (__builtin_cpu_supports("pclmul") && __builtin_cpu_supports("sse4.1")) {
        features |= PX_CPU_CLMUL;
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        features |= PX_CPU_FMA;
    }
    if (__builtin_cpu_supports("avx2") && (ecx & 1U << 10)) { /* old compilers lack its name */
        features |= PX_CPU_VPCLMUL;
    }
    if (__builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vbmi")) {
        features |= PX_CPU_IFMA;
    }
    return features;
}
#else
static unsigned probe(void) {
    return 0;
}
#endif

/* The features that PAREXP_DISABLE turns off, each with those that build on it. */
static unsigned disabled(void) {
    static const struct {
        const char *name;
        unsigned features;
    } sets[] = {{"adx", PX_CPU_ADX},
                {"clmul", PX_CPU_CLMUL | PX_CPU_VPCLMUL},
                {"avx2", PX_CPU_FMA | PX_CPU_VPCLMUL | PX_CPU_IFMA},
                {"ifma", PX_CPU_IFMA}};
    const char *names = getenv("PAREXP_DISABLE");
    unsigned features = 0;
    for (size_t i = 0; names && i < sizeof sets / sizeof *sets; i++) {
        if (strcasestr(names, sets[i].name)) {
            features |= sets[i].features;
        }
    }
    return features;
}

unsigned px_cpu_features(void) {
    static atomic_int probed = -1; /* CPUID traps to the hypervisor, so ask once */
    const char *portable = getenv("PAREXP_PORTABLE");
    if (portable && *portable && strcmp(portable, "0") != 0) {
        return 0;
    }
    if (probed < 0) {
        probed = (int)probe();
    }
    return (unsigned)probed & ~disabled();
}
