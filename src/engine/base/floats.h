/* The engine computes with infinities and NaN, and its kernels count on rounding to nearest. So it
 * runs in the default floating-point environment, whatever a caller of the library has set. A
 * thread starts with its creator's, which covers the engine's own threads. */
#ifndef PX_FLOATS_H
#define PX_FLOATS_H

#include <fenv.h>
#include <stdbool.h>

typedef struct {
    bool
        replaced; /* `whole` holds the environment; otherwise it is the default but for its flags */
    unsigned mxcsr;
    fenv_t whole;
} px_floats;

/* Saves this thread's environment, and sets the default one. */
static inline void px_floats_enter(px_floats *saved) {
    saved->replaced = true;
#ifdef __x86_64__ /* where fegetenv and fesetenv take hundreds of cycles, for the x87's sake */
    enum { DEFAULT_MXCSR = 0x1F80, MXCSR_FLAGS = 0x3F, DEFAULT_X87 = 0x37F };
    unsigned short x87 = 0;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    saved->mxcsr = __builtin_ia32_stmxcsr();
    saved->replaced = (saved->mxcsr & ~MXCSR_FLAGS) != DEFAULT_MXCSR || x87 != DEFAULT_X87;
#endif
    if (saved->replaced) {
        fegetenv(&saved->whole);
        fesetenv(FE_DFL_ENV);
    }
}

/* Puts the environment back, with the exception flags as they were. */
static inline void px_floats_leave(const px_floats *saved) {
    if (saved->replaced) {
        fesetenv(&saved->whole);
    }
#ifdef __x86_64__
    if (__builtin_ia32_stmxcsr() != saved->mxcsr) {
        __builtin_ia32_ldmxcsr(saved->mxcsr);
    }
#endif
}

/* Sets the default environment until the end of this scope. */
#define PX_DEFAULT_FLOATS()                                                                        \
    __attribute__((cleanup(px_floats_leave))) px_floats outer_floats;                              \
    px_floats_enter(&outer_floats)

#endif
