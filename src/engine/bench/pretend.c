/* Pretended ranks: threads that pass a baton, and change over only when a receive must wait. Each
 * message carries its sender's longest path, and the receiver keeps the longer of the two. */
#include <pthread.h>
#include <stdlib.h>

#include "bench/count.h"

enum { STACK_BYTES = 1 << 20 };

typedef struct letter {
    struct letter *next;
    int from;
    px_counts path;
    char data[];
} letter;

typedef struct stage stage;

typedef struct {
    stage *stage;
    px_comm comm;
    pthread_t thread;
    pthread_cond_t mail;
    letter *inbox, **inbox_end;
    px_counts path;
} actor;

struct stage {
    pthread_mutex_t baton;
    actor *actors;
    px_pretended_task *task;
    void *context;
    px_counts *counts, *totals;
    double phi;
    bool abandoned;
};

static void add_counts(px_counts *r, const px_counts *a) {
    r->doublings += a->doublings;
    r->additions += a->additions;
    r->products += a->products;
    r->squarings += a->squarings;
    r->inversions += a->inversions;
}

/* Puts what was counted since the baton was taken down to this rank. */
static void settle(actor *self) {
    stage *s = self->stage;
    add_counts(&s->totals[self->comm.rank], s->counts);
    add_counts(&self->path, s->counts);
    *s->counts = (px_counts){0};
}

static void abandon(stage *s, int size) {
    s->abandoned = true;
    for (int i = 0; i < size; i++) {
        pthread_cond_signal(&s->actors[i].mail);
    }
}

static void leave(stage *s) {
    pthread_mutex_unlock(&s->baton);
    pthread_exit(NULL);
}

static void pretended_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    actor *self = comm->state;
    actor *other = &self->stage->actors[to];
    settle(self);
    letter *sent = malloc(sizeof *sent + bytes);
    if (!sent) {
        abandon(self->stage, comm->size);
        leave(self->stage);
        return;
    }
    *sent = (letter){.from = comm->rank, .path = self->path};
    memcpy(sent->data, data, bytes);
    *other->inbox_end = sent;
    other->inbox_end = &sent->next;
    pthread_cond_signal(&other->mail);
}

static double weight(const px_counts *counts, double phi) {
    return (double)counts->doublings + phi * (double)counts->additions;
}

static void pretended_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    actor *self = comm->state;
    stage *s = self->stage;
    settle(self);
    letter **link = &self->inbox;
    while (!*link || (*link)->from != from) {
        if (*link) {
            link = &(*link)->next;
        } else if (s->abandoned) {
            leave(s);
        } else {
            pthread_cond_wait(&self->mail, &s->baton);
        }
    }
    letter *received = *link;
    *link = received->next;
    self->inbox_end = received->next ? self->inbox_end : link;
    memcpy(data, received->data, bytes);
    if (weight(&received->path, s->phi) > weight(&self->path, s->phi)) {
        self->path = received->path;
    }
    free(received);
}

static void *act(void *argument) {
    actor *self = argument;
    stage *s = self->stage;
    pthread_mutex_lock(&s->baton);
    if (!s->abandoned) {
        s->task(s->context, &self->comm);
        settle(self);
    }
    pthread_mutex_unlock(&s->baton);
    return NULL;
}

/* Returns how many started. None begins until all have. */
static int start_actors(stage *s, int size) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_mutex_lock(&s->baton);
    int started = 0;
    while (started < size &&
           pthread_create(&s->actors[started].thread, &attributes, act, &s->actors[started]) == 0) {
        started++;
    }
    s->abandoned = started < size;
    pthread_mutex_unlock(&s->baton);
    pthread_attr_destroy(&attributes);
    return started;
}

bool px_pretend(px_counts *totals, int size, px_pretended_task *task, void *context,
                px_counts *counts, double phi, px_error *error) {
    stage s = {PTHREAD_MUTEX_INITIALIZER,
               px_alloc((size_t)size, sizeof(actor)),
               task,
               context,
               counts,
               totals,
               phi,
               false};
    if (!s.actors) {
        return px_no_memory(error);
    }
    for (int i = 0; i < size; i++) {
        actor *a = &s.actors[i];
        *a = (actor){.stage = &s,
                     .comm = {i, size, pretended_send, pretended_recv, a},
                     .mail = PTHREAD_COND_INITIALIZER,
                     .inbox_end = &a->inbox};
    }
    *counts = (px_counts){0};
    const int started = start_actors(&s, size);
    for (int i = 0; i < started; i++) {
        pthread_join(s.actors[i].thread, NULL);
    }
    add_counts(&totals[size], &s.actors[0].path);
    for (int i = 0; i < size; i++) {
        for (letter *next = NULL; s.actors[i].inbox; s.actors[i].inbox = next) {
            next = s.actors[i].inbox->next;
            free(s.actors[i].inbox);
        }
    }
    px_free(s.actors);
    return !s.abandoned ||
           px_fail(error, PX_FAILED,
                   "counting on %d ranks needs a thread for each, and the system has too few "
                   "threads or too little memory; raise `ulimit -u` or use fewer --ranks",
                   size);
}
