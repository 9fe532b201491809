/* What this processor can run, and how to wait on it. */
#ifndef PX_CPU_H
#define PX_CPU_H

#include <sched.h>

enum {
    PX_CPU_ADX = 1,    /* BMI2 and ADX */
    PX_CPU_CLMUL = 2,  /* PCLMULQDQ and SSE4.1 */
    PX_CPU_FMA = 4,    /* AVX2 and FMA3 */
    PX_CPU_VPCLMUL = 8 /* AVX2 and VPCLMULQDQ */
};

/* A mask of PX_CPU_*. PAREXP_PORTABLE=1 in the environment makes it 0. */
unsigned px_cpu_features(void);

enum { PX_SPINS_BEFORE_YIELD = 512 };

/* One step of a polling loop whose counter starts at 0: spins briefly, then yields the core. */
static inline void px_relax(unsigned *spins) {
    if (*spins >= PX_SPINS_BEFORE_YIELD) {
        sched_yield();
        return;
    }
    ++*spins;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
