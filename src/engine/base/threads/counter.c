/* Yielding is the quickest way to pass a core to a teammate. But a busy stranger on that core keeps
 * it for a whole time slice, a thousand times the length of a product. A thread that loses most of
 * its time so turns for a while to sleeping, from which the scheduler wakes it promptly. */
#include "base/threads/counter.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/limbs.h"

/* In nanoseconds. */
enum {
    SLOW_YIELD = 500000,
    BEARABLE_LOSS = 10000000,
    SLEEPING_SPELL = 250000000,
    LONGEST_SLEEP = 2000000
};

static _Thread_local struct {
    long long loss;      /* time spent in slow yields, less the time between them */
    long long last_loss; /* when the last of them ended */
} history;

long long px_real_nanoseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Nothing orders the store before the load, which keeps a fence off the fast path. A wake-up that
 * is missed in that instant costs one LONGEST_SLEEP. */
void px_counter_raise(px_counter *counter, unsigned value) {
    atomic_store_explicit(&counter->value, value, memory_order_release);
    if (atomic_load_explicit(&counter->sleepers, memory_order_relaxed) > 0) {
        syscall(SYS_futex, &counter->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

static void sleep_while(px_counter *counter, unsigned seen) {
    const struct timespec longest = {0, LONGEST_SLEEP};
    atomic_fetch_add_explicit(&counter->sleepers, 1, memory_order_relaxed);
    syscall(SYS_futex, &counter->value, FUTEX_WAIT_PRIVATE, seen, &longest, NULL, 0);
    atomic_fetch_sub_explicit(&counter->sleepers, 1, memory_order_relaxed);
}

static void give_way(px_counter *counter, unsigned seen) {
    const long long start = px_real_nanoseconds();
    const long long calm = start - history.last_loss;
    if (history.loss > BEARABLE_LOSS && calm >= 0 && calm < SLEEPING_SPELL) {
        sleep_while(counter, seen);
        return;
    }
    sched_yield();
    const long long end = px_real_nanoseconds();
    if (end - start > SLOW_YIELD) {
        const long long unforgotten = calm >= 0 && calm < history.loss ? history.loss - calm : 0;
        /* One long interruption proves nothing. */
        history.loss = unforgotten + PX_MIN(end - start, BEARABLE_LOSS / 2);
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
