/* Yielding is the quickest way to pass a core to a teammate. But a busy stranger on that core keeps
 * it for a whole time slice, a thousand times the length of a product. A thread that loses most of
 * its time so turns for a while to sleeping, from which the scheduler wakes it promptly. */
#include "base/threads/counter.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/limbs.h"

/* In seconds. */
static const double SLOW_YIELD = 5e-4, BEARABLE_LOSS = 0.01, SLEEPING_SPELL = 0.25;
static const struct timespec LONGEST_SLEEP = {.tv_nsec = 2000000};

static _Thread_local struct {
    double loss;      /* time spent in slow yields, less the time between them */
    double last_loss; /* when the last of them ended */
} history;

/* Nothing orders the store before the load, which keeps a fence off the fast path. A wake-up that
 * is missed in that instant costs one LONGEST_SLEEP. */
void px_counter_raise(px_counter *counter, unsigned value) {
    atomic_store_explicit(&counter->value, value, memory_order_release);
    if (atomic_load_explicit(&counter->sleepers, memory_order_relaxed) > 0) {
        syscall(SYS_futex, &counter->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

static void sleep_while(px_counter *counter, unsigned seen) {
    atomic_fetch_add_explicit(&counter->sleepers, 1, memory_order_relaxed);
    syscall(SYS_futex, &counter->value, FUTEX_WAIT_PRIVATE, seen, &LONGEST_SLEEP, NULL, 0);
    atomic_fetch_sub_explicit(&counter->sleepers, 1, memory_order_relaxed);
}

static void give_way(px_counter *counter, unsigned seen) {
    const double start = px_real_seconds();
    const double calm = start - history.last_loss;
    if (history.loss > BEARABLE_LOSS && calm < SLEEPING_SPELL) {
        sleep_while(counter, seen);
        return;
    }
    sched_yield();
    const double end = px_real_seconds();
    if (end - start > SLOW_YIELD) {
        /* One long interruption proves nothing. */
        history.loss = PX_MAX(history.loss - calm, 0) + PX_MIN(end - start, BEARABLE_LOSS / 2);
        history.last_loss = end;
    }
}

void px_counter_await(px_counter *counter, unsigned value, bool crowded) {
    unsigned spins = crowded ? PX_SPINS_BEFORE_YIELD : 0;
    for (;;) {
        const unsigned seen = atomic_load_explicit(&counter->value, memory_order_acquire);
        if (seen - value <= INT_MAX) {
            return;
        }
        if (spins < PX_SPINS_BEFORE_YIELD) {
            px_relax(&spins);
        } else {
            give_way(counter, seen);
        }
    }
}
