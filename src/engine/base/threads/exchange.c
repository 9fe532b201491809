/* Each member has two buffers, which it uses in turn. It reuses one only after all the others have
 * published the round between, and so have finished reading it. */
#include "base/threads/exchange.h"

#include "base/limbs.h"
#include "base/threads/counter.h"

typedef struct {
    px_lone_counter published;
    /* The same count, on lines that no other core reads and so takes away. */
    unsigned rounds;
    char padding[2 * (size_t)PX_CACHE_LINE - sizeof(unsigned)];
} progress;

struct px_exchange {
    bool crowded;
    size_t members, message_bytes;
    size_t spacing; /* of buffers, with a gap against prefetching */
    progress *progress;
    char *buffers;
};

px_exchange *px_exchange_create(const px_team *team, size_t members, size_t message_bytes) {
    const size_t spacing = (px_ceil_div(message_bytes, PX_CACHE_LINE) + 2) * PX_CACHE_LINE;
    px_exchange *self = px_alloc(1, PX_CACHE_LINE + members * (sizeof(progress) + 2 * spacing));
    if (self) {
        progress *members_progress = (progress *)((char *)self + PX_CACHE_LINE);
        *self = (px_exchange){px_team_crowded(team), members,
                              message_bytes,         spacing,
                              members_progress,      (char *)(members_progress + members)};
    }
    return self;
}

static char *buffer(const px_exchange *self, size_t member, unsigned round) {
    return self->buffers + (round % 2 * self->members + member) * self->spacing;
}

void *px_exchange_open(px_exchange *self, size_t member) {
    return buffer(self, member, self->progress[member].rounds + 1);
}

void px_exchange_publish(px_exchange *self, size_t member) {
    progress *own = &self->progress[member];
    px_counter_raise(&own->published.counter, ++own->rounds);
}

const void *px_exchange_receive(px_exchange *self, size_t member) {
    const unsigned round = self->progress[member].rounds;
    for (size_t sender = 0; sender < self->members; sender++) {
        if (sender != member) {
            px_counter_await(&self->progress[sender].published.counter, round, self->crowded);
            for (size_t i = 0; i < self->message_bytes; i += PX_CACHE_LINE) {
                __builtin_prefetch(buffer(self, sender, round) + i);
            }
        }
    }
    return buffer(self, 0, round);
}

size_t px_exchange_spacing(const px_exchange *self) {
    return self->spacing;
}
