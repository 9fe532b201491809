/* What this processor can run, and how to wait on it. */
#ifndef PX_CPU_H
#define PX_CPU_H

#include <sched.h>

#include "base/limits.h"

enum {
    PX_CPU_ADX = 1,     /* BMI2 and ADX */
    PX_CPU_CLMUL = 2,   /* PCLMULQDQ and SSE4.1 */
    PX_CPU_FMA = 4,     /* AVX2 and FMA3 */
    PX_CPU_VPCLMUL = 8, /* AVX2 and VPCLMULQDQ */
    PX_CPU_IFMA = 16,   /* AVX-512 F, DQ, BW, VL, VBMI and IFMA */
    PX_CPU_AVX512 = 32  /* AVX-512 F */
};

/* A mask of PX_CPU_*. In the environment, PAREXP_PORTABLE=1 makes it 0, and PAREXP_DISABLE removes
 * the instruction sets that it lists: adx, clmul, avx2, and ifma for all of AVX-512. It reads the
 * environment on every call, so keep it out of loops. */
unsigned px_cpu_features(void);
/* The same, whatever the environment says. */
unsigned px_cpu_hardware(void);

/* What the environment turns off, as records name it: none, all, or such as adx+ifma. */
typedef struct {
    char text[32];
} px_cpu_names;
px_cpu_names px_cpu_disabled(void);

/* Takes back, ahead of writing them, cache lines that other cores have read. */
static inline void px_claim_lines(const void *memory, size_t bytes) {
    for (size_t at = 0; at < bytes; at += PX_CACHE_LINE) {
#if defined(__x86_64__)
        __asm__ volatile("prefetchw %0" : : "m"(((const char *)memory)[at]));
#else
        __builtin_prefetch((const char *)memory + at, 1);
#endif
    }
}

/* One step of a spin. On x86 it is not PAUSE: a hypervisor takes a run of those for a stuck lock,
 * and stops the core for microseconds. */
static inline void px_spin(void) {
#if defined(__x86_64__)
    __asm__ volatile("lfence");
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Some tens of microseconds: a yield takes one or more, and would delay the reply. */
enum { PX_SPINS_BEFORE_YIELD = 1 << 13 };

/* One step of a polling loop: spins, and then yields the core. The counter starts at 0, or at
 * PX_SPINS_BEFORE_YIELD if the other side may need this very core. */
static inline void px_relax(unsigned *spins) {
    if (*spins < PX_SPINS_BEFORE_YIELD) {
        ++*spins;
        px_spin();
    } else {
        sched_yield();
    }
}

#endif
