/* Ending a long computation early. Code that computes for long polls this now and then. */
#ifndef PX_CANCEL_H
#define PX_CANCEL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* {0} is never cancelled. */
typedef struct {
    atomic_bool cancelled;
    /* Looks for a reason to stop, and sets `cancelled` if there is one. May be NULL. */
    void (*poll)(void *context);
    void *context;
    pthread_t owner;  /* the one thread on which `poll` is called */
    double next_poll; /* 0 until the first px_cancel_poll */
    bool long_run;    /* a wait for a message may be long, and must poll too */
} px_cancel;

/* Only reads the flag. Takes NULL too. */
static inline bool px_is_cancelled(const px_cancel *cancel) {
    return cancel && atomic_load_explicit(&cancel->cancelled, memory_order_relaxed);
}

/* The same, after calling `poll` if 50 ms have passed. It reads the clock, so call it once in some
 * microseconds at most. Takes NULL too. */
bool px_cancel_poll(px_cancel *cancel);

/* Polls a px_cancel once in so many operations. */
typedef struct {
    px_cancel *cancel;
    size_t interval, done;
} px_poller;

/* Counts operations. True if the computation is to stop; its result may then be arbitrary. */
static inline bool px_poll_after(px_poller *poller, size_t operations) {
    poller->done += operations;
    if (poller->done < poller->interval) {
        return px_is_cancelled(poller->cancel);
    }
    poller->done = 0;
    return px_cancel_poll(poller->cancel);
}

#endif
