#include "base/cpu.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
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
    if (__builtin_cpu_supports("avx512f")) {
        features |= PX_CPU_AVX512;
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
static const struct {
    const char *name;
    unsigned features;
} sets[] = {{"adx", PX_CPU_ADX},
            {"clmul", PX_CPU_CLMUL | PX_CPU_VPCLMUL},
            {"avx2", PX_CPU_FMA | PX_CPU_VPCLMUL | PX_CPU_AVX512 | PX_CPU_IFMA},
            {"ifma", PX_CPU_AVX512 | PX_CPU_IFMA}};

static bool is_portable(void) {
    const char *portable = getenv("PAREXP_PORTABLE");
    return portable && *portable && strcmp(portable, "0") != 0;
}

unsigned px_cpu_hardware(void) {
    static atomic_int probed = -1; /* CPUID traps to the hypervisor, so ask once */
    if (probed < 0) {
        probed = (int)probe();
    }
    return (unsigned)probed;
}

unsigned px_cpu_features(void) {
    const char *names = getenv("PAREXP_DISABLE");
    unsigned features = is_portable() ? 0 : px_cpu_hardware();
    for (size_t i = 0; names && i < sizeof sets / sizeof *sets; i++) {
        features &= strcasestr(names, sets[i].name) ? ~sets[i].features : ~0U;
    }
    return features;
}

px_cpu_names px_cpu_disabled(void) {
    const char *names = getenv("PAREXP_DISABLE");
    px_cpu_names joined = {"none"};
    for (size_t i = 0, used = 0; names && i < sizeof sets / sizeof *sets; i++) {
        if (strcasestr(names, sets[i].name)) {
            used += (size_t)sprintf(joined.text + used, "%s%s", used ? "+" : "", sets[i].name);
        }
    }
    return is_portable() ? (px_cpu_names){"all"} : joined;
}
