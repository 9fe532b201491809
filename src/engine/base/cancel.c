#include "base/cancel.h"

#include "base/clock.h"
#include "base/floats.h"

static const double POLL_SECONDS = 0.05;

bool px_cancel_poll(px_cancel *cancel) {
    if (cancel && cancel->poll && pthread_equal(cancel->owner, pthread_self())) {
        const double now = px_real_seconds();
        if (now >= cancel->next_poll) {
            const bool first = cancel->next_poll == 0;
            cancel->next_poll = now + POLL_SECONDS;
            if (!first) {
                PX_DEFAULT_FLOATS(); /* a kernel may be in the middle of rounding upwards */
                cancel->poll(cancel->context);
            }
        }
    }
    return px_is_cancelled(cancel);
}
