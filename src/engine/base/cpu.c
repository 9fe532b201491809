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
    return features;
}
#else
static unsigned probe(void) {
    return 0;
}
#endif

unsigned px_cpu_features(void) {
    static atomic_int probed = -1; /* CPUID traps to the hypervisor, so ask once */
    const char *portable = getenv("PAREXP_PORTABLE");
    if (portable && *portable && strcmp(portable, "0") != 0) {
        return 0;
    }
    if (probed < 0) {
        probed = (int)probe();
    }
    return (unsigned)probed;
}
