"""Clocks that count, for tests of what the engine makes of the times that it measures."""

from support import run

from parexp import paths

SOURCE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gmp.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <time.h>

static long seconds, ticks;

void mpn_tdiv_qr(mp_ptr q, mp_ptr r, mp_size_t x, mp_srcptr n, mp_size_t nn, mp_srcptr d,
                 mp_size_t dn) {
    __typeof__(mpn_tdiv_qr) *real = dlsym(RTLD_NEXT, "__gmpn_tdiv_qr");
    const char *rank = getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK");
    seconds += rank && *rank == '1' ? RANK_1_SECONDS : 1;
    real(q, r, x, n, nn, d, dn);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    __typeof__(clock_gettime) *real = dlsym(RTLD_NEXT, "clock_gettime");
    const int status = real(clock, now);
    Dl_info caller, program;
    dladdr(__builtin_return_address(0), &caller);
    dladdr((void *)getauxval(AT_PHDR), &program);
    if (caller.dli_fbase == program.dli_fbase) { /* MPI keeps the real time */
#ifdef TICK
        const long nanoseconds = __atomic_add_fetch(&ticks, TICK, __ATOMIC_RELAXED);
        *now = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
#else
        now->tv_sec += seconds;
#endif
    }
    return status;
}
"""


def _engine(folder, *defines):
    source, library = folder / "clock.c", folder / "clock.so"
    source.write_text(SOURCE)
    run(["mpicc", *defines, "-shared", "-fPIC", "-o", library, source, "-ldl"])
    return ["env", f"LD_PRELOAD={library}", paths.engine()]


def engine_on_division_clock(folder, rank_1_seconds=1):
    """The command of an engine in which each division, and so each product of the kernel `plain`,
    seems to take a second. Beside that, the real times count for nothing."""
    return _engine(folder, f"-DRANK_1_SECONDS={rank_1_seconds}")


def engine_on_ticking_clock(folder):
    """The command of an engine in which whatever is timed seems to take 0.1 ms."""
    return _engine(folder, "-DRANK_1_SECONDS=0", "-DTICK=100000")
